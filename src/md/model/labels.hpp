#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace quadrel::md {

struct Residue {
    std::string name;
    std::int64_t number = 0;
    std::string chain;
    std::string segment{};  ///< CHARMM's segid; empty if the input has none
};

struct AtomLabel {
    std::string name;
    std::uint32_t residue = 0;  ///< an index into `Labels::residues`
    int atomic_number = 0;      ///< zero for a virtual site, or if it is not known
};

/// What people call the atoms. No force depends on it. Empty if the input has no names.
struct Labels {
    std::vector<AtomLabel> atoms;
    std::vector<Residue> residues;

    /// "atom 12", or with names "atom 12 (CA of ALA 2)".
    [[nodiscard]] std::string describe(std::uint32_t id) const;
};

/// The same from an atom's own names.
std::string describe_atom(std::uint32_t id, std::string_view name, std::string_view residue, std::int64_t number);

/// Whether a residue has the name of a common amino acid or cap, in any letter case.
bool is_amino_acid(std::string_view residue_name);

}  // namespace quadrel::md
