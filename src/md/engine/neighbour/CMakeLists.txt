quadrel_module(neighbour USES core)
quadrel_simd(quadrel_neighbour)
