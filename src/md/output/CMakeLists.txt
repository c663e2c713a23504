quadrel_module(output USES averages device formats)
target_link_libraries(quadrel_output PRIVATE nlohmann_json::nlohmann_json ZLIB::ZLIB)
