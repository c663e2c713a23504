quadrel_test(base USES base formats)
target_link_libraries(test_base PRIVATE ZLIB::ZLIB)
