quadrel_module(run USES engine free_energy output reference)
target_link_libraries(quadrel_run PRIVATE ZLIB::ZLIB)
