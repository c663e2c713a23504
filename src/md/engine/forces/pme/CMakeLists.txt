quadrel_module(pme USES neighbour)
quadrel_simd(quadrel_pme)
