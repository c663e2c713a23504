quadrel_module(output USES device formats protocol)
target_link_libraries(quadrel_output PRIVATE nlohmann_json::nlohmann_json ZLIB::ZLIB)
