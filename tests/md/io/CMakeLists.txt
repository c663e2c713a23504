quadrel_test(io USES io)
