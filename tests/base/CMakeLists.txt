quadrel_test(base USES base)
target_link_libraries(test_base PRIVATE ZLIB::ZLIB)
