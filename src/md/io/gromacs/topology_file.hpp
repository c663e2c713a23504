#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "md/io/gromacs/molecule_type.hpp"
#include "md/io/gromacs/preprocessor.hpp"

namespace quadrel::md::gromacs {

/// A GROMACS topology as it stands, before any .mdp has had its say.
struct TopologyFile {
    /// A line of [ molecules ].
    struct Block {
        std::size_t type;  ///< an index into `molecule_types`
        std::size_t count;
    };

    TypeTables tables;
    std::vector<MoleculeType> molecule_types;
    std::vector<Block> blocks;
    std::optional<MoleculeType> between_molecules;  ///< [ intermolecular_interactions ], with all the system's atoms

    std::vector<std::filesystem::path> files;
    std::vector<std::string> notes;
};

/// Adds to `faults` all that is wrong with the force field, and with the molecules that the system has.
TopologyFile read_topology_file(const std::filesystem::path& path, const Stated<std::string>& defines,
                                std::vector<std::filesystem::path> include_folders, FaultList& faults);

}  // namespace quadrel::md::gromacs
