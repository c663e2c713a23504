quadrel_module(solvation USES force_term)
quadrel_simd(quadrel_solvation)
