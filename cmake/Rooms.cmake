# quadrel_room(NAME SOURCES ... USES ...) makes the library quadrel_NAME from the current folder. With no SOURCES,
# it takes every .cpp file of that folder.
#
# A room's headers are reached through an include folder of its own, which holds one link to the room.
# So `#include "md/io/xyz.hpp"` compiles only in a target that uses the room `io`.
function(quadrel_room name)
    cmake_parse_arguments(ROOM "" "" "SOURCES;USES" ${ARGN})
    if(NOT ROOM_SOURCES)
        file(GLOB ROOM_SOURCES CONFIGURE_DEPENDS *.cpp)
    endif()
    file(RELATIVE_PATH place "${PROJECT_SOURCE_DIR}/src" "${CMAKE_CURRENT_SOURCE_DIR}")
    set(door "${PROJECT_BINARY_DIR}/rooms/${name}")
    cmake_path(GET place PARENT_PATH parent)
    file(MAKE_DIRECTORY "${door}/${parent}")
    file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}" "${door}/${place}" SYMBOLIC)

    add_library(quadrel_${name} STATIC ${ROOM_SOURCES})
    target_include_directories(quadrel_${name} PUBLIC "${door}" "${PROJECT_SOURCE_DIR}/include")
    list(TRANSFORM ROOM_USES PREPEND quadrel_)
    target_link_libraries(quadrel_${name} PUBLIC ${ROOM_USES})
    quadrel_warnings(quadrel_${name})
endfunction()

# quadrel_simd(TARGET FILES...) is for sources that Highway has include themselves, once for each instruction set.
function(quadrel_simd target)
    target_link_libraries(${target} PRIVATE hwy::hwy)
    set_source_files_properties(${ARGN} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

    # Vectors of unknown size (SVE, RVV) cannot be members of a struct; the other two targets only add build time.
    target_compile_definitions(${target} PRIVATE
        "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_AVX3_DL|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV)")

    # Nothing reads errno or the floating-point flags, and keeping them right would stop loops from being vectorised.
    target_compile_options(${target} PRIVATE -ffp-contract=fast -fno-math-errno -fno-trapping-math)
endfunction()

function(quadrel_warnings target)
    target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow $<$<BOOL:${QUADREL_WERROR}>:-Werror>)
endfunction()
