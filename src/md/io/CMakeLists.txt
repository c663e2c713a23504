quadrel_module(io USES model)
target_include_directories(quadrel_io SYSTEM PRIVATE "${QUADREL_NETCDF_HEADERS}")
target_link_libraries(quadrel_io PRIVATE muparser::muparser pugixml::pugixml)
