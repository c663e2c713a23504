quadrel_module(pair USES decomposition)
quadrel_simd(quadrel_pair)
