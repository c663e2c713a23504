quadrel_module(simulation USES run)
