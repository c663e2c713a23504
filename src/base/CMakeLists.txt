quadrel_room(base)
target_link_libraries(quadrel_base
    PUBLIC fmt::fmt Threads::Threads
    PRIVATE OpenSSL::Crypto PkgConfig::HDF5 PNG::PNG tomlplusplus::tomlplusplus ZLIB::ZLIB ${CMAKE_DL_LIBS})
