quadrel_test(plugins USES engine input reference)
