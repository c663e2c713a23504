quadrel_module(grains USES force_term)
quadrel_simd(quadrel_grains)
