quadrel_test(tools USES simulation verify)
target_link_libraries(test_tools PRIVATE nlohmann_json::nlohmann_json)
