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
    if (style == "setforce") read_set_forces(words);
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

/// `fx fy fz`. Only a force of zero along every axis has a counterpart, in frozen atoms.
void LammpsForceFixes::read_set_forces(CommandWords& words) const {
    for (int axis = 0; axis < 3; ++axis) {
        const bool is_zero = !words.take("NULL") && words.number("a force") == 0;
        if (!is_zero && axis < system_.structure.dimensions())
            words.place().refuse("fix setforce with a component other than 0",
                                 "a [[restraint]] with `axes` holds atoms along some axes");
    }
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

LammpsForceFixes::Members LammpsForceFixes::held_by(const Fixes& fixes, std::string_view fix_styles) const {
    Members held(system_.size());
    for (const auto& [id, fix] : fixes) {
        if (is_one_of(fix.style, fix_styles)) unite(held, system_.groups.members(fix.group, fix.place));
    }
    return held;
}

void LammpsForceFixes::note_run(bool takes_steps) {
    const bool differ = in_runs_ && *in_runs_ != fixes_;
    if (differ && takes_steps && has_taken_steps_)
        script_.place().refuse("a change between runs of the fixes that add forces or hold atoms", advice_on_changes);
    differ_without_steps_ = differ_without_steps_ || differ;
    if (takes_steps || !has_taken_steps_) in_runs_ = fixes_;
    has_taken_steps_ = has_taken_steps_ || takes_steps;
}

/// Whether a fix has a force on an atom where it starts.
bool LammpsForceFixes::pushes(const Fix& fix, std::size_t id) const {
    const Structure& structure = system_.structure;
    const auto height_over = [&](const auto& wall) { return dot(wall.normal, structure.positions[id]) - wall.offset; };
    return fix.gravity != Vec3{} ||
           std::ranges::any_of(fix.walls,
                               [&](const Wall& wall) { return !wall.is_hard() && height_over(wall) < wall.cutoff; }) ||
           (structure.grains && std::ranges::any_of(fix.granular_walls, [&](const GranularWall& wall) {
                return height_over(wall) < structure.diameters[id] / 2;
            }));
}

/// `holder` takes the force off an atom. That atom keeps its velocity, and still feels the fixes that come later, so it
/// stays only if it has neither, or if nothing integrates it. A grain's contacts feel its velocity even then.
void LammpsForceFixes::require_stillness(const Fix& holder, std::size_t id, const Pushers& pushers) const {
    const Structure& structure = system_.structure;
    const bool is_integrated = !structure.frozen[id];
    const bool spins = structure.grains && !structure.spins.empty() && structure.spins[id] != Vec3{};
    if ((is_integrated || structure.grains) && (spins || system_.starts_moving(id))) {
        holder.place.refuse(fmt::format("fix {} on atoms that have a {}", holder.style, spins ? "spin" : "velocity"),
                            "they would keep it; to hold them, set it to 0");
    }
    for (const auto& [fix, members] : pushers) {
        if (is_integrated && fix.rank > holder.rank && members[id] && pushes(fix, id)) {
            fix.place.refuse(
                fmt::format("fix {} after the fix {} that holds some of its atoms", fix.style, holder.style),
                "LAMMPS would move them; to hold them, put that fix last");
        }
    }
}

void LammpsForceFixes::freeze(const Fixes& fixes) {
    std::vector<bool>& frozen = system_.structure.frozen;
    frozen.resize(system_.size());
    Pushers pushers;
    std::vector<const Fix*> last_holders(system_.size());
    for (const auto& [name, fix] : fixes) {
        const Members members = system_.groups.members(fix.group, fix.place);
        if (!is_one_of(fix.style, "setforce freeze")) {
            pushers.emplace_back(fix, members);
            continue;
        }
        for (std::size_t id = 0; id < members.size(); ++id) {
            if (members[id] && (last_holders[id] == nullptr || last_holders[id]->rank < fix.rank))
                last_holders[id] = &fix;
        }
    }
    for (std::size_t id = 0; id < last_holders.size() && has_taken_steps_; ++id) {
        if (last_holders[id] != nullptr) require_stillness(*last_holders[id], id, pushers);
    }
    unite(frozen, held_by(fixes, "setforce freeze"));
    if (system_.structure.grains && !covers(held_by(fixes, "freeze"), frozen)) {
        system_.structure.grains->place.refuse("a grain that stands still without fix freeze",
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
