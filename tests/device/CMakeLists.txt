quadrel_test(device USES device)
target_compile_definitions(test_device PRIVATE "SAMPLE_KERNELS=\"${CMAKE_CURRENT_SOURCE_DIR}/sample_kernels.h\"")
target_link_libraries(test_device PRIVATE hwy::hwy)
