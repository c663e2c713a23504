#include "md/io/lammps/running/force_fixes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "md/io/lammps/commands.hpp"
#include "md/io/lammps/running/wall_fixes.hpp"

namespace quadrel::md {

bool LammpsForceFixes::add(std::string_view style, bool has_run) {
    if (!is_one_of(style, "gravity setforce freeze spring/self") && !is_wall_fix(style)) return false;
    const Place& place = script_.place();
    if (!system_.has_box) place.fail(fmt::format("fix {} must come after create_box or read_data", style));
    const std::span<const std::string_view> given = script_.arguments();
    if (fixes_.size() == max_fixes) place.fail(fmt::format("there are over {} fixes at once", max_fixes));
    Fix fix{std::string(style), std::string(given[1]), place, {given.begin() + 1, given.end()}};

    CommandWords words("fix " + fix.style, given.subspan(3), place);
    if (style == "setforce") fix.cleared_axes = read_set_forces(words);
    if (style == "freeze") fix.cleared_axes = all_axes;
    if (style == "gravity") read_gravity(words, fix);
    if (style == "spring/self") {
        if (has_run)
            place.refuse("fix spring/self after a run", "it holds the atoms where they start, so put it first");
        read_springs(words, fix);
    }
    if (style == "wall/gran") {
        fix.granular_walls = read_granular_walls(words, system_);
    } else if (is_wall_fix(style)) {
        fix.walls = read_wall_fix(style, words, system_);
    }
    words.finish();
    const auto earlier = fixes_.find(given[0]);
    fix.rank = earlier != fixes_.end() ? earlier->second.rank : ++fixes_so_far_;
    fixes_[std::string(given[0])] = std::move(fix);
    return true;
}

/// `fx fy fz`, each 0 or NULL. Returns the axes with a 0; in two dimensions, z always counts among them.
Axes LammpsForceFixes::read_set_forces(CommandWords& words) const {
    Axes cleared = system_.structure.dimensions() == 2 ? z_axis : 0;
    for (int axis = 0; axis < 3; ++axis) {
        if (words.take("NULL")) continue;
        if (words.number("a force") != 0) words.place().refuse("fix setforce with a force other than 0 or NULL");
        cleared |= x_axis << axis;
    }
    return cleared;
}

/// `magnitude`, and then `chute angle`, `spherical phi theta` or `vector x y z`. The chute slopes down along x.
void LammpsForceFixes::read_gravity(CommandWords& words, Fix& fix) {
    const LammpsUnits& units = system_.units();
    const double magnitude = units.force() / units.mass * words.number("the magnitude");
    const std::string_view style = words.choice("its style", "chute spherical vector");
    const bool is_flat = system_.structure.dimensions() == 2;
    Vec3 direction;
    if (style == "vector") {
        direction = words.vector("the direction");
        if (is_flat) direction.z = 0;
        if (norm(direction) == 0) words.place().fail("the direction of gravity must not be zero");
    } else {
        constexpr double degree = std::numbers::pi / 180;
        const double phi = style == "chute" ? 0 : degree * words.number("phi");
        const double theta = degree * (style == "chute" ? 180 - words.number("the angle") : words.number("theta"));
        direction = is_flat ? Vec3{std::sin(theta), std::cos(theta), 0}
                            : Vec3{std::sin(theta) * std::cos(phi), std::sin(theta) * std::sin(phi), std::cos(theta)};
    }
    fix.gravity = magnitude / norm(direction) * direction;
}

/// `K [axes]`, with U = K d^2 / 2 from where each atom is now.
void LammpsForceFixes::read_springs(CommandWords& words, Fix& fix) {
    const LammpsUnits& units = system_.units();
    Restraint spring{.stiffness = units.force() / units.length * words.positive("the stiffness"), .position = {}};
    if (!words.empty()) {
        spring.axes = 0;
        for (const char letter : words.choice("its axes", "xyz xy xz yz x y z"))
            spring.axes |= x_axis << (letter - 'x');
    }
    const Members members = system_.groups.members(fix.group, fix.place);
    for (std::uint32_t id = 0; id < members.size(); ++id) {
        spring.atoms = {id};
        spring.position = system_.structure.positions[id];
        if (members[id]) fix.springs.push_back(spring);
    }
}

bool LammpsForceFixes::knows_positions() const {
    return std::ranges::any_of(fixes_, [](const auto& entry) { return !entry.second.springs.empty(); });
}

std::vector<std::uint8_t> LammpsForceFixes::cleared_by(const Fixes& fixes, std::size_t first_rank) const {
    std::vector<std::uint8_t> cleared(system_.size());
    for (const auto& [name, fix] : fixes) {
        if (fix.cleared_axes == 0 || fix.rank < first_rank) continue;
        const Members members = system_.groups.members(fix.group, fix.place);
        for (std::size_t id = 0; id < members.size(); ++id) cleared[id] |= members[id] ? fix.cleared_axes : 0;
    }
    return cleared;
}

LammpsForceFixes::Members LammpsForceFixes::held_by(const Fixes& fixes) const {
    Members members;
    for (const Axes cleared : cleared_by(fixes)) members.push_back(cleared == all_axes);
    return members;
}

std::vector<std::uint8_t> LammpsForceFixes::coasting_under(const Fixes& fixes) const {
    std::vector<std::uint8_t> coasting = cleared_by(fixes);
    for (std::size_t id = 0; id < coasting.size(); ++id) {
        if (coasting[id] == all_axes && system_.first_velocity(id) == Vec3{}) coasting[id] = 0;
        if (system_.structure.dimensions() == 2) coasting[id] &= ~z_axis;
    }
    return coasting;
}

void LammpsForceFixes::note_run(bool takes_steps) {
    const bool differ = in_runs_ && *in_runs_ != fixes_;
    if (differ && takes_steps && has_taken_steps_)
        script_.place().refuse("a change between runs of the fixes that add forces or hold atoms", advice_on_changes);
    differ_without_steps_ = differ_without_steps_ || differ;
    if (takes_steps || !has_taken_steps_) in_runs_ = fixes_;
    has_taken_steps_ = has_taken_steps_ || takes_steps;
}

/// Whether a fix has a force along these axes on an atom where it starts.
bool LammpsForceFixes::pushes(const Fix& fix, std::size_t id, Axes axes) const {
    const Structure& structure = system_.structure;
    const auto reaches = [&](const auto& wall, double range) {
        return along(axes, wall.normal) != Vec3{} && dot(wall.normal, structure.positions[id]) - wall.offset < range;
    };
    return along(axes, fix.gravity) != Vec3{} ||
           std::ranges::any_of(fix.walls,
                               [&](const Wall& wall) { return !wall.is_hard() && reaches(wall, wall.cutoff); }) ||
           (structure.grains && std::ranges::any_of(fix.granular_walls, [&](const GranularWall& wall) {
                return reaches(wall, structure.diameters[id] / 2);
            }));
}

/// In LAMMPS an atom still feels the fixes that come after the one that clears its force.
void LammpsForceFixes::require_clearing_last(const Fixes& fixes) const {
    const std::vector<std::uint8_t> in_all = cleared_by(fixes);
    for (const auto& [name, pusher] : fixes) {
        if (pusher.cleared_axes != 0) continue;
        const std::vector<std::uint8_t> afterwards = cleared_by(fixes, pusher.rank);
        const Members members = system_.groups.members(pusher.group, pusher.place);
        for (std::size_t id = 0; id < members.size(); ++id) {
            const Axes exposed = in_all[id] & ~afterwards[id];
            if (exposed == 0 || !members[id] || system_.structure.frozen[id]) continue;
            const bool is_stretched = !pusher.springs.empty() && along(exposed, system_.first_velocity(id)) != Vec3{};
            if (!pushes(pusher, id, exposed) && !is_stretched) continue;
            pusher.place.refuse(fmt::format("fix {} after the fix that holds some of its atoms", pusher.style),
                                "LAMMPS would move them; to hold them, put that fix last");
        }
    }
}

/// An atom with no force keeps its velocity. That is no use for a grain, whose contacts feel the velocity even if
/// nothing integrates it. And a velocity that was drawn at random is more likely an oversight than a wish.
void LammpsForceFixes::check_velocities(const Fix& holder) const {
    const Structure& structure = system_.structure;
    if (structure.grains && holder.style == "setforce" && holder.cleared_axes != all_axes)
        holder.place.refuse("fix setforce on grains along some axes");
    const Members members = system_.groups.members(holder.group, holder.place);
    for (std::size_t id = 0; id < members.size() && has_taken_steps_; ++id) {
        if (!members[id] || (structure.frozen[id] && !structure.grains)) continue;
        const Vec3 velocity = along(holder.cleared_axes, system_.first_velocity(id));
        const bool spins = structure.grains && !structure.spins.empty() && structure.spins[id] != Vec3{};
        if (!spins && (structure.grains ? velocity == Vec3{} : is_finite(velocity))) continue;
        holder.place.refuse(fmt::format("fix {} on atoms that have a {}", holder.style,
                                        spins                 ? "spin"
                                        : is_finite(velocity) ? "velocity"
                                                              : "random velocity"),
                            "they would keep it; to hold them, set it to 0");
    }
}

/// Atoms that have no force and no velocity are frozen, which is the faster. The others coast.
void LammpsForceFixes::freeze(const Fixes& fixes) {
    Structure& structure = system_.structure;
    structure.frozen.resize(system_.size());
    if (has_taken_steps_) require_clearing_last(fixes);
    Members under_fix_freeze(system_.size());
    for (const auto& [name, fix] : fixes) {
        if (fix.cleared_axes != 0) check_velocities(fix);
        if (fix.style == "freeze") unite(under_fix_freeze, system_.groups.members(fix.group, fix.place));
    }

    const Members held = held_by(fixes);
    std::vector<std::uint8_t> coasting = coasting_under(fixes);
    for (std::size_t id = 0; id < coasting.size(); ++id) {
        if (held[id] && (!has_taken_steps_ || coasting[id] == 0)) structure.frozen[id] = true;
        if (structure.frozen[id]) coasting[id] = 0;
    }
    if (std::ranges::any_of(coasting, std::identity{})) structure.coasting_axes = std::move(coasting);
    if (structure.grains && !covers(under_fix_freeze, structure.frozen)) {
        structure.grains->place.refuse("a grain that stands still without fix freeze",
                                       "only that fix gives it an infinite mass in its contacts");
    }
}

void LammpsForceFixes::finish() {
    const Fixes& fixes = in_runs_ ? *in_runs_ : fixes_;
    Structure& structure = system_.structure;
    freeze(fixes);
    for (const auto& [name, fix] : fixes) {
        std::ranges::copy(fix.springs, std::back_inserter(structure.topology.restraints));
        if (is_one_of(fix.style, "setforce freeze spring/self")) continue;

        Members reached = system_.groups.members(fix.group, fix.place);
        unite(reached, structure.frozen);
        unite(reached, held_by(fixes));
        if (std::ranges::count(reached, false) > 0)
            fix.place.refuse(fmt::format("fix {} on only some of the atoms that move", fix.style));
        if (!fix.granular_walls.empty() && !structure.grains)
            fix.place.refuse("fix wall/gran without a granular pair style");
        structure.gravity += fix.gravity;
        for (const Wall& wall : fix.walls) structure.walls.push_back({wall, fix.place});
        for (const GranularWall& wall : fix.granular_walls) structure.grains->value.walls.push_back(wall);
        if (structure.walls.size() > max_walls) fix.place.fail(fmt::format("there are over {} walls", max_walls));
    }
    if (std::ranges::count(structure.frozen, true) == 0) structure.frozen.clear();
}

}  // namespace quadrel::md
