include(GoogleTest)

# quadrel_test(NAME USES ...) makes the program test_NAME over the modules in USES, from every *_test.cpp file in and
# below the current folder.
# A test suite whose name has "Long" in it gets the label `long`.
function(quadrel_test name)
    cmake_parse_arguments(TEST "" "" "USES" ${ARGN})
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS *_test.cpp)
    add_executable(test_${name} ${sources})
    list(TRANSFORM TEST_USES PREPEND quadrel_)
    target_link_libraries(test_${name} PRIVATE ${TEST_USES} GTest::gmock GTest::gtest_main)
    target_include_directories(test_${name} PRIVATE "${PROJECT_SOURCE_DIR}/tests")
    quadrel_warnings(test_${name})
    target_compile_options(test_${name} PRIVATE -O1)  # they take longer to optimise than to run
    set(common NO_PRETTY_VALUES DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)
    # PoCL would compile a kernel anew for each size of group, which takes a short test longer than all else.
    gtest_discover_tests(test_${name} TEST_FILTER "-*Long*.*" ${common} PROPERTIES ENVIRONMENT POCL_WORK_GROUP_SPECIALIZATION=0)
    gtest_discover_tests(test_${name} TEST_FILTER "*Long*.*" ${common} PROPERTIES LABELS long)
endfunction()

foreach(module
        base device md/model md/physics md/reference md/engine md/plugins md/io md/input md/protocol md/output md/run
        md/tools beamform probe cli fuzz)
    add_subdirectory(${module})
endforeach()
