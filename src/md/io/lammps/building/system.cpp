#include "md/io/lammps/building/system.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace quadrel::md {

void LammpsSystem::state_units(std::string_view name, const Place& place) {
    const LammpsUnits named = find_lammps_units(name, run_units_for(name), place);
    if (units_ && named.name != units_->name) place.fail("units must come before pair_style");
    stated_units_ = {std::string(named.name), place};
}

const LammpsUnits& LammpsSystem::units() {
    if (!units_) units_ = find_lammps_units(stated_units_.value, run_units, stated_units_.place);
    return *units_;
}

LammpsUnits LammpsSystem::units_as_stated() const {
    const bool is_as_written = run_units == reduced_units;
    return find_lammps_units(stated_units_.value, run_units_for(stated_units_.value, is_as_written),
                             stated_units_.place);
}

void LammpsSystem::set_boundary(CommandWords& words) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const std::string kind = lower_case(words.word("three boundaries"));
        if (!is_one_of(kind, "p pp f s m ff fs fm sf ss sm mf ms mm"))
            words.place().fail("a boundary must be p, or one or two of f, s and m, not " + quote(kind));
        boundary[axis] = {kind.front(), kind.back()};
    }
}

void LammpsSystem::set_box(const LammpsBox& new_box, const Place& place) {
    const Vec3 edges = new_box.upper - new_box.lower;
    if (std::min({edges.x, edges.y, edges.z}) <= 0 || !spans_volume(new_box.vectors))
        place.fail("the box must have a volume, with each upper bound above the lower one");
    ids().box = new_box;
    structure.corner = units().length * new_box.lower;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        structure.box.vectors[axis] = units().length * new_box.vectors[axis];
        structure.box.periodic[axis] = boundary[axis] == "pp";
    }
    has_box = true;
}

Vec3 LammpsSystem::read_length_unit(CommandWords& words) const {
    bool is_in_cells = true;
    while (words.take("units")) is_in_cells = words.choice("its units", "lattice box") == "lattice";
    words.finish();
    return is_in_cells ? regions.lattice().spacing() : Vec3{1, 1, 1};
}

std::vector<Vec3> LammpsSystem::images() {
    const Mat3 to_fractions = reciprocal(box().vectors);
    std::vector<Vec3> periods;
    periods.reserve(size());
    for (std::size_t id = 0; id < size(); ++id) {
        const Vec3 s = project(to_fractions, structure.positions[id] / units().length - ids().positions[id]);
        periods.push_back({std::rint(s.x), std::rint(s.y), std::rint(s.z)});
    }
    return periods;
}

void LammpsSystem::put_atoms(std::span<const Vec3> positions, std::span<const Vec3> periods) {
    const Images wrapping(Box{box().vectors, structure.box.periodic});
    for (std::size_t id = 0; id < size(); ++id) {
        Vec3 laps = periods[id];
        for (std::size_t axis = 0; axis < 3; ++axis) laps[axis] *= structure.box.periodic[axis] ? 1 : 0;
        structure.positions[id] = units().length * (positions[id] + combine(box().vectors, laps));
        ids().positions[id] =
            positions[id] - combine(box().vectors, box().laps_of(positions[id], wrapping.to_fractions()));
    }
}

void LammpsSystem::rearrange(std::span<const std::uint32_t> sources) {
    const auto follow = [&](auto&... lists) { (rearrange_values(lists, sources), ...); };
    follow(structure.types, structure.positions, structure.charges, ids().atoms, ids().positions, ids().ranks);
    if (atom_style == AtomStyle::molecular || atom_style == AtomStyle::full) follow(ids().molecules);
    if (!structure.velocities.empty()) follow(structure.velocities);
    if (!structure.spins.empty()) follow(structure.spins);
    if (has_spheres()) {
        rearrange_values(structure.diameters, sources, units().length);
        rearrange_values(structure.masses, sources, units().mass * mass_of_sphere(1, 1));
    }
    for (VelocityCommand& command : structure.velocity_commands) {
        if (!command.group.empty()) follow(command.group);
        if (!command.ramp.empty()) follow(command.ramp);
    }
    groups.rearrange(sources);
}

void LammpsSystem::set_mass(std::uint32_t type, double mass, const Place& place) {
    std::optional<double>& own = structure.species[type].mass;
    if (own && *own != units().mass * mass) outdate_velocities(place);
    own = units().mass * mass;
}

void LammpsSystem::add_velocity_command(VelocityCommand command) {
    constexpr std::size_t most = 1000;  // each keeps a flag for every atom
    if (structure.velocity_commands.size() == most)
        command.place.fail(fmt::format("there are over {} velocity commands before the first run", most));
    structure.velocity_commands.push_back(std::move(command));
}

Vec3 LammpsSystem::first_velocity(std::size_t id) const {
    Vec3 velocity = structure.velocities.empty() ? Vec3{} : structure.velocities[id];
    for (const VelocityCommand& command : structure.velocity_commands) {
        if (!command.group.empty() && !command.group[id]) continue;
        const bool draws = command.kind == VelocityCommand::Kind::draw;
        if (!command.fault.empty() || (draws && command.temperature > 0)) velocity = {NAN, NAN, NAN};
        if (draws && command.temperature == 0 && !command.adds && command.fault.empty()) velocity = {};
        for (std::size_t axis = 0; axis < 3 && command.fault.empty(); ++axis) {
            if (command.components[axis])
                velocity[axis] = (command.adds ? velocity[axis] : 0) + command.share_of(id) * *command.components[axis];
        }
    }
    if (structure.dimensions() == 2) velocity.z = 0;
    return velocity;
}

void LammpsSystem::outdate_velocities(const Place& place) {
    for (VelocityCommand& command : structure.velocity_commands) {
        if (command.kind == VelocityCommand::Kind::set || !command.fault.empty()) continue;
        command.fault = place.say("a change of mass after a velocity command is not supported; put it first");
    }
}

std::optional<double> LammpsSystem::keyword(std::string_view word, std::string_view argument, bool box_is_known) const {
    if (is_one_of(word, "xlat ylat zlat")) return regions.lattice().spacing()[word[0] - 'x'];
    if (!has_box) return std::nullopt;
    if (word == "atoms") return size();
    if (word == "count") {
        const std::optional<LammpsGroups::Members> members = groups.find(argument);
        return members ? std::optional<double>(std::ranges::count(*members, true)) : std::nullopt;
    }
    if (!box_is_known || molecules.ids.positions.size() != size()) return std::nullopt;
    const Vec3 edges = box().upper - box().lower;
    if (word == "vol") return edges.x * edges.y * (structure.dimensions() == 2 ? 1 : edges.z);
    if (is_one_of(word, "lx ly lz")) return edges[word[1] - 'x'];
    if (is_one_of(word, "xlo ylo zlo")) return box().lower[word[0] - 'x'];
    if (is_one_of(word, "xhi yhi zhi")) return box().upper[word[0] - 'x'];
    if (is_one_of(word, "xy xz yz")) return box().tilt()[word == "xy" ? 0 : word == "xz" ? 1 : 2];
    return std::nullopt;
}

}  // namespace quadrel::md
