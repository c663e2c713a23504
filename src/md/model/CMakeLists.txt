quadrel_module(model USES base)
