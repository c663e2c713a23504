quadrel_module(kernel USES base)
target_link_libraries(quadrel_kernel PUBLIC OpenMP::OpenMP_CXX)
