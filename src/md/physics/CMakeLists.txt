quadrel_room(physics
    SOURCES bonded_terms.cpp clusters.cpp ewald.cpp motion.cpp pair_terms.cpp tabulation.cpp thermodynamics.cpp
    USES device model ranks)
