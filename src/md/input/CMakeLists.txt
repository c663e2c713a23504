quadrel_room(input
    SOURCES analysis_table.cpp dimensions.cpp force_field_check.cpp force_tables.cpp known_keys.cpp lattice_table.cpp
            pack_table.cpp packing.cpp replication.cpp run_spec.cpp
            soft_spheres.cpp sphere_grid.cpp stage_tables.cpp start_check.cpp surroundings_tables.cpp
            system_table.cpp type_tables.cpp
            draft.cpp draft_input.cpp formula.cpp given_atoms.cpp pair_curves.cpp
            constraint_choice.cpp hydrogens.cpp molecule_tables.cpp selection.cpp stage_check.cpp topology_check.cpp
            water_table.cpp
    USES model io physics)
target_link_libraries(quadrel_input PRIVATE muparser::muparser)
