quadrel_test(reference USES reference)
