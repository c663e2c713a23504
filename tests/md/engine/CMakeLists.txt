quadrel_test(engine
    SOURCES bisection_test.cpp collision_physics_test.cpp collisions_test.cpp cuda_compile_test.cpp dynamics_test.cpp ensemble_test.cpp
            forces_test.cpp host_twins_test.cpp memory_test.cpp molecules_test.cpp snapshot_test.cpp
            statistics_test.cpp surroundings_test.cpp tables_test.cpp
    USES engine reference)
