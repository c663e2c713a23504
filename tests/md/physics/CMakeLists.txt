quadrel_test(physics USES physics)
