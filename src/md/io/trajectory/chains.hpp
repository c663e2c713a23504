#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "md/model/wrapping.hpp"

namespace quadrel::md {

/// The chains of a PDB or PSF file: runs of residues of which each is bonded to the next. Programs that read a PDB file
/// bond the consecutive residues of a chain, so its end must be marked. In a system with no bonds, a chain is a run of
/// residues that have the same name of a chain. Without labels, each molecule is a residue.
class Chains {
public:
    Chains(const System& system, const Wrapping& wrapping);

    /// An index into `Labels::residues`, or without labels into `Molecules`.
    [[nodiscard]] std::uint32_t residue_of(std::size_t id) const { return residue_of_[id]; }

    /// For a chain that the input does not name: "A", "B" and so on, passing over the input's own, and then "A_1".
    /// Empty for the input's chains, for solvent and for ions.
    [[nodiscard]] std::string given_name(std::size_t id) const;

    /// Whether a TER record follows this atom. None stands between two waters or ions, which no reader bonds.
    [[nodiscard]] bool ends_at(std::size_t id) const { return ends_at_[id]; }

private:
    std::vector<std::uint32_t> residue_of_;  ///< by id
    std::vector<std::uint32_t> number_of_;   ///< by residue: the place of its given name, from 1; 0 if it has none
    std::vector<bool> ends_at_;              ///< by id
    std::string letters_;                    ///< that are free for given names
};

}  // namespace quadrel::md
