quadrel_test(engine USES engine reference)
