# quadrel_embed(TARGET FUNCTION FOLDERS...) compiles kernel sources into TARGET as text, for run-time compilation:
# every .h file in and below FOLDERS, which are relative to src/. It defines
# `std::vector<quadrel::device::SourceFile> quadrel::embedded::FUNCTION()`, in which a file is named as in an #include.
if(CMAKE_SCRIPT_MODE_FILE)
    set(text "#include \"device/program.hpp\"\n\nnamespace quadrel::embedded {\n")
    string(APPEND text "std::vector<device::SourceFile> ${FUNCTION}() {\n    return {\n")
    foreach(name IN LISTS FILES)
        file(READ "${ROOT}/${name}" content)
        string(APPEND text "{\"${name}\", R\"embedded(${content})embedded\"},\n")
    endforeach()
    file(WRITE "${OUTPUT}" "${text}    };\n}\n}\n")
    return()
endif()

function(quadrel_embed target function)
    set(output "${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp")
    list(TRANSFORM ARGN REPLACE ".+" "${PROJECT_SOURCE_DIR}/src/\\0/*.h" OUTPUT_VARIABLE patterns)
    file(GLOB_RECURSE names CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}/src" ${patterns})
    list(TRANSFORM names PREPEND "${PROJECT_SOURCE_DIR}/src/" OUTPUT_VARIABLE paths)
    add_custom_command(
        OUTPUT "${output}"
        COMMAND "${CMAKE_COMMAND}" "-DROOT=${PROJECT_SOURCE_DIR}/src" "-DFILES=${names}" "-DFUNCTION=${function}"
                "-DOUTPUT=${output}" -P "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
        DEPENDS ${paths} "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
        VERBATIM)
    target_sources(${target} PRIVATE "${output}")
endfunction()
