quadrel_module(probe USES device html)
quadrel_embed(quadrel_probe probe_kernels probe)
