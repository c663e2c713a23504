// The interface between a run and whatever moves its atoms. The device engine, the engine of several ranks (both in
// md/engine/driver) and the fp64 reference (md/reference) implement it, so host code such as the stages and the
// minimiser works alike on all of them.
#pragma once

#include <cstdint>
#include <functional>
#include <future>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/vec3.hpp"
#include "md/model/analysis.hpp"
#include "md/model/dynamics.hpp"
#include "md/model/held_snapshot.hpp"
#include "md/model/minimizer_space.hpp"

namespace quadrel::md {

enum class Precision {
    mixed,  ///< pair arithmetic in fp32; state and integration in fp64
    fp64,   ///< everything in fp64: "double" to the user
};

/// The energies of a topology's terms.
struct BondedEnergies {
    double bond = 0;
    double angle = 0;
    double torsion = 0;
    double improper = 0;
    double cmap = 0;
    double lj14 = 0;  ///< of scaled and weighted pairs
    double coulomb14 = 0;
    double restraint = 0;

    [[nodiscard]] double total() const {
        return bond + angle + torsion + improper + cmap + lj14 + coulomb14 + restraint;
    }
};

/// Energies and virials, summed over the whole system at one step, without the tail correction. In the formulas, (x) is
/// the outer product.
struct Measurement {
    double lennard_jones = 0;
    double coulomb = 0;
    double kinetic = 0;
    Mat3 virial{};      ///< the sum of r (x) f over all interactions, restraints included
    double walls = 0;   ///< the energy of Lennard-Jones walls
    double fields = 0;  ///< the energy in uniform fields, from the unwrapped positions

    // Totals over the collisions between atoms since the engine was made. Collisions with walls are not counted.
    std::int64_t collisions = 0;
    Mat3 impulse_virial{};  ///< the sum of r (x) impulse. Its rate of growth adds to `virial` in the pressure.

    BondedEnergies bonded{};

    // The pressure takes a constraint group as one particle at its centre of mass R, which moves at V. So it adds
    // `constraint_group_virial` to the virial, and subtracts `constraint_group_motion` from the sum of m v (x) v. Both
    // tensors are symmetric, and are sums over the atoms of all constraint groups.
    Mat3 constraint_group_virial{};  ///< the sum of (R - r) (x) f
    Mat3 constraint_group_motion{};  ///< the sum of m (v - V) (x) (v - V)

    double force_squares = 0;  ///< the sum of f^2 / m, where f is what the constraints leave of an atom's force
    /// The sum of F (x) F / M over constraint groups and lone atoms, each of mass M and under a total force F. With it
    /// the pressure uses the velocities at the half steps, as `midstep_kinetic` does.
    Mat3 centre_forces{};

    double rotational = 0;  ///< the kinetic energy of the spins of grains or rough spheres, which is not in `kinetic`

    /// The energies of force terms that have no member here, by the names that the user sees.
    std::map<std::string, double> other_energies{};

    /// The member that holds the energy of this name, such as "bond", or else its entry in `other_energies`.
    double& energy_named(const std::string& name);

    /// The mean of the kinetic energies half a step before and after, as leapfrog reports it. Under a Langevin
    /// thermostat this mean has the bath's temperature, while `kinetic` is short by a fraction (omega dt / 2)^2 for a
    /// vibration of frequency omega.
    [[nodiscard]] double midstep_kinetic(double dt) const { return kinetic + dt * dt / 8 * force_squares; }

    [[nodiscard]] double potential() const;

    /// The sum of the sizes of the potential energy's main terms, which sets the scale of its round-off.
    [[nodiscard]] double potential_size() const;
};

/// A measurement, with the step and the box that it was made at.
struct MeasuredStep {
    std::int64_t step = 0;
    Box box;
    Measurement sums;
};

/// Asks for a reading at each multiple of `every` steps.
struct Sampling {
    std::int64_t every = 1;
    std::function<void(const MeasuredStep&)> take;
};

/// What a force reports of one step beside its energy, such as the values of collective variables.
struct Observation {
    std::int64_t step = 0;
    std::vector<double> values;
};

/// Positions and velocities that an engine has set aside, in its device's memory if it has one.
class HeldState {
public:
    HeldState() = default;
    HeldState(const HeldState&) = delete;
    HeldState& operator=(const HeldState&) = delete;
    virtual ~HeldState() = default;

    /// Copies them to the host. Any thread may call this.
    [[nodiscard]] virtual State read() const = 0;
};

std::shared_ptr<const HeldState> hold_on_host(State state);

/// Holds a system's state and moves it forward. Looking at the state never changes the trajectory, and neither does
/// the way that steps are split over calls of `advance`.
///
/// A new engine takes the positions as they are, and only places the virtual sites. Before the first step, the state
/// must be on the constraints: see `ConstraintSolver::prepare`. A site's force goes to its parents, in the virial too,
/// and its own is zero.
///
/// Any call may throw RunError, naming the step and an atom, if the state is no longer finite; or InputError if the
/// system does not fit the device's memory.
class Engine {
public:
    Engine() = default;
    Engine(const Engine&) = delete;
    Engine& operator=(const Engine&) = delete;
    virtual ~Engine() = default;

    /// Sets the integrator, its time step, the updaters and the stiffnesses of the restraint sets, from the current
    /// step on. Must be called before the first step.
    virtual void set_dynamics(const Dynamics& dynamics) = 0;

    /// Returns when the steps are done, and with them the updates that fall on the last. Throws BoxTooNarrow, after
    /// which the engine is sound, if the barostat would take the box under twice the cutoff.
    virtual void advance(std::int64_t steps) = 0;

    /// Like `advance`, but also measures on the way, at the steps that `sampling` names between the present one and the
    /// last, both excluded. A device engine does not stop for that, so it may be further on when it hands a reading
    /// over. The readings from before an error are handed over before it is thrown.
    virtual void advance_and_sample(std::int64_t steps, const Sampling& sampling);

    /// The velocity of the centre of mass. Under external forces it may be that of half a step earlier, except right
    /// after `set_dynamics`.
    virtual Vec3 centre_velocity() = 0;

    /// Turns the velocity v of every atom that has a mass into factor v + shift.
    virtual void scale_velocities(double factor, Vec3 shift) = 0;

    /// Scales the box about the origin by a factor along each of x, y and z, as a barostat does in NPT. Lone atoms and
    /// the centres of constraint groups move with it, and the reference positions of restraints move with the centres
    /// of their bodies. Velocities do not change. The box must remain twice as wide as the cutoff, and there must be no
    /// hard cores, walls, fields or frozen atoms. Costs about a step and a rebuild of the neighbour lists.
    virtual void scale_box(Vec3 factors) = 0;

    /// Takes one step in which all hard cores swell steadily by `factor`, or shrink if it is under 1. Then scales the
    /// box by 1 / `factor`, so that they have their own diameters again. The system must have `cores_may_grow`, and
    /// the factor be within `most_core_growth` of 1.
    virtual void squeeze(double factor) = 0;

    /// Replaces positions and velocities, and places the virtual sites. `state.step` must be the present step. Costs a
    /// copy and a rebuild of the neighbour lists. It also clears the RunError of a force that was not finite, so a
    /// minimiser may try any point.
    virtual void set_state(const State& state) = 0;

    /// Like `state`, but with no copy to the host. The result must not outlive the engine's device.
    virtual std::shared_ptr<const HeldState> hold_state() { return hold_on_host(state()); }

    /// Goes on from the state of an engine with the same atoms, at the same step and on the same device, as in replica
    /// exchange. It has the effect of `scale_box`, and then of `set_state` with the velocities scaled.
    virtual void take_state(const HeldState& held, Vec3 box_factors, double velocity_factor);

    /// Returns all that `restore` needs to go on from this step. Costs a copy of the state and about a step.
    virtual Snapshot snapshot() = 0;

    /// Like `snapshot`, but on several ranks nothing is gathered: each keeps its own share of the atoms.
    virtual HeldSnapshot hold_snapshot() { return hold_on_host(snapshot()); }

    /// Goes back or on to a snapshot of this system, and clears any RunError. `dynamics` are those of the step before
    /// the snapshot, and stay in force. The engine that took the snapshot, or one like it, goes on with the same bits.
    virtual void restore(const Snapshot& snapshot, const Dynamics& dynamics) = 0;

    /// Like `restore`, but on several ranks each gets only its own share of the atoms.
    virtual void restore_held(const HeldSnapshot& held, const Dynamics& dynamics) { restore(held.whole(), dynamics); }

    /// The updaters' part of `Snapshot::modules`, which costs next to nothing.
    [[nodiscard]] virtual ModuleStates module_states() const = 0;

    [[nodiscard]] virtual const Box& box() const = 0;
    [[nodiscard]] virtual std::int64_t step() const = 0;

    /// The energies and virials at the present step. Costs about one step.
    virtual Measurement measure() = 0;

    /// An engine keeps what it has measured until the state changes. This has it measure again, for the sake of a force
    /// of the caller's, which may have changed by itself.
    virtual void forget_measurement() {}

    virtual std::vector<Vec3> forces() = 0;

    /// The observations of one of the system's observers, which the model names. The last is of the present step.
    /// Before it come the samples that the observer has taken by itself since `after_step`, which must not be negative.
    /// Only an engine on one rank has observers.
    virtual std::vector<Observation> observe(std::string_view /*observer*/, std::int64_t /*after_step*/) { return {}; }

    /// Replaces one array of `Snapshot::modules` by one of the same size. It is for those that the host builds up.
    virtual void set_module_state(const std::string& /*name*/, const std::vector<double>& /*numbers*/) {}

    /// Positions are unwrapped: they run on from the initial ones with no jump at a periodic face.
    virtual State state() = 0;

    /// The unwrapped positions as they are now. The copy to the host happens in the future's `get`, which another
    /// thread may call while the engine goes on. Each pending future holds a frame of device memory, and must not
    /// outlive the engine.
    virtual std::future<std::vector<Vec3>> capture_positions() = 0;

    /// Like `capture_positions`, but on several ranks nothing is gathered.
    virtual HeldPositions hold_positions();

    /// Arrays for a minimiser on the device that holds the state; null if the minimiser must keep them on the host.
    /// `system` must be the one that the engine was made from. The result must not outlive the engine.
    virtual std::unique_ptr<MinimizerSpace> minimizer_space(const System& /*system*/) { return nullptr; }

    /// Statistics of this engine's state, worked out on the device that holds it. `system` must be the one that the
    /// engine was made from. The result must outlive neither the engine nor `system`.
    virtual std::unique_ptr<Analysis> analyse(const System& system) = 0;
};

}  // namespace quadrel::md
