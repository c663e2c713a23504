quadrel_test(beamform SOURCES beamformer_test.cpp bundles_test.cpp cuda_compile_test.cpp display_test.cpp USES beamform)
