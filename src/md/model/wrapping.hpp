#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "md/model/complexes.hpp"
#include "md/model/term_geometry.hpp"

namespace quadrel::md {

/// Puts a configuration into its periodic box for output, so that nothing which belongs together is torn apart.
///
/// Each molecule is made whole. One of the solvent is then moved so that the mean of its positions lies in the box.
/// Solute molecules in contact are moved as one complex, by the mean of all their positions. Every frame is treated by
/// itself, so a run that resumes writes what an unbroken one does.
class Wrapping {
public:
    explicit Wrapping(const System& system);

    [[nodiscard]] const Molecules& molecules() const { return molecules_; }

    /// A small molecule or lone atom of which there are many alike, such as water or salt; or a chain of a melt.
    [[nodiscard]] bool is_solvent(std::size_t molecule) const;

    void apply(const Box& box, std::vector<Vec3>& positions) const;

    /// Only makes each molecule whole, around its first atom, which stays where it is.
    void make_whole(const Box& box, std::vector<Vec3>& positions) const;

    /// The whole box vectors by which `apply` moves each atom, in units of the three vectors.
    [[nodiscard]] std::vector<Vec3> laps(const Box& box, const std::vector<Vec3>& positions) const;

    /// Those that it adds to what `make_whole` does, for the atoms of solutes that can form a complex. They are zero
    /// for the other atoms, and the list is empty if there are no such solutes.
    [[nodiscard]] std::vector<Vec3> laps_of_solutes(const Box& box, const std::vector<Vec3>& positions) const;

private:
    using Group = std::span<const std::uint32_t>;

    void wrap_molecules(const Box& box, std::vector<Vec3>& positions) const;
    void wrap_complexes(Group chosen, const Box& box, double contact, std::vector<Vec3>& positions) const;
    void wrap_percolating(const Complex& complex, const Box& box, double contact, std::vector<Vec3>& positions) const;
    void wrap_together(Group group, const Images& images, std::vector<Vec3>& positions) const;
    [[nodiscard]] bool is_lone_atom(std::uint32_t molecule) const { return molecules_.atoms_of(molecule).size() == 1; }

    Molecules molecules_;
    NonPeriodicGroups non_periodic_groups_;
    std::vector<bool> is_abundant_;       ///< by molecule: there are many alike
    std::size_t largest_solvent_;         ///< in atoms
    std::vector<std::uint32_t> solutes_;  ///< empty unless they can form a complex
    double atom_size_ = 0;                ///< of the solutes
};

}  // namespace quadrel::md
