quadrel_module(pair USES neighbour)
quadrel_simd(quadrel_pair)
