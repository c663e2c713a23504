execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir
    OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
find_package(nanobind CONFIG QUIET)
if(NOT nanobind_FOUND)
    message(FATAL_ERROR "The Python package needs nanobind. Install it with\n  ${Python_EXECUTABLE} -m pip install nanobind")
endif()

set(CMAKE_EXPORT_COMPILE_COMMANDS OFF)  # the linter is for the module, and not for the sources of nanobind
nanobind_add_module(quadrel_python STABLE_ABI NB_SUPPRESS_WARNINGS
    core/beamformer.cpp core/common.cpp core/force.cpp core/module.cpp core/replicas.cpp core/simulation.cpp)
set_target_properties(quadrel_python PROPERTIES OUTPUT_NAME _core EXPORT_COMPILE_COMMANDS ON)
target_link_libraries(quadrel_python PRIVATE quadrel_cli)
target_link_options(quadrel_python PRIVATE LINKER:--exclude-libs,ALL)
quadrel_warnings(quadrel_python)

# NetCDF is loaded when it is needed, which a tool that gathers a wheel's libraries cannot see. So the module loads it
# through this empty library, which links it.
find_library(QUADREL_NETCDF netcdf REQUIRED)
file(CONFIGURE OUTPUT empty.c CONTENT "")
enable_language(C)
add_library(quadrel_netcdf MODULE "${CMAKE_CURRENT_BINARY_DIR}/empty.c")
target_link_libraries(quadrel_netcdf PRIVATE -Wl,--no-as-needed "${QUADREL_NETCDF}")
add_dependencies(quadrel_python quadrel_netcdf)

# pip puts the NVRTC and cuFFT of CUDA 13 into one folder, and those of CUDA 12 each into its own.
set_target_properties(quadrel_python PROPERTIES INSTALL_RPATH
    "$ORIGIN;$ORIGIN/../nvidia/cu13/lib;$ORIGIN/../nvidia/cuda_nvrtc/lib;$ORIGIN/../nvidia/cufft/lib")
install(TARGETS quadrel_python quadrel_netcdf LIBRARY DESTINATION quadrel COMPONENT python EXCLUDE_FROM_ALL)

# With this folder of the build on its path, Python imports the package as it is in the checkout.
set(package "${CMAKE_CURRENT_BINARY_DIR}/quadrel")
set_target_properties(quadrel_python quadrel_netcdf PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${package}" BUILD_RPATH "$ORIGIN")
file(MAKE_DIRECTORY "${package}")
file(GLOB modules CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/quadrel" quadrel/*.py quadrel/ultrasound)
foreach(module IN LISTS modules)
    file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}/quadrel/${module}" "${package}/${module}" SYMBOLIC)
endforeach()
