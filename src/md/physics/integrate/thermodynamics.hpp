// Whole-system quantities on the host: the tail correction, kinetic energy, degrees of freedom, centre-of-mass motion
// and initial velocities.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "comm/communicator.hpp"
#include "md/model/system.hpp"

namespace quadrel::md {

/// The long-range dispersion correction: what the cutoff and the switch take from the Lennard-Jones energy and virial,
/// for a uniform fluid.
struct TailCorrection {
    double energy = 0;
    double virial = 0;    ///< adds to the trace: P = (2 K + trace W + virial) / 3 V
    double constant = 0;  ///< an energy that does not depend on the volume
};

/// The correction for the volume of `system.box`; its first two numbers go as one over the volume. It is zero unless
/// the force field asks for it.
TailCorrection tail_correction(const System& system);

/// The part of that between the solute of the system's alchemy and its environment, at full coupling. The tail has it
/// in proportion to the coupling of the Lennard-Jones force.
TailCorrection solute_tail(const System& system);

/// The constant energy of each charge in its own reaction field; zero unless `Coulomb::reacts_to_all`.
double reaction_self_energy(const System& system);

double kinetic_energy(std::span<const double> masses, const std::vector<Vec3>& velocities);

/// The axes along which forces can move an atom.
Axes moving_axes(const System& system, std::size_t id);

/// In d dimensions, each atom that has a mass gives d degrees of freedom, and each constraint takes one. A fixed total
/// momentum takes d more, unless that would leave none.
double degrees_of_freedom(const System& system, bool momentum_is_fixed);

/// The velocity of the centre of mass. Each rank of `communicator` passes its own atoms, and an allreduce sums over
/// them.
Vec3 centre_velocity(std::span<const double> masses, const std::vector<Vec3>& velocities,
                     comm::Communicator& communicator = comm::Communicator::alone());

/// Subtracts the velocity of the centre of mass from the atoms that have a mass.
void remove_com_motion(std::span<const double> masses, std::vector<Vec3>& velocities,
                       comm::Communicator& communicator = comm::Communicator::alone());

/// Maxwell-Boltzmann velocities with no total momentum, scaled to `temperature` exactly. They satisfy the constraints
/// at `positions`. If `communicator` has several ranks, each gets the velocities of its share of the ids, and there
/// must be no constraints.
std::vector<Vec3> draw_velocities(const System& system, const std::vector<Vec3>& positions, double temperature,
                                  std::uint64_t seed, comm::Communicator& communicator = comm::Communicator::alone());

}  // namespace quadrel::md
