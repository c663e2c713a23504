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

/// Visits the positions of the `chosen` atoms, or of all if there are none.
void visit_chosen(const std::vector<std::uint32_t>& chosen, const std::vector<IdRange>& pieces,
                  const PositionSource& source, const PiecewiseFrame::Visitor& visit) {
    for (const IdRange piece : pieces) {
        const std::span<const std::uint32_t> ids = ids_within(piece, chosen);
        if (chosen.empty()) visit(piece.first, source(piece));
        if (ids.empty()) continue;
        std::vector<Vec3> positions = source(piece);
        for (std::size_t k = 0; k < ids.size(); ++k) positions[k] = positions[ids[k] - piece.first];
        positions.resize(ids.size());
        visit(ids.data() - chosen.data(), std::move(positions));
    }
}

}  // namespace

PiecewiseFrame PiecewiseFrame::with(std::function<void(std::size_t, std::vector<Vec3>&)> change) const {
    PiecewiseFrame changed = *this;
    changed.for_each_piece = [as_they_are = for_each_piece, change = std::move(change)](const Visitor& visit) {
        as_they_are([&](std::size_t first, std::vector<Vec3> positions) {
            change(first, positions);
            visit(first, std::move(positions));
        });
    };
    return changed;
}

Frame PiecewiseFrame::whole() const {
    Frame frame{box, {}, {}, step, time};
    frame.positions.reserve(atoms);
    for_each_piece([&](std::size_t /*first*/, const std::vector<Vec3>& positions) {
        frame.positions.insert(frame.positions.end(), positions.begin(), positions.end());
    });
    return frame;
}

PiecewiseFrame in_one_piece(Frame frame) {
    const std::size_t atoms = frame.positions.size();
    return {frame.box, atoms,
            [all = std::move(frame.positions)](const PiecewiseFrame::Visitor& visit) { visit(0, all); }, frame.step,
            frame.time};
}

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

PiecewiseFrame in_standard_orientation(const PiecewiseFrame& frame) {
    PiecewiseFrame turned = frame.with([box = frame.box](std::size_t /*first*/, std::vector<Vec3>& positions) {
        positions = in_standard_orientation(Frame{box, std::move(positions)}).positions;
    });
    turned.box = in_standard_orientation(Frame{frame.box, {}}).box;
    return turned;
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
    Frame arranged = arrange_pieces(frame.box, [&](IdRange ids) { return piece_of(frame.positions, ids); }).whole();
    frame.box = arranged.box;
    frame.positions = std::move(arranged.positions);
    if (part_) keep_only(content_.atoms, frame.velocities);
    return frame;
}

PiecewiseFrame FrameMaker::arrange_pieces(Box box, PositionSource unwrapped) const {
    PositionSource source = content_.unwrap ? made_whole(box, std::move(unwrapped)) : std::move(unwrapped);
    make_right_handed(box);
    if (!content_.centred.empty()) source = centred(box, std::move(source));
    if (!content_.unwrap) source = wrapping_.wrapped(box, std::move(source));
    return {box, system().size(), [this, source = std::move(source)](const PiecewiseFrame::Visitor& visit) {
                visit_chosen(content_.atoms, wrapping_.pieces(), source, visit);
            }};
}

PositionSource FrameMaker::made_whole(const Box& box, PositionSource unwrapped) const {
    return [this, box, unwrapped = std::move(unwrapped)](IdRange ids) {
        std::vector<Vec3> positions = unwrapped(ids);
        wrapping_.make_whole(box, positions, ids.first);
        for (std::size_t id = ids.first; id < std::min(ids.end, content_.laps.size()); ++id)
            positions[id - ids.first] += combine(box.vectors, content_.laps[id]);
        return positions;
    };
}

/// Shifts all atoms, to bring the mean of the centred ones to the middle of the box, or along an open axis to zero.
PositionSource FrameMaker::centred(const Box& box, PositionSource source) const {
    Vec3 shift;
    const auto count = static_cast<double>(content_.centred.size());
    visit_chosen(content_.centred, wrapping_.pieces(), content_.unwrap ? source : wrapping_.wrapped(box, source),
                 [&](std::size_t /*first*/, const std::vector<Vec3>& positions) {
                     for (const Vec3& position : positions) shift -= position / count;
                 });
    for (std::size_t axis = 0; axis < 3; ++axis) {
        if (box.periodic[axis]) shift += box.vectors[axis] / 2;
    }
    return [shift, source = std::move(source)](IdRange ids) {
        std::vector<Vec3> positions = source(ids);
        for (Vec3& position : positions) position += shift;
        return positions;
    };
}

}  // namespace quadrel::md
