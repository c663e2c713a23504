quadrel_module(verify USES run)
