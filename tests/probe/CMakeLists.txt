quadrel_test(probe USES probe)
