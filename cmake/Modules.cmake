# quadrel_module(NAME [SOURCES ...] USES ...) makes the library quadrel_NAME from the current folder. With no SOURCES,
# it takes every .cpp file in and below that folder.
#
# A module's headers are reached through an include folder of its own, which holds one link to the module. So
# `#include "md/io/xyz/reader.hpp"` compiles only in a target that uses the module `io`, and no include can run back up.
function(quadrel_module name)
    cmake_parse_arguments(MODULE "" "" "SOURCES;USES" ${ARGN})
    if(NOT MODULE_SOURCES)
        file(GLOB_RECURSE MODULE_SOURCES CONFIGURE_DEPENDS *.cpp)
    endif()
    file(RELATIVE_PATH place "${PROJECT_SOURCE_DIR}/src" "${CMAKE_CURRENT_SOURCE_DIR}")
    set(headers "${PROJECT_BINARY_DIR}/modules/${name}")
    cmake_path(GET place PARENT_PATH parent)
    file(MAKE_DIRECTORY "${headers}/${parent}")
    file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}" "${headers}/${place}" SYMBOLIC)

    list(TRANSFORM MODULE_USES PREPEND quadrel_)
    if(NOT MODULE_SOURCES)  # it has only headers
        add_library(quadrel_${name} INTERFACE)
        target_include_directories(quadrel_${name} INTERFACE "${headers}")
        target_link_libraries(quadrel_${name} INTERFACE ${MODULE_USES})
        return()
    endif()

    add_library(quadrel_${name} STATIC ${MODULE_SOURCES})
    target_include_directories(quadrel_${name} PUBLIC "${headers}" "${PROJECT_SOURCE_DIR}/include")
    target_link_libraries(quadrel_${name} PUBLIC ${MODULE_USES})
    quadrel_warnings(quadrel_${name})
    set_property(GLOBAL APPEND PROPERTY QUADREL_MODULES quadrel_${name})
endfunction()

# quadrel_simd(TARGET) is for a module with *.cpu.cpp files: the CPU's own versions of kernels. Highway has such a file
# include itself, once for each instruction set, so it is compiled apart from the others.
function(quadrel_simd target)
    file(GLOB_RECURSE cpu_kernels CONFIGURE_DEPENDS *.cpu.cpp)
    target_link_libraries(${target} PRIVATE hwy::hwy)
    set_source_files_properties(${cpu_kernels} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

    # Vectors of unknown size (SVE, RVV) cannot be members of a struct; the other two targets only add build time.
    target_compile_definitions(${target} PRIVATE
        "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_AVX3_DL|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV)")
    quadrel_kernel_arithmetic(${target})
endfunction()

# For a module that runs kernels on the CPU. Nothing reads errno or the floating-point flags, and keeping them right
# would stop loops from being vectorised.
function(quadrel_kernel_arithmetic target)
    target_compile_options(${target} PRIVATE -ffp-contract=fast -fno-math-errno -fno-trapping-math)
endfunction()

function(quadrel_warnings target)
    target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow $<$<BOOL:${QUADREL_WERROR}>:-Werror>)
endfunction()
