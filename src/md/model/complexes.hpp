// Groups of molecules that are in contact, such as the chains of a protein with their ligands.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "md/model/molecules.hpp"
#include "md/model/system.hpp"

namespace quadrel::md {

/// Molecules that contacts connect. A molecule that touches no other is a complex of its own.
struct Complex {
    std::vector<std::uint32_t> molecules;  ///< indices into `Molecules`, in the order in which they were chosen

    /// For each box vector, whether the complex reaches round the box to its own image: two of them for a membrane,
    /// one for a fibre and three for a network or a liquid. Along such a vector it has no centre and cannot be whole.
    std::array<bool, 3> percolates{};

    [[nodiscard]] bool is_finite() const { return percolates == std::array<bool, 3>{}; }
};

/// Distances between two atoms, in units of `mean_atom_size`. The first takes in atoms that touch, about 0.4 nm in a
/// protein. The second, about 0.7 nm, also bridges one layer of solvent, so a loose complex does not come and go.
inline constexpr double close_contact = 1.5;
inline constexpr double loose_contact = 2.5;

/// The mean Lennard-Jones sigma of the atoms of the `chosen` molecules, or else `atom_size`.
double mean_atom_size(const System& system, const Molecules& molecules, std::span<const std::uint32_t> chosen);

/// Groups the `chosen` molecules, of which two are in contact if any of their atoms are under `contact_distance` apart.
/// They must each be whole already: see `Molecules::make_whole`. Molecules are then moved by box vectors so that each
/// complex is whole too; its first molecule stays where it is. Complexes come in the order of their first molecules.
/// The time is linear in the chosen atoms, and the result depends on the arguments alone.
std::vector<Complex> gather_complexes(const Molecules& molecules, std::span<const std::uint32_t> chosen, const Box& box,
                                      double contact_distance, std::vector<Vec3>& positions);

}  // namespace quadrel::md
