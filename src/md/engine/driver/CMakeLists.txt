quadrel_module(engine USES analysis bonded collisions external integrate minimise plugin_terms pme solvation updaters)
quadrel_kernel_arithmetic(quadrel_engine)
