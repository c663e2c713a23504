add_executable(quadrel_tune tune.cpp)
target_link_libraries(quadrel_tune PRIVATE quadrel_engine quadrel_input CLI11::CLI11)
quadrel_warnings(quadrel_tune)
