quadrel_module(engine USES alchemy analysis bias bonded collisions external grains integrate minimise plugin_terms pme solvation updaters)
quadrel_kernel_arithmetic(quadrel_engine)
