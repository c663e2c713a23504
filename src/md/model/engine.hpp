#pragma once

#include <cstdint>
#include <future>
#include <memory>
#include <vector>

#include "base/vec3.hpp"
#include "md/model/analysis.hpp"
#include "md/model/dynamics.hpp"
#include "md/model/snapshot.hpp"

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

/// Sums over the whole system at one step. The tail correction is not in them.
struct Measurement {
    double lennard_jones = 0;
    double coulomb = 0;
    double kinetic = 0;
    Mat3 virial{};      ///< the sum over interactions of r (x) f, restraints among them
    double walls = 0;   ///< the energy of Lennard-Jones walls
    double fields = 0;  ///< the energy in uniform fields, from the unwrapped positions

    // Totals since the engine was made, between atoms; walls are not counted.
    std::int64_t collisions = 0;
    Mat3 impulse_virial{};  ///< the sum of r (x) impulse. Its rate of growth adds to `virial` in the pressure.

    BondedEnergies bonded{};

    // The pressure takes a cluster of constraints as one particle at its centre of mass R, which moves at V. So it adds
    // `constraint_group_virial` to the virial, and takes `constraint_group_motion` from the sum of m v (x) v. Both are
    // symmetric.
    Mat3 constraint_group_virial{};  ///< the sum over the atoms of clusters of (R - r) (x) f
    Mat3 constraint_group_motion{};  ///< that of m (v - V) (x) (v - V)

    double force_squares = 0;  ///< the sum of f^2 / m, of what the constraints leave of the forces
    Mat3 centre_forces{};      ///< that of F (x) F / M over clusters and lone atoms. Holds only with a topology.

    /// The mean of the kinetic energies half a step before and after. Under a Langevin thermostat it is this that has
    /// the bath's temperature: `kinetic` is short by (omega dt / 2)^2 for a vibration of frequency omega.
    [[nodiscard]] double midstep_kinetic(double dt) const { return kinetic + dt * dt / 8 * force_squares; }

    [[nodiscard]] double potential() const { return lennard_jones + coulomb + bonded.total() + walls + fields; }
};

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

    /// Needed before the first step. Applies from the current step on.
    virtual void set_dynamics(const Dynamics& dynamics) = 0;

    /// Returns when the steps are done.
    virtual void advance(std::int64_t steps) = 0;

    /// Subtracts the velocity of the centre of mass from every atom.
    virtual void remove_com_motion() = 0;

    /// Of the centre of mass.
    virtual Vec3 centre_velocity() = 0;

    /// Turns the velocity v of every atom that has a mass into factor v + shift.
    virtual void scale_velocities(double factor, Vec3 shift) = 0;

    /// Stretches the box and the centres of the restraints' bodies, of clusters and of lone atoms from the origin,
    /// by a factor along each of x, y and z. Velocities stay. The box must remain twice as wide as the cutoff, and
    /// there must be no collisions, walls, fields or frozen atoms. Costs about a step and a rebuild of the lists.
    virtual void scale_box(Vec3 factors) = 0;

    /// Replaces positions and velocities, and places the virtual sites. `state.step` must be the present step. Costs a
    /// copy and a rebuild. It also clears the RunError of a force that was not finite, so a minimiser may try any
    /// point.
    virtual void set_state(const State& state) = 0;

    /// Costs a copy of the state and about a step.
    virtual Snapshot snapshot() = 0;

    /// A snapshot that only this engine can restore, and only if it is one of the last two. On several ranks its parts
    /// stay where they are.
    virtual Snapshot local_snapshot() { return snapshot(); }

    /// Goes back or on to a snapshot of this system, and clears any RunError. `dynamics` are those of the step before
    /// it, and stay in force. The engine that took the snapshot, or one like it, goes on with the same bits.
    virtual void restore(const Snapshot& snapshot, const Dynamics& dynamics) = 0;

    [[nodiscard]] virtual const Box& box() const = 0;
    [[nodiscard]] virtual std::int64_t step() const = 0;

    /// Costs about one step.
    virtual Measurement measure() = 0;

    virtual std::vector<Vec3> forces() = 0;

    /// Positions are unwrapped: they run on from the initial ones with no jump at a periodic face.
    virtual State state() = 0;

    /// The unwrapped positions as they are now. The copy to the host happens in the future's `get`, which another
    /// thread may call while the engine goes on. Each pending future holds a frame of device memory, and must not
    /// outlive the engine.
    virtual std::future<std::vector<Vec3>> capture_positions() = 0;

    /// Statistics of this engine's state, worked out where the state is. `system` is the engine's own. The result must
    /// outlive neither.
    virtual std::unique_ptr<Analysis> analyse(const System& system) = 0;
};

}  // namespace quadrel::md
