quadrel_module(pme USES force_term)
quadrel_simd(quadrel_pme)
