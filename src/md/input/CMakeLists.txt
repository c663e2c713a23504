quadrel_module(input USES model io physics plugins)
target_link_libraries(quadrel_input PRIVATE muparser::muparser)
