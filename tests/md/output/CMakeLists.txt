quadrel_test(output USES simulation)
target_link_libraries(test_output PRIVATE nlohmann_json::nlohmann_json)

add_custom_command(OUTPUT de_DE/LC_NUMERIC COMMAND localedef -i de_DE -f ISO-8859-1 ./de_DE)
target_sources(test_output PRIVATE de_DE/LC_NUMERIC)
target_compile_definitions(test_output PRIVATE
    QUADREL_TEST_DATA="${PROJECT_SOURCE_DIR}/tests/data" QUADREL_TEST_LOCALES="${CMAKE_CURRENT_BINARY_DIR}")
