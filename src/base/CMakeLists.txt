quadrel_room(base
    SOURCES array.cpp background_worker.cpp canvas.cpp digits.cpp hdf5.cpp known_keys.cpp memory.cpp npy_reader.cpp
            npy_writer.cpp output_file.cpp page.cpp place.cpp plot.cpp png.cpp progress.cpp setting.cpp
            setting_parser.cpp shared_library.cpp text_file.cpp words.cpp)
target_link_libraries(quadrel_base
    PUBLIC fmt::fmt Threads::Threads
    PRIVATE OpenSSL::Crypto PkgConfig::HDF5 PNG::PNG tomlplusplus::tomlplusplus ZLIB::ZLIB ${CMAKE_DL_LIBS})
