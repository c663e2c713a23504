quadrel_room(run USES device domain engine input io physics reference)
target_link_libraries(quadrel_run PRIVATE nlohmann_json::nlohmann_json ZLIB::ZLIB)
set_source_files_properties(version.cpp PROPERTIES COMPILE_DEFINITIONS QUADREL_VERSION="${PROJECT_VERSION}")
