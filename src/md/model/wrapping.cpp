#include "md/model/wrapping.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <unordered_map>
#include <utility>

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

/// Cuts the ids into pieces, at places that no molecule or group reaches over.
std::vector<IdRange> uncut_pieces(const Molecules& molecules, const NonPeriodicGroups& non_periodic) {
    std::vector<IdRange> pieces;
    IdRange piece;
    const auto take_in = [&](std::span<const std::uint32_t> ids) {
        piece.end = std::max<std::size_t>(piece.end, std::ranges::max(ids) + 1);
    };
    auto group = non_periodic.groups().begin();
    for (std::size_t molecule = 0; molecule < molecules.size(); ++molecule) {
        const std::uint32_t lowest = molecules.atoms_of(molecule).front();
        for (; group != non_periodic.groups().end() && group->ids.front() < lowest; ++group) take_in(group->ids);
        if (piece.end == lowest && piece.size() >= atoms_in_piece)
            pieces.push_back(std::exchange(piece, {lowest, lowest}));
        take_in(molecules.atoms_of(molecule));
    }
    pieces.push_back(piece);
    return pieces;
}

/// Moves a group of molecules as one, so that the mean of its positions lies in the box. The positions start with that
/// of the atom `first_id`.
void wrap_together(const Molecules& molecules, std::span<const std::uint32_t> group, const Images& images,
                   std::vector<Vec3>& positions, std::size_t first_id = 0) {
    Vec3 sum;
    std::size_t count = 0;
    for (const std::uint32_t molecule : group) {
        for (const std::uint32_t id : molecules.atoms_of(molecule)) sum += positions[id - first_id];
        count += molecules.atoms_of(molecule).size();
    }
    const Vec3 centre = sum / static_cast<double>(count);
    const Vec3 wrapped = images.wrap(centre);
    if (wrapped == centre) return;
    for (const std::uint32_t molecule : group) {
        for (const std::uint32_t id : molecules.atoms_of(molecule))
            positions[id - first_id] = wrapped + (positions[id - first_id] - centre);
    }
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
    if (!solutes_.empty()) {
        solute_molecules_ = molecules_.only(solutes_);
        atom_size_ = mean_atom_size(system, molecules_, solutes_);
    }
    solutes_.shrink_to_fit();
    pieces_ = uncut_pieces(molecules_, non_periodic_groups_);
}

bool Wrapping::is_solvent(std::size_t molecule) const {
    return is_abundant_[molecule] && molecules_.atoms_of(molecule).size() <= largest_solvent_;
}

void Wrapping::apply(const Box& box, std::vector<Vec3>& positions) const {
    if (!box.any_periodic()) return;
    wrap_piece(box, wrapped_solutes(box, [&](IdRange ids) { return piece_of(positions, ids); }), positions, 0);
}

PositionSource Wrapping::wrapped(const Box& box, PositionSource unwrapped) const {
    if (!box.any_periodic()) return unwrapped;
    return [this, box, unwrapped, solutes = wrapped_solutes(box, unwrapped)](IdRange ids) {
        std::vector<Vec3> positions = unwrapped(ids);
        wrap_piece(box, solutes, positions, ids.first);
        return positions;
    };
}

void Wrapping::make_whole(const Box& box, std::vector<Vec3>& positions, std::size_t first_id) const {
    if (!box.any_periodic()) return;
    non_periodic_groups_.keep_through(
        box, positions, [&] { molecules_.make_whole(box, positions, first_id); }, first_id);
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

/// The final positions of the atoms of `solute_molecules_`.
std::vector<Vec3> Wrapping::wrapped_solutes(const Box& box, const PositionSource& unwrapped) const {
    if (solutes_.empty()) return {};
    std::vector<Vec3> solutes;
    solutes.reserve(solute_molecules_.atom_count());
    for (const IdRange ids : pieces_) {
        const auto [first, end] = molecules_.among(ids);
        const Group within(std::ranges::lower_bound(solutes_, first), std::ranges::lower_bound(solutes_, end));
        if (within.empty()) continue;
        const std::vector<Vec3> positions = unwrapped(ids);
        for (const std::uint32_t molecule : within) {
            for (const std::uint32_t id : molecules_.atoms_of(molecule)) solutes.push_back(positions[id - ids.first]);
        }
    }
    solute_molecules_.make_whole(box, solutes);
    std::vector<std::uint32_t> all(solutes_.size());
    std::iota(all.begin(), all.end(), 0);
    wrap_complexes(all, box, loose_contact, solutes);
    return solutes;
}

/// Wraps each molecule by itself, except those whose positions are in `solutes`, which `wrapped_solutes` has made.
void Wrapping::wrap_piece(const Box& box, const std::vector<Vec3>& solutes, std::vector<Vec3>& positions,
                          std::size_t first_id) const {
    const auto wrap_molecules = [&] {
        molecules_.make_whole(box, positions, first_id);
        const Images images(box);
        const auto [first, end] = molecules_.among({first_id, first_id + positions.size()});
        for (std::uint32_t molecule = first; molecule < end; ++molecule) {
            if (solutes_.empty() || is_solvent(molecule)) {
                wrap_together(molecules_, {&molecule, 1}, images, positions, first_id);
                continue;
            }
            const auto solute = std::ranges::lower_bound(solutes_, molecule) - solutes_.begin();
            std::size_t next = solute_molecules_.atoms_of(solute).front();
            for (const std::uint32_t id : molecules_.atoms_of(molecule)) positions[id - first_id] = solutes[next++];
        }
    };
    non_periodic_groups_.keep_through(box, positions, wrap_molecules, first_id);
}

void Wrapping::wrap_complexes(Group chosen, const Box& box, double contact, std::vector<Vec3>& positions) const {
    const Images images(box);
    for (const Complex& complex : gather_complexes(solute_molecules_, chosen, box, contact * atom_size_, positions)) {
        if (std::ranges::all_of(complex.molecules, [&](std::uint32_t molecule) { return is_lone_atom(molecule); })) {
            for (const std::uint32_t& ion : complex.molecules)
                wrap_together(solute_molecules_, {&ion, 1}, images, positions);
        } else if (complex.is_finite()) {
            wrap_together(solute_molecules_, complex.molecules, images, positions);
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
    wrap_together(solute_molecules_, complex.molecules, Images(across), positions);

    const Images images(along);
    std::vector<std::uint32_t> rare;
    for (const std::uint32_t& molecule : complex.molecules) {
        if (is_abundant_[solutes_[molecule]] || contact == close_contact) {
            wrap_together(solute_molecules_, {&molecule, 1}, images, positions);
        } else {
            rare.push_back(molecule);
        }
    }
    if (rare.empty()) return;
    wrap_complexes(rare, along, rare.size() < complex.molecules.size() ? contact : close_contact, positions);
}

}  // namespace quadrel::md
