quadrel_module(bench USES run)
