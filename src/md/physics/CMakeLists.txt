quadrel_module(physics USES comm kernel model)
