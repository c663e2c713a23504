quadrel_room(run
    SOURCES checkpoint.cpp course.cpp crew.cpp diagnosis.cpp outset.cpp preflight.cpp recorder.cpp rewind.cpp
            barostat.cpp bench.cpp bench_cases.cpp energy_terms.cpp identity.cpp judge.cpp landscape.cpp lbfgs.cpp
            mean_squared_displacement.cpp minimizer.cpp overlap.cpp pacer.cpp platform.cpp radial_distribution.cpp
            reporters.cpp rescaling.cpp results_folder.cpp run.cpp schedule.cpp simulation.cpp stepper.cpp summary.cpp
            surrounding_sizes.cpp term_sizes.cpp verify.cpp version.cpp
    USES device domain engine input io physics reference)
target_link_libraries(quadrel_run PRIVATE nlohmann_json::nlohmann_json ZLIB::ZLIB)
set_source_files_properties(version.cpp PROPERTIES COMPILE_DEFINITIONS QUADREL_VERSION="${PROJECT_VERSION}")
