// A [ moleculetype ] of a GROMACS topology, with every parameter looked up.
#pragma once

#include <string>
#include <vector>

#include "md/io/gromacs/type_tables.hpp"
#include "md/model/labels.hpp"

namespace quadrel::md::gromacs {

/// One line of a section, or one of the terms that a dihedral of function type 9 stands for.
struct Interaction {
    Form form{};
    AtomIds<5> atoms{};  ///< counted from 0 within the molecule; as many as its section has
    Parameters parameters{};

    // A virtual site of pdb2gmx has no parameters, and takes those that put it where bonds and angles would.
    bool lacks_parameters = false;
    bool is_mirrored = false;
};

struct MoleculeType {
    std::string name;
    Place place;
    std::size_t excluded_bonds = 0;  ///< nrexcl
    bool is_whole_system = false;    ///< it stands for [ intermolecular_interactions ]

    std::vector<std::uint32_t> types;
    std::vector<double> masses;
    std::vector<double> charges;
    Labels labels;

    std::vector<Interaction> interactions;
    std::vector<AtomIds<2>> exclusions;
    std::vector<VirtualSite> centres;  ///< of [ virtual_sitesn ]

    /// They count only if [ molecules ] names this type. Files hold many that a system has no use for.
    FaultList faults;

    // Each of these reads one line of its section, and throws LineFault.
    void read_atom(const Words& words, const TypeTables& tables);
    void read_interaction(const Section& section, const Words& words, const TypeTables& tables);
    void read_exclusions(const Words& words);
    void read_centre(const Words& words);

    [[nodiscard]] std::size_t size() const { return types.size(); }

private:
    [[nodiscard]] std::uint32_t atom_numbered(std::string_view word) const;

    std::string last_residue_;  ///< its number and name as the file has them
};

/// The `types` of an atom whose line was faulty. Terms on it are passed over, so that one fault brings no others.
inline constexpr std::uint32_t unknown_type = 0xFFFFFFFF;

}  // namespace quadrel::md::gromacs
