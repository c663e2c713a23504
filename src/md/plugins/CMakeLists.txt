# A plugin force has two sides, which lie in different layers. Its force.cpp is for the input and the reference, and
# its term.cpp and evaluators for the device engine.
file(GLOB forces CONFIGURE_DEPENDS */force.cpp)
quadrel_module(plugins SOURCES readers.cpp ${forces} USES io physics)

file(GLOB terms CONFIGURE_DEPENDS */term.cpp */*.cpu.cpp)
quadrel_module(plugin_terms SOURCES terms.cpp ${terms} USES force_term plugins)
quadrel_simd(quadrel_plugin_terms)
