quadrel_test(cli USES cli)
