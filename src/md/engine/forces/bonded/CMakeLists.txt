quadrel_module(bonded USES core)
quadrel_simd(quadrel_bonded)
