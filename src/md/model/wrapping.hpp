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

    /// Ranges of ids that can be wrapped one at a time, since no molecule or non-periodic group reaches out of its own.
    /// Each but the last has `atoms_in_piece` atoms, and as many more as that takes.
    [[nodiscard]] const std::vector<IdRange>& pieces() const { return pieces_; }

    /// Gives what `apply` would, for any of the `pieces`. Solutes that can form a complex depend on each other, so
    /// their positions are read from `unwrapped` at once, and kept. The result must not outlive this.
    [[nodiscard]] PositionSource wrapped(const Box& box, PositionSource unwrapped) const;

    /// Only makes each molecule whole, around its first atom, which stays where it is. The positions are those of all
    /// atoms, or of the piece that starts at `first_id`.
    void make_whole(const Box& box, std::vector<Vec3>& positions, std::size_t first_id = 0) const;

    /// The whole box vectors by which `apply` moves each atom, in units of the three vectors.
    [[nodiscard]] std::vector<Vec3> laps(const Box& box, const std::vector<Vec3>& positions) const;

    /// Those that it adds to what `make_whole` does, for the atoms of solutes that can form a complex. They are zero
    /// for the other atoms, and the list is empty if there are no such solutes.
    [[nodiscard]] std::vector<Vec3> laps_of_solutes(const Box& box, const std::vector<Vec3>& positions) const;

private:
    using Group = std::span<const std::uint32_t>;

    [[nodiscard]] std::vector<Vec3> wrapped_solutes(const Box& box, const PositionSource& unwrapped) const;
    void wrap_piece(const Box& box, const std::vector<Vec3>& solutes, std::vector<Vec3>& positions,
                    std::size_t first_id) const;

    // These number molecules and atoms as `solute_molecules_` does.
    void wrap_complexes(Group chosen, const Box& box, double contact, std::vector<Vec3>& positions) const;
    void wrap_percolating(const Complex& complex, const Box& box, double contact, std::vector<Vec3>& positions) const;
    [[nodiscard]] bool is_lone_atom(std::uint32_t solute) const {
        return solute_molecules_.atoms_of(solute).size() == 1;
    }

    Molecules molecules_;
    NonPeriodicGroups non_periodic_groups_;
    std::vector<IdRange> pieces_;
    std::vector<bool> is_abundant_;       ///< by molecule: there are many alike
    std::size_t largest_solvent_;         ///< in atoms
    std::vector<std::uint32_t> solutes_;  ///< empty unless they can form a complex
    Molecules solute_molecules_;          ///< those alone
    double atom_size_ = 0;                ///< of the solutes
};

}  // namespace quadrel::md
