quadrel_test(input USES input)
