#include "md/model/wrapping.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

namespace quadrel::md {
namespace {

/// The chains, ligands and bound ions of a complex come in a few copies each, and a solvent or a lipid in many.
constexpr std::size_t most_copies_of_a_rare_molecule = 20;

/// Hexane has this many atoms. Anything larger may be a surfactant or a peptide, whose aggregates belong together.
constexpr std::size_t most_atoms_of_a_solvent = 20;

/// A hash (FNV-1a) of the types of a molecule's atoms, which is the same for all its copies.
std::uint64_t kind_of(std::span<const std::uint32_t> ids, const System& system) {
    std::uint64_t hash = 0xCBF29CE484222325;
    for (const std::uint32_t id : ids) hash = (hash ^ system.types[id]) * 0x100000001B3;
    return hash;
}

/// Whether these molecules are many, are nearly all the atoms, and fill the box as a liquid does. They then touch all
/// round, and a search for contacts, at over a second a frame for a million beads, would only find that out.
bool is_melt(const System& system, const Molecules& molecules, std::span<const std::uint32_t> chosen) {
    constexpr double least_share = 0.9;
    constexpr double least_density = 0.5;  // in atoms per sigma cubed
    if (chosen.size() <= most_copies_of_a_rare_molecule || !system.box.has_cell()) return false;
    double atoms = 0;
    for (const std::uint32_t molecule : chosen) atoms += static_cast<double>(molecules.atoms_of(molecule).size());
    return atoms > least_share * static_cast<double>(system.size()) &&
           atoms * std::pow(mean_atom_size(system, molecules, chosen), system.dimensions) >
               least_density * system.box.volume();
}

/// The whole box vectors from each atom's place in `from` to its place in `to`.
std::vector<Vec3> laps_between(const Box& box, const std::vector<Vec3>& from, const std::vector<Vec3>& to) {
    const Images images(box);
    std::vector<Vec3> laps;
    laps.reserve(from.size());
    for (std::size_t id = 0; id < from.size(); ++id) {
        const Vec3 fractions = project(images.to_fractions(), to[id] - from[id]);
        laps.push_back({std::rint(fractions.x), std::rint(fractions.y), std::rint(fractions.z)});
    }
    return laps;
}

}  // namespace

Wrapping::Wrapping(const System& system)
    : molecules_(system.topology, system.size()),
      non_periodic_groups_(system.topology, system.size()),
      is_abundant_(molecules_.size()),
      largest_solvent_(most_atoms_of_a_solvent) {
    std::unordered_map<std::uint64_t, std::size_t> copies;
    const auto copies_of = [&](std::size_t molecule) -> std::size_t& {
        return copies[kind_of(molecules_.atoms_of(molecule), system)];
    };
    for (std::size_t molecule = 0; molecule < molecules_.size(); ++molecule) ++copies_of(molecule);
    for (std::uint32_t molecule = 0; molecule < molecules_.size(); ++molecule) {
        is_abundant_[molecule] = copies_of(molecule) > most_copies_of_a_rare_molecule;
        if (!is_solvent(molecule)) solutes_.push_back(molecule);
    }
    if (is_melt(system, molecules_, solutes_)) {
        largest_solvent_ = system.size();
        std::erase_if(solutes_, [&](std::uint32_t molecule) { return is_solvent(molecule); });
    }
    const bool has_only_lone_atoms = molecules_.size() == system.size();
    if (solutes_.size() < 2 || has_only_lone_atoms || is_melt(system, molecules_, solutes_)) solutes_.clear();
    if (!solutes_.empty()) atom_size_ = mean_atom_size(system, molecules_, solutes_);
}

bool Wrapping::is_solvent(std::size_t molecule) const {
    return is_abundant_[molecule] && molecules_.atoms_of(molecule).size() <= largest_solvent_;
}

void Wrapping::apply(const Box& box, std::vector<Vec3>& positions) const {
    if (!box.any_periodic()) return;
    non_periodic_groups_.keep_through(box, positions, [&] { wrap_molecules(box, positions); });
}

void Wrapping::make_whole(const Box& box, std::vector<Vec3>& positions) const {
    if (!box.any_periodic()) return;
    non_periodic_groups_.keep_through(box, positions, [&] { molecules_.make_whole(box, positions); });
}

std::vector<Vec3> Wrapping::laps(const Box& box, const std::vector<Vec3>& positions) const {
    std::vector<Vec3> wrapped = positions;
    apply(box, wrapped);
    return laps_between(box, positions, wrapped);
}

std::vector<Vec3> Wrapping::laps_of_solutes(const Box& box, const std::vector<Vec3>& positions) const {
    if (solutes_.empty()) return {};
    std::vector<Vec3> whole = positions;
    std::vector<Vec3> wrapped = positions;
    make_whole(box, whole);
    apply(box, wrapped);
    const std::vector<Vec3> of_all = laps_between(box, whole, wrapped);
    std::vector<Vec3> of_solutes(of_all.size());
    for (const std::uint32_t molecule : solutes_) {
        for (const std::uint32_t id : molecules_.atoms_of(molecule)) of_solutes[id] = of_all[id];
    }
    return of_solutes;
}

void Wrapping::wrap_molecules(const Box& box, std::vector<Vec3>& positions) const {
    molecules_.make_whole(box, positions);
    const Images images(box);
    for (std::uint32_t molecule = 0; molecule < molecules_.size(); ++molecule) {
        if (solutes_.empty() || is_solvent(molecule)) wrap_together({&molecule, 1}, images, positions);
    }
    if (!solutes_.empty()) wrap_complexes(solutes_, box, loose_contact, positions);
}

void Wrapping::wrap_complexes(Group chosen, const Box& box, double contact, std::vector<Vec3>& positions) const {
    const Images images(box);
    for (const Complex& complex : gather_complexes(molecules_, chosen, box, contact * atom_size_, positions)) {
        if (std::ranges::all_of(complex.molecules, [&](std::uint32_t molecule) { return is_lone_atom(molecule); })) {
            for (const std::uint32_t& ion : complex.molecules) wrap_together({&ion, 1}, images, positions);
        } else if (complex.is_finite()) {
            wrap_together(complex.molecules, images, positions);
        } else {
            wrap_percolating(complex, box, contact, positions);
        }
    }
}

/// A membrane stays in one piece along its normal. Within its plane the lipids are wrapped one by one, and the rare
/// molecules in it are grouped again without them. If those reach round the box by themselves, as a complex may in a
/// tight box, only close contacts count; and if they still do, each molecule is wrapped by itself.
void Wrapping::wrap_percolating(const Complex& complex, const Box& box, double contact,
                                std::vector<Vec3>& positions) const {
    Box across = box;
    Box along = box;
    along.periodic = complex.percolates;
    for (std::size_t axis = 0; axis < 3; ++axis) across.periodic[axis] = box.periodic[axis] && !along.periodic[axis];
    wrap_together(complex.molecules, Images(across), positions);

    const Images images(along);
    std::vector<std::uint32_t> rare;
    for (const std::uint32_t& molecule : complex.molecules) {
        if (is_abundant_[molecule] || contact == close_contact) {
            wrap_together({&molecule, 1}, images, positions);
        } else {
            rare.push_back(molecule);
        }
    }
    if (rare.empty()) return;
    wrap_complexes(rare, along, rare.size() < complex.molecules.size() ? contact : close_contact, positions);
}

void Wrapping::wrap_together(Group group, const Images& images, std::vector<Vec3>& positions) const {
    Vec3 sum;
    std::size_t count = 0;
    for (const std::uint32_t molecule : group) {
        for (const std::uint32_t id : molecules_.atoms_of(molecule)) sum += positions[id];
        count += molecules_.atoms_of(molecule).size();
    }
    const Vec3 centre = sum / static_cast<double>(count);
    const Vec3 wrapped = images.wrap(centre);
    if (wrapped == centre) return;
    for (const std::uint32_t molecule : group) {
        for (const std::uint32_t id : molecules_.atoms_of(molecule)) positions[id] = wrapped + (positions[id] - centre);
    }
}

}  // namespace quadrel::md
