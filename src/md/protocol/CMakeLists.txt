quadrel_module(protocol USES input)
