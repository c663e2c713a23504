# The public API: the code of `library_modules`, seen through include/quadrel alone.

# The program and the Python module hold their own copy of it.
add_library(quadrel_api INTERFACE)
target_include_directories(quadrel_api INTERFACE "${PROJECT_SOURCE_DIR}/include")
foreach(module IN LISTS library_modules)
    target_link_libraries(quadrel_api INTERFACE $<LINK_ONLY:${module}>)
endforeach()

# Other programs link libquadrel.so, and so need the headers of none of the libraries that it uses.
include(GNUInstallDirs)
list(TRANSFORM library_modules REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE objects)
add_library(quadrel_library SHARED ${objects})
add_library(Quadrel::quadrel ALIAS quadrel_library)
set_target_properties(quadrel_library PROPERTIES
    OUTPUT_NAME quadrel EXPORT_NAME quadrel LINKER_LANGUAGE CXX
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_include_directories(quadrel_library INTERFACE
    "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>" "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
target_compile_features(quadrel_library INTERFACE cxx_std_20)
target_link_libraries(quadrel_library PRIVATE quadrel_api)

include(CMakePackageConfigHelpers)
set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/Quadrel")
write_basic_package_version_file(QuadrelConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(TARGETS quadrel)
install(TARGETS quadrel_library EXPORT Quadrel)
install(DIRECTORY include/quadrel TYPE INCLUDE)
install(EXPORT Quadrel NAMESPACE Quadrel:: FILE QuadrelConfig.cmake DESTINATION "${package_folder}")
install(FILES "${PROJECT_BINARY_DIR}/QuadrelConfigVersion.cmake" DESTINATION "${package_folder}")
