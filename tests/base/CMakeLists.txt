quadrel_test(base SOURCES background_worker_test.cpp files_test.cpp progress_test.cpp text_file_test.cpp USES base)
target_link_libraries(test_base PRIVATE ZLIB::ZLIB)
