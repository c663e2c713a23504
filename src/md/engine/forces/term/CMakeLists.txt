quadrel_module(force_term USES decomposition pair)
