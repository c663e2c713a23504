#include "md/io/trajectory/frame.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <utility>

namespace quadrel::md {
namespace {

Vec3 unit(Vec3 v) {
    return v / norm(v);
}

void make_right_handed(Box& box) {
    if (!box.any_periodic() || determinant(box.vectors) > 0) return;
    const std::size_t axis = box.periodic[2] ? 2 : box.periodic[1] ? 1 : 0;
    box.vectors[axis] = -1 * box.vectors[axis];
}

/// Leaves the items at `ids`, which rise. An empty list stays empty.
template <class Item>
void keep_only(const std::vector<std::uint32_t>& ids, std::vector<Item>& items) {
    if (items.empty()) return;
    for (std::size_t k = 0; k < ids.size(); ++k) items[k] = items[ids[k]];
    items.resize(ids.size());
}

void drop_empty_residues(Labels& labels) {
    std::vector<std::uint32_t> used;
    for (const AtomLabel& atom : labels.atoms) used.push_back(atom.residue);
    sort_and_drop_repeats(used);
    keep_only(used, labels.residues);
    for (AtomLabel& atom : labels.atoms)
        atom.residue = static_cast<std::uint32_t>(std::ranges::lower_bound(used, atom.residue) - used.begin());
}

/// The atoms `ids` of a system, numbered anew, with what joins them into molecules.
System part_of(const System& whole, const std::vector<std::uint32_t>& ids) {
    constexpr std::uint32_t left_out = std::numeric_limits<std::uint32_t>::max();
    std::vector<std::uint32_t> new_ids(whole.size(), left_out);
    for (std::uint32_t k = 0; k < ids.size(); ++k) new_ids[ids[k]] = k;

    System part = whole;
    [&](auto&... lists) { (keep_only(ids, lists), ...); }(part.types, part.masses, part.charges, part.diameters,
                                                          part.labels.atoms);
    if (part.grains) keep_only(ids, part.grains->diameters);
    drop_empty_residues(part.labels);

    part.topology = {};
    const auto copy_within = [&](auto list) {
        for (auto item : whole.topology.*list) {
            for (std::uint32_t& id : item.atoms) id = new_ids[id];
            if (std::ranges::count(item.atoms, left_out) == 0) (part.topology.*list).push_back(item);
        }
    };
    copy_within(&Topology::bonds);
    copy_within(&Topology::fene_bonds);
    copy_within(&Topology::constraints);
    copy_within(&Topology::sites);
    return part;
}

/// The shift that brings the mean of the `centred` to the middle of the box, or along an open axis to zero.
Vec3 shift_to_centre(const std::vector<std::uint32_t>& centred, const Box& box, const std::vector<Vec3>& positions) {
    Vec3 shift;
    for (const std::uint32_t id : centred) shift -= positions[id] / static_cast<double>(centred.size());
    for (std::size_t axis = 0; axis < 3; ++axis) {
        if (box.periodic[axis]) shift += box.vectors[axis] / 2;
    }
    return shift;
}

}  // namespace

Frame in_standard_orientation(Frame frame) {
    if (!frame.box.any_periodic()) return frame;
    auto& [a, b, c] = frame.box.vectors;
    const Vec3 z = unit(cross(a, b));
    const Mat3 axes{unit(a), cross(z, unit(a)), z};
    for (Vec3& position : frame.positions) position = project(axes, position);
    for (Vec3& velocity : frame.velocities) velocity = project(axes, velocity);
    frame.box.vectors = {Vec3{norm(a), 0, 0}, Vec3{dot(axes[0], b), dot(axes[1], b), 0}, project(axes, c)};
    return frame;
}

Vec3 cell_cosines(const Box& box) {
    const auto& [a, b, c] = box.vectors;
    return {dot(unit(b), unit(c)), dot(unit(a), unit(c)), dot(unit(a), unit(b))};
}

Vec3 cell_degrees(const Box& box) {
    const Vec3 cosines = cell_cosines(box);
    return 180 / std::numbers::pi * Vec3{std::acos(cosines.x), std::acos(cosines.y), std::acos(cosines.z)};
}

FrameMaker::FrameMaker(const System& system, FrameContent content)
    : whole_(system), content_(std::move(content)), wrapping_(system) {
    if (!content_.atoms.empty()) part_ = part_of(system, content_.atoms);
}

Frame FrameMaker::arrange(Frame frame) const {
    if (content_.unwrap) {
        wrapping_.make_whole(frame.box, frame.positions);
        for (std::size_t id = 0; id < content_.laps.size(); ++id)
            frame.positions[id] += combine(frame.box.vectors, content_.laps[id]);
    }
    make_right_handed(frame.box);
    if (!content_.centred.empty()) {
        std::vector<Vec3> together = frame.positions;
        if (!content_.unwrap) wrapping_.apply(frame.box, together);
        const Vec3 shift = shift_to_centre(content_.centred, frame.box, together);
        for (Vec3& position : frame.positions) position += shift;
    }
    if (!content_.unwrap) wrapping_.apply(frame.box, frame.positions);
    if (part_) {
        keep_only(content_.atoms, frame.positions);
        keep_only(content_.atoms, frame.velocities);
    }
    return frame;
}

}  // namespace quadrel::md
