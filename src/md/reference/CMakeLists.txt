quadrel_module(reference USES physics)
