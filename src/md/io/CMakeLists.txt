quadrel_room(io
    SOURCES lammps_atoms.cpp lammps_commands.cpp lammps_data.cpp lammps_data_layout.cpp lammps_input.cpp
            lammps_script.cpp lammps_styles.cpp lammps_variables.cpp
            lammps_groups.cpp lammps_molecules.cpp lammps_pairs.cpp lammps_shake.cpp lammps_special_bonds.cpp
            lammps_term_styles.cpp lammps_term_table.cpp stated_forces.cpp
            pair_table_reader.cpp sampled_potential.cpp
            structure.cpp structure_reader.cpp xyz_header.cpp xyz_reader.cpp
    USES model)
target_sources(quadrel_io PRIVATE atom_lines.cpp csv_writer.cpp dcd_writer.cpp pdb_writer.cpp psf_writer.cpp
               thermo_writer.cpp viewer_frame.cpp viewer_names.cpp xyz_writer.cpp)

target_sources(quadrel_io PRIVATE
    amber_extra_points.cpp amber_pairs.cpp amber_prmtop.cpp amber_restart.cpp amber_sections.cpp amber_terms.cpp
    openmm_bonded.cpp openmm_custom.cpp openmm_expression.cpp openmm_forms.cpp openmm_nonbonded.cpp openmm_reader.cpp
    openmm_sites.cpp
    cell.cpp coordinates.cpp elements.cpp fortran_columns.cpp netcdf_restart.cpp pair_coefficients.cpp pdb_reader.cpp
    xml_file.cpp)
target_include_directories(quadrel_io SYSTEM PRIVATE "${QUADREL_NETCDF_HEADERS}")
target_link_libraries(quadrel_io PRIVATE muparser::muparser pugixml::pugixml)
