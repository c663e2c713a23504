quadrel_module(engine USES analysis collisions integrate pair)
quadrel_kernel_arithmetic(quadrel_engine)
