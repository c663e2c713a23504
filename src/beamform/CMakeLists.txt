quadrel_module(beamform USES device formats)
quadrel_embed(quadrel_beamform beamform_kernels beamform)
quadrel_simd(quadrel_beamform)
