quadrel_test(run USES simulation)
target_link_libraries(test_run PRIVATE nlohmann_json::nlohmann_json)
