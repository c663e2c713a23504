#include "md/input/builders/replication.hpp"

#include <fmt/core.h>

#include "md/input/builders/term_imaging.hpp"

namespace quadrel::md {
namespace {

template <typename T>
void repeat(std::vector<T>& values, std::size_t copies) {
    const std::size_t count = values.size();
    values.resize(count * copies);
    for (std::size_t i = count; i < values.size(); ++i) values[i] = values[i - count];
}

Vec3 to_reals(const Repeats& counts) {
    return {static_cast<double>(counts[0]), static_cast<double>(counts[1]), static_cast<double>(counts[2])};
}

Repeats cell_of(std::int64_t copy, const Repeats& repeats) {
    return {copy % repeats[0], copy / repeats[0] % repeats[1], copy / repeats[0] / repeats[1]};
}

/// Repeats the terms of a structure that is itself still single. A term that crosses a face, as in a network that is
/// bonded to its own image, joins neighbouring copies. A non-periodic term never does.
class TermCopier {
public:
    TermCopier(const Structure& single, const Repeats& repeats)
        : single_(single), images_(single.box), repeats_(repeats), copies_(repeats[0] * repeats[1] * repeats[2]) {}

    template <class Term>
    void operator()(std::vector<Term>& terms) const {
        const std::size_t count = terms.size();
        repeat(terms, copies_);
        for (std::size_t i = 0; i < terms.size(); ++i) move_to(static_cast<std::int64_t>(i / count), terms[i]);
    }

    /// Non-periodic exclusions, which each stay within their copy.
    void copy_within(std::vector<AtomIds<2>>& pairs) const {
        const std::size_t count = pairs.size();
        repeat(pairs, copies_);
        for (std::size_t i = 0; i < pairs.size(); ++i) move_within(static_cast<std::int64_t>(i / count), pairs[i]);
    }

private:
    template <class Term>
    void move_to(std::int64_t copy, Term& term) const {
        if (imaging_of(term) != Imaging::none) return move_atoms(copy, term.atoms);
        move_within(copy, term.atoms);
    }

    void move_within(std::int64_t copy, std::span<std::uint32_t> ids) const {
        for (std::uint32_t& id : ids) id += static_cast<std::uint32_t>(copy * single_.size());
    }

    void move_to(std::int64_t copy, Restraint& restraint) const {
        const Vec3 way = restraint.position - single_.positions[restraint.atoms[0]];
        const Vec3 laps = restraint.imaging == Imaging::none ? Vec3{} : images_.laps_in(way);
        restraint.position += combine(single_.box.vectors, to_reals(cell_of(copy, repeats_))) - laps;
        move_atoms(copy, restraint.atoms);
    }

    void move_to(std::int64_t copy, AtomIds<2>& pair) const { move_atoms(copy, pair); }

    /// Each atom is taken from the copy in which it is nearest to the one before it.
    void move_atoms(std::int64_t copy, std::span<std::uint32_t> ids) const {
        Vec3 cell = to_reals(cell_of(copy, repeats_));
        Vec3 previous = single_.positions[ids[0]];
        for (std::uint32_t& id : ids) {
            const Vec3 fractions = project(images_.to_fractions(), single_.positions[id] - previous);
            previous = single_.positions[id];
            double index = 0;
            for (std::size_t axis = 3; axis-- > 0;) {
                const auto period = static_cast<double>(repeats_[axis]);
                cell[axis] -= std::rint(fractions[axis]);
                index = index * period + cell[axis] - period * std::floor(cell[axis] / period);
            }
            id += static_cast<std::uint32_t>(index) * static_cast<std::uint32_t>(single_.size());
        }
    }

    const Structure& single_;
    Images images_;
    Repeats repeats_;
    std::int64_t copies_;
};

void replicate_topology(Structure& structure, const Repeats& repeats) {
    Topology& topology = structure.topology;
    if (topology.empty()) return;
    make_molecules_whole(structure);
    const TermCopier copier(structure, repeats);
    Topology::for_each_list(topology, copier);
    std::erase_if(topology.exclusions,
                  [&](AtomIds<2> pair) { return topology.imaging_of_exclusion(pair) == Imaging::none; });
    copier(topology.exclusions);
    copier.copy_within(topology.non_periodic_exclusions);
    std::ranges::copy(topology.non_periodic_exclusions, std::back_inserter(topology.exclusions));
}

void replicate_labels(Labels& labels, std::size_t copies) {
    const std::size_t atoms = labels.atoms.size();
    const std::size_t residues = labels.residues.size();
    repeat(labels.atoms, copies);
    repeat(labels.residues, copies);
    for (std::size_t id = 0; id < labels.atoms.size(); ++id) labels.atoms[id].residue += id / atoms * residues;
}

}  // namespace

Repeats read_repeats(const Setting& setting, int dimensions) {
    const std::span<const Setting> counts = setting.items(dimensions);
    Repeats repeats{1, 1, 1};
    for (std::size_t axis = 0; axis < counts.size(); ++axis) repeats[axis] = counts[axis].whole(1);
    return repeats;
}

void replicate(Structure& structure, const Repeats& repeats, const Place& place,
               const comm::Communicator& communicator) {
    Box& box = structure.box;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        if (repeats[axis] > 1 && !box.periodic[axis]) {
            place.fail(fmt::format("cannot replicate along axis {}, which is not periodic", axis + 1));
        }
    }
    const Vec3 factors = to_reals(repeats);
    const std::size_t count = structure.size();
    require_room_for(static_cast<double>(count) * factors.x * factors.y * factors.z, place);

    const std::int64_t copies = repeats[0] * repeats[1] * repeats[2];
    if (copies > 1) replicate_topology(structure, repeats);
    replicate_labels(structure.labels, copies);
    repeat(structure.types, copies);
    repeat(structure.velocities, copies);
    repeat(structure.momenta, copies);
    repeat(structure.masses, copies);
    repeat(structure.charges, copies);
    repeat(structure.diameters, copies);
    repeat(structure.spins, copies);
    repeat(structure.optional_cores, copies);
    repeat(structure.frozen, copies);
    repeat(structure.coasting_axes, copies);
    for (auto& [name, ids] : structure.groups) {
        const std::size_t in_one_copy = ids.size();
        for (std::size_t k = 0; k < in_one_copy * (copies - 1); ++k) ids.push_back(ids[k] + count);
    }
    const std::vector<Vec3> single = std::exchange(structure.positions, {});
    const comm::Share ids = communicator.share_of(single.size() * copies);
    structure.positions.reserve(ids.size());
    for (std::size_t id = ids.first; id < ids.end;) {
        const Vec3 offset = combine(box.vectors, to_reals(cell_of(static_cast<std::int64_t>(id / count), repeats)));
        for (const std::size_t end = std::min(ids.end, (id / count + 1) * count); id < end; ++id)
            structure.positions.push_back(single[id % count] + offset);
    }
    for (std::size_t axis = 0; axis < 3; ++axis) box.vectors[axis] = factors[axis] * box.vectors[axis];
    if (box.has_cell() && !spans_volume(box.vectors)) place.fail("the volume of the box is out of range");
}

}  // namespace quadrel::md
