quadrel_module(integrate USES bonded constraints decomposition pme)
quadrel_simd(quadrel_integrate)
