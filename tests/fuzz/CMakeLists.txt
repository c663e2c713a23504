# Every build compiles the harness, so that it does not rot. The preset `fuzz` links it.
add_library(fuzz_harness OBJECT harness.cpp)
target_link_libraries(fuzz_harness PUBLIC quadrel_beamform quadrel_init quadrel_probe quadrel_report)
quadrel_warnings(fuzz_harness)

if(CMAKE_CXX_FLAGS MATCHES "fuzzer-no-link")
    add_executable(quadrel_fuzz)
    target_link_libraries(quadrel_fuzz PRIVATE fuzz_harness)
    target_link_options(quadrel_fuzz PRIVATE -fsanitize=fuzzer)
endif()
