quadrel_module(run USES engine output reference)
