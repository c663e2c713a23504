quadrel_test(beamform USES beamform)
