quadrel_module(averages USES protocol)
