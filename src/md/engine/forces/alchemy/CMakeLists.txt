quadrel_module(alchemy USES pme)
