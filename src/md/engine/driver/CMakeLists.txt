quadrel_module(engine USES analysis bonded collisions external integrate pme updaters)
quadrel_kernel_arithmetic(quadrel_engine)
