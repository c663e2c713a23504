quadrel_module(init USES input)
