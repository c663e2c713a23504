// displace_atoms, change_box and replicate.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "md/io/lammps/building/commands.hpp"
#include "md/io/lammps/building/dice.hpp"

namespace quadrel::md {
namespace {

/// From an atom's position to its new one.
using Displacement = std::function<Vec3(Vec3)>;

/// `ddim dlo dhi dim clo chi`: a move along ddim that grows from dlo to dhi as the coordinate dim goes from clo to chi.
Displacement read_ramp_of_moves(CommandWords& words, const LammpsSystem& system) {
    const std::size_t along = words.axis("the axis of the move");
    const std::array moves{words.number("a move"), words.number("a move")};
    const std::size_t across = words.axis("the axis of the ramp");
    const std::array bounds{words.number("a bound"), words.number("a bound")};
    const Vec3 unit = system.read_length_unit(words);
    if (bounds[0] == bounds[1]) words.place().fail("the two bounds of a ramp must differ");
    return [=](Vec3 position) {
        const double share =
            std::clamp((position[across] / unit[across] - bounds[0]) / (bounds[1] - bounds[0]), 0.0, 1.0);
        position[along] += unit[along] * std::lerp(moves[0], moves[1], share);
        return position;
    };
}

/// A point, an axis through it, and an angle in degrees, by Rodrigues's formula.
Displacement read_rotation(CommandWords& words, const LammpsSystem& system) {
    const Vec3 point = words.vector("a point on the axis");
    const Vec3 direction = words.vector("the axis");
    const double angle = std::numbers::pi / 180 * words.number("the angle");
    if (norm(direction) == 0) words.place().fail("the axis of a rotation must not be zero");
    return [angle, centre = times_each(system.read_length_unit(words), point),
            axis = direction / norm(direction)](Vec3 position) {
        const Vec3 foot = centre + dot(position - centre, axis) * axis;
        return foot + std::cos(angle) * (position - foot) + std::sin(angle) * cross(axis, position - foot);
    };
}

Displacement read_displacement(std::string_view style, CommandWords& words, const LammpsSystem& system) {
    if (style == "ramp") return read_ramp_of_moves(words, system);
    if (style == "rotate") return read_rotation(words, system);
    const Vec3 way = words.vector("a distance");
    if (style == "move")
        return [move = times_each(system.read_length_unit(words), way)](Vec3 position) { return position + move; };
    const Dice dice(words);
    return [dice = dice, reach = times_each(system.read_length_unit(words), way)](Vec3 position) mutable {
        return dice.point_between(position - reach, position + reach);
    };
}

/// Carries out the keywords of change_box in their order.
class BoxChange {
public:
    BoxChange(CommandWords& words, LammpsSystem& system)
        : words_(words), system_(system), members_(system.groups.members(words.word("a group"), words.place())) {
        const std::span<const std::string_view> rest = words.rest();
        const bool is_in_box_units = rest.size() > 1 && rest[rest.size() - 2] == "units" && rest.back() == "box";
        if (!is_in_box_units) unit_ = system.regions.lattice().spacing();
    }

    void carry_out() {
        const std::vector<Vec3> periods = system_.images();
        while (!words_.empty()) {
            const std::string_view keyword =
                words_.choice("a keyword", "x y z xy xz yz boundary ortho triclinic set remap units");
            if (is_one_of(keyword, "x y z")) change_length(keyword[0] - 'x');
            if (is_one_of(keyword, "xy xz yz")) change_tilt(keyword == "xy" ? 0 : keyword == "xz" ? 1 : 2);
            if (keyword == "boundary") system_.set_boundary(words_);
            if (keyword == "units") words_.choice("its units", "lattice box");
            if (keyword == "remap") remap();
            if (is_one_of(keyword, "set remap")) remapped_from_ = box();
        }
        system_.set_box(box(), words_.place());
        system_.put_atoms(positions_, periods);
    }

private:
    [[nodiscard]] LammpsBox box() const { return LammpsBox::between(lower_, upper_, tilt_); }

    void change_length(std::size_t axis) {
        const std::string_view style = words_.choice("the change of a length", "final delta scale");
        if (style == "scale") {
            const double middle = (lower_[axis] + upper_[axis]) / 2;
            const double half = words_.positive("the factor") * (upper_[axis] - middle);
            lower_[axis] = middle - half;
            upper_[axis] = middle + half;
            return;
        }
        for (Vec3* side : {&lower_, &upper_})
            (*side)[axis] = (style == "delta" ? (*side)[axis] : 0) + unit_[axis] * words_.number("a bound");
    }

    void change_tilt(std::size_t which) {
        const bool adds = words_.choice("the change of a tilt", "final delta") == "delta";
        tilt_[which] = (adds ? tilt_[which] : 0) + (which == 2 ? unit_.y : unit_.x) * words_.number("a tilt");
    }

    /// The group's atoms keep their fractional coordinates.
    void remap() {
        const Mat3 to_fractions = reciprocal(remapped_from_.vectors);
        const Mat3 vectors = box().vectors;
        for (std::size_t id = 0; id < positions_.size(); ++id) {
            if (members_[id])
                positions_[id] =
                    lower_ + combine(vectors, project(to_fractions, positions_[id] - remapped_from_.lower));
            if (system_.structure.dimensions() == 2) positions_[id].z = 0;
        }
    }

    CommandWords& words_;
    LammpsSystem& system_;
    LammpsGroups::Members members_;
    Vec3 unit_{1, 1, 1};
    LammpsBox remapped_from_ = system_.box();
    Vec3 lower_ = remapped_from_.lower;
    Vec3 upper_ = remapped_from_.upper;
    Vec3 tilt_ = remapped_from_.tilt();
    std::vector<Vec3> positions_ = system_.ids().positions;
};

/// Each copy has the terms among its own atoms, whose image flags must therefore keep molecules whole, as in LAMMPS.
void repeat_terms(std::size_t copies, std::size_t atoms, LammpsMolecules& molecules) {
    for (TermTable& table : molecules.tables) {
        std::vector<TermRow>& rows = table.rows();
        const std::size_t count = rows.size();
        rows.reserve(count * copies);
        for (std::size_t index = count; index < count * copies; ++index) {
            TermRow& row = rows.emplace_back(rows[index - count]);
            for (std::uint32_t& id : std::span(row.atoms).first(table.kind().atoms)) id += atoms;
        }
    }
}

}  // namespace

void displace_atoms(CommandWords words, LammpsSystem& system) {
    const LammpsGroups::Members members = system.groups.members(words.word("a group"), words.place());
    const std::string_view style = words.choice("its style", "move ramp random rotate");
    const Displacement displace = read_displacement(style, words, system);
    std::vector<Vec3> positions = system.ids().positions;
    std::vector<Vec3> periods = system.images();
    for (std::size_t id = 0; id < positions.size(); ++id) {
        if (!members[id]) continue;
        if (style == "rotate") positions[id] += combine(system.box().vectors, std::exchange(periods[id], {}));
        positions[id] = displace(positions[id]);
        if (system.structure.dimensions() == 2 && style == "random") positions[id].z = 0;
    }
    system.put_atoms(positions, periods);
}

void change_box(CommandWords words, LammpsSystem& system) {
    BoxChange(words, system).carry_out();
}

/// `nx ny nz`. Ids count through the copies along x first, while LAMMPS stores them along z first.
void replicate_atoms(CommandWords words, LammpsSystem& system) {
    const std::array counts{words.whole("a count", 1), words.whole("a count", 1), words.whole("a count", 1)};
    words.take("bbox");  // only a faster way to the same atoms
    words.finish();
    const Vec3 factors{static_cast<double>(counts[0]), static_cast<double>(counts[1]), static_cast<double>(counts[2])};
    const std::size_t single = system.size();
    if (single == 0) words.place().fail("there are no atoms to replicate");
    if (system.structure.dimensions() == 2 && counts[2] != 1)
        words.place().fail("in two dimensions there is one copy along z");
    require_room_for(static_cast<double>(single) * factors.x * factors.y * factors.z, words.place());
    const std::int64_t copies = counts[0] * counts[1] * counts[2];

    LammpsIds& ids = system.ids();
    const std::int64_t last_id = ids.atoms.back();
    const std::int64_t last_rank = std::ranges::max(ids.ranks);
    const std::int64_t last_molecule = ids.molecules.empty() ? 0 : std::ranges::max(ids.molecules);
    if (std::max(last_id, last_molecule) > std::numeric_limits<std::int64_t>::max() / copies)
        words.place().fail("the ids of the copies would be too large");
    const LammpsBox box = system.box();
    const std::vector<Vec3> periods = system.images();
    std::vector<std::uint32_t> sources(single * copies);
    for (std::size_t id = 0; id < sources.size(); ++id) sources[id] = id % single;
    system.rearrange(sources);
    repeat_terms(copies, single, system.molecules);

    std::vector<Vec3> positions = ids.positions;
    for (std::int64_t copy = 0; copy < copies; ++copy) {
        const std::array cell{copy % counts[0], copy / counts[0] % counts[1], copy / counts[0] / counts[1]};
        const Vec3 offset{static_cast<double>(cell[0]), static_cast<double>(cell[1]), static_cast<double>(cell[2])};
        for (std::size_t id = copy * single; id < (copy + 1) * single; ++id) {
            positions[id] += combine(box.vectors, periods[id % single] + offset);
            ids.atoms[id] += copy * last_id;
            ids.ranks[id] += ((cell[0] * counts[1] + cell[1]) * counts[2] + cell[2]) * last_rank;
            if (!ids.molecules.empty() && ids.molecules[id] > 0) ids.molecules[id] += copy * last_molecule;
        }
    }
    const Vec3 tilt = times_each(box.tilt(), {factors.y, factors.z, factors.z});
    system.set_box(LammpsBox::between(box.lower, box.lower + times_each(factors, box.upper - box.lower), tilt),
                   words.place());
    system.put_atoms(positions, std::vector<Vec3>(positions.size()));
}

}  // namespace quadrel::md
