quadrel_module(cli
    SOURCES console.cpp layout.cpp output_json.cpp output_text.cpp probe_text.cpp profile_text.cpp program.cpp
            request.cpp
    USES api base formats)
target_link_libraries(quadrel_cli PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json)

add_executable(quadrel main.cpp)
target_link_libraries(quadrel PRIVATE quadrel_cli)
set_target_properties(quadrel PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
quadrel_warnings(quadrel)
