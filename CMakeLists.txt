cmake_minimum_required(VERSION 3.25)
project(Quadrel VERSION 0.1.0 LANGUAGES CXX)

option(QUADREL_TESTS "Build the tests" ON)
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

find_package(fmt REQUIRED)
find_package(OpenMP REQUIRED)
find_package(Threads REQUIRED)

include(cmake/Rooms.cmake)
include(cmake/EmbedKernels.cmake)

add_subdirectory(src/base)
add_subdirectory(src/ranks)
add_subdirectory(src/device)
add_subdirectory(src/md/model)
add_subdirectory(src/md/physics)
add_subdirectory(src/md/reference)
add_subdirectory(src/md/engine)
add_subdirectory(src/md/domain)
add_subdirectory(src/md/io)
add_subdirectory(src/md/input)
add_subdirectory(src/md/run)
add_subdirectory(src/beamform)
add_subdirectory(src/probe)
add_subdirectory(src/cli)

# The public API: the code of these rooms, seen through include/quadrel alone.
add_library(quadrel_api INTERFACE)
add_library(Quadrel::quadrel ALIAS quadrel_api)
target_include_directories(quadrel_api INTERFACE "${PROJECT_SOURCE_DIR}/include")
target_compile_features(quadrel_api INTERFACE cxx_std_20)
target_link_libraries(quadrel_api INTERFACE $<LINK_ONLY:quadrel_run> $<LINK_ONLY:quadrel_beamform> $<LINK_ONLY:quadrel_probe>)

if(QUADREL_TESTS)
    enable_testing()
    add_subdirectory(bench)
    add_subdirectory(tests)
    add_subdirectory(examples)
endif()
