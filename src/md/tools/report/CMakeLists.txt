quadrel_module(report USES html output)
target_link_libraries(quadrel_report PRIVATE nlohmann_json::nlohmann_json)
