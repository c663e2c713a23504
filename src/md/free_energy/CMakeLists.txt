quadrel_module(free_energy USES output)
target_link_libraries(quadrel_free_energy PUBLIC nlohmann_json::nlohmann_json PRIVATE Eigen3::Eigen)

# Eigen would cut its products by the number of threads, and so change their round-off.
target_compile_definitions(quadrel_free_energy PRIVATE EIGEN_DONT_PARALLELIZE)
