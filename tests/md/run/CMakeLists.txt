quadrel_test(run USES run)
target_link_libraries(test_run PRIVATE nlohmann_json::nlohmann_json)

add_custom_command(OUTPUT de_DE/LC_NUMERIC COMMAND localedef -i de_DE -f ISO-8859-1 ./de_DE)
target_sources(test_run PRIVATE de_DE/LC_NUMERIC)
target_compile_definitions(test_run PRIVATE
    QUADREL_TEST_DATA="${PROJECT_SOURCE_DIR}/tests/data" QUADREL_TEST_LOCALES="${CMAKE_CURRENT_BINARY_DIR}")
