quadrel_test(protocol USES simulation)
target_link_libraries(test_protocol PRIVATE nlohmann_json::nlohmann_json)
