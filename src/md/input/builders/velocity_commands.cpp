#include "md/input/builders/velocity_commands.hpp"

#include <algorithm>
#include <cmath>

#include "md/io/common/structure.hpp"
#include "md/physics/integrate/thermodynamics.hpp"
#include "quadrel/error.hpp"

namespace quadrel::md {
namespace {

/// The atoms of a command's group that can move.
class VelocityGroup {
public:
    VelocityGroup(const std::vector<bool>& members, const System& system) : system_(system), masses_(system.masses) {
        for (std::size_t id = 0; id < masses_.size(); ++id) {
            if (!members[id % members.size()]) masses_[id] = 0;
            if (masses_[id] > 0) ids_.push_back(id);
        }
    }

    [[nodiscard]] const std::vector<std::size_t>& ids() const { return ids_; }

    void zero_momentum(std::vector<Vec3>& velocities) const { remove_com_motion(masses_, velocities); }

    /// Takes out the rigid rotation omega = I^-1 L about the centre of mass. Atoms on one line are left as they are.
    void zero_angular_momentum(const std::vector<Vec3>& positions, std::vector<Vec3>& velocities) const {
        Vec3 centre;
        double mass = 0;
        for (const std::size_t id : ids_) {
            centre += masses_[id] * positions[id];
            mass += masses_[id];
        }
        centre = centre / mass;

        Vec3 angular_momentum;
        Mat3 inertia{};
        for (const std::size_t id : ids_) {
            const Vec3 arm = positions[id] - centre;
            angular_momentum += masses_[id] * cross(arm, velocities[id]);
            for (std::size_t axis = 0; axis < 3; ++axis) {
                inertia[axis] -= masses_[id] * arm[axis] * arm;
                inertia[axis][axis] += masses_[id] * dot(arm, arm);
            }
        }
        if (!spans_volume(inertia)) return;
        const Vec3 omega = project(reciprocal(inertia), angular_momentum);
        for (const std::size_t id : ids_) velocities[id] -= cross(omega, positions[id] - centre);
    }

    /// As in LAMMPS, the motion of the group's centre of mass counts for no degree of freedom. False if it is at rest.
    bool scale_to(double temperature, std::vector<Vec3>& velocities) const {
        const auto held = std::ranges::count_if(system_.topology.constraints, [&](const Constraint& constraint) {
            return masses_[constraint.atoms[0]] > 0 && masses_[constraint.atoms[1]] > 0;
        });
        const auto freedoms = static_cast<double>(system_.dimensions * (std::ssize(ids_) - 1) - held);
        const double wanted = 0.5 * std::max(freedoms, 0.0) * system_.units.boltzmann * temperature;
        const double present = kinetic_energy(masses_, velocities);
        if (present == 0) return wanted == 0;
        for (const std::size_t id : ids_) velocities[id] = std::sqrt(wanted / present) * velocities[id];
        return true;
    }

private:
    const System& system_;
    std::vector<double> masses_;  ///< zero outside the group
    std::vector<std::size_t> ids_;
};

void follow_velocity_command(const VelocityCommand& command, std::uint64_t seed, const System& system, State& state) {
    using enum VelocityCommand::Kind;
    if (!command.fault.empty()) {
        throw InputError(command.fault + "; or set `temperature` in [system], which draws other velocities");
    }
    const VelocityGroup group(command.group, system);
    if (group.ids().empty()) return;

    std::vector<Vec3> made =
        command.kind == draw ? draw_velocities(system, state.positions, 1, seed) : state.velocities;
    if (command.kind == set) {
        for (std::size_t axis = 0; axis < 3; ++axis) {
            if (!command.components[axis] && !command.adds) continue;
            for (const std::size_t id : group.ids())
                made[id][axis] = command.share_of(id) * command.components[axis].value_or(0);
        }
    }
    if (command.zeroes_momentum) group.zero_momentum(made);
    if (command.zeroes_angular_momentum) group.zero_angular_momentum(state.positions, made);
    if ((command.kind == draw || command.kind == scale) && !group.scale_to(command.temperature, made)) {
        command.place.fail("these atoms are at rest, so their velocities cannot be scaled to a temperature");
    }
    for (const std::size_t id : group.ids())
        state.velocities[id] = command.adds ? state.velocities[id] + made[id] : made[id];
}

}  // namespace

void follow_velocity_commands(std::span<const VelocityCommand> commands, bool overrides, RunSpec& spec) {
    // The run's seed, the command's and its place in the list all go into the key, each spread over all the bits.
    constexpr std::uint64_t golden_ratio = 0x9E3779B97F4A7C15;
    std::uint64_t key = spec.seed;
    for (const VelocityCommand& command : commands) {
        key = (key + 1) * golden_ratio + command.seed;
        const bool moves = std::ranges::any_of(command.components, [](auto part) { return part.value_or(0) != 0; });
        if (!overrides) {
            follow_velocity_command(command, key, spec.system, spec.state);
        } else if (command.kind == VelocityCommand::Kind::set && (moves || !command.fault.empty())) {
            spec.notes.push_back(command.place.say("the run file's `temperature` replaces these velocities"));
        }
    }
}

}  // namespace quadrel::md
