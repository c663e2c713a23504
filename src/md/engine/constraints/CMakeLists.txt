quadrel_module(constraints USES core)
