quadrel_module(input USES model io physics)
target_link_libraries(quadrel_input PRIVATE muparser::muparser)
