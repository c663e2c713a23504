quadrel_module(bonded USES force_term)
quadrel_simd(quadrel_bonded)
