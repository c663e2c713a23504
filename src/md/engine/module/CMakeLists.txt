quadrel_module(step_module USES decomposition pair)
