#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "md/io/trajectory/chains.hpp"

namespace quadrel::md {

/// The names of atoms and residues for a PSF or PDB file: ASCII with no blanks, and at most seven characters, which is
/// all that VMD reads. Without labels, an atom has the name of its type, and each molecule is a residue.
class ViewerNames {
public:
    /// Both must outlive this.
    ViewerNames(const System& system, const Wrapping& wrapping);

    /// Distinct types have distinct names.
    [[nodiscard]] const std::string& type(std::size_t id) const { return types_[system_.types[id]]; }

    [[nodiscard]] std::string atom(std::size_t id) const;

    /// The chain is the input's, or else the one that `Chains` gives; it may be empty.
    [[nodiscard]] Residue residue(std::size_t id) const;

    [[nodiscard]] bool ends_chain(std::size_t id) const { return chains_.ends_at(id); }

private:
    const System& system_;
    const Molecules& molecules_;
    std::vector<std::string> types_;
    Chains chains_;
};

}  // namespace quadrel::md
