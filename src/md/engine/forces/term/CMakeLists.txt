quadrel_module(force_term USES neighbour)
