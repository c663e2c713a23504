quadrel_module(core USES device physics)
quadrel_kernel_arithmetic(quadrel_core)

# Every layer compiles its kernels through `engine_source`.
quadrel_embed(quadrel_core engine_kernels md)
