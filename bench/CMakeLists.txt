add_executable(quadrel_tune tune.cpp)
target_link_libraries(quadrel_tune PRIVATE quadrel_engine quadrel_input CLI11::CLI11)
quadrel_warnings(quadrel_tune)
target_compile_options(quadrel_tune PRIVATE -O0)  # it only parses flags, which is slow to optimise
