quadrel_room(report USES run)
target_link_libraries(quadrel_report PRIVATE nlohmann_json::nlohmann_json)
