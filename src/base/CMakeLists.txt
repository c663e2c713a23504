quadrel_module(base)
target_link_libraries(quadrel_base
    PUBLIC fmt::fmt Threads::Threads
    PRIVATE tomlplusplus::tomlplusplus ZLIB::ZLIB ${CMAKE_DL_LIBS})
set_source_files_properties(version.cpp PROPERTIES COMPILE_DEFINITIONS QUADREL_VERSION="${PROJECT_VERSION}")
