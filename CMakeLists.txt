cmake_minimum_required(VERSION 3.25)
project(Quadrel VERSION 0.2.0 LANGUAGES CXX)

option(QUADREL_TESTS "Build the tests" ON)
option(QUADREL_PYTHON "Build the Python package" OFF)
option(QUADREL_WERROR "Treat compiler warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

# A target compiles as one file, which spares the compiler and the linter most of their work: reading headers.
# So a name that is local to a file has to be unique in its target.
option(CMAKE_UNITY_BUILD "Compile the sources of each target as one file" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

include(cmake/Dependencies.cmake)
include(cmake/Modules.cmake)
include(cmake/EmbedKernels.cmake)

# From the bottom up: each uses only those before it.
foreach(module
        base formats html kernel comm device
        md/model md/physics md/reference md/engine md/plugins md/io md/input md/protocol md/averages md/output md/free_energy
        md/run md/tools/init md/tools/verify md/tools/bench md/tools/report md/api
        beamform probe)
    add_subdirectory(src/${module})
endforeach()
get_property(library_modules GLOBAL PROPERTY QUADREL_MODULES)
add_subdirectory(src/cli)

include(cmake/Library.cmake)

if(QUADREL_PYTHON)
    add_subdirectory(python)
endif()
if(QUADREL_TESTS)
    enable_testing()
    add_subdirectory(bench)
    add_subdirectory(tests)
    add_subdirectory(examples)
endif()
