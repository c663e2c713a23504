quadrel_module(run USES engine free_energy output reference)
