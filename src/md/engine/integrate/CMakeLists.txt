quadrel_module(integrate USES constraints force_term step_module)
quadrel_simd(quadrel_integrate)
