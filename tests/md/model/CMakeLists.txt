quadrel_test(model USES physics)
