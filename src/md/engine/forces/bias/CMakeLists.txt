quadrel_module(bias USES force_term)
