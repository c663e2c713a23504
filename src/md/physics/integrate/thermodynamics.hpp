#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "comm/communicator.hpp"
#include "md/model/system.hpp"

namespace quadrel::md {

/// What the cutoff and the switch take from the Lennard-Jones terms, for a uniform fluid.
struct TailCorrection {
    double energy = 0;
    double virial = 0;  ///< adds to the trace: P = (2 K + trace W + virial) / 3 V
};

/// Zero unless the force field asks for it. For the volume of `system.box`; both numbers go as one over the volume.
TailCorrection tail_correction(const System& system);

double kinetic_energy(std::span<const double> masses, const std::vector<Vec3>& velocities);

/// d for each atom that has a mass, in d dimensions, less one for each constraint, and less d where the total momentum
/// is held fixed and anything is left.
double degrees_of_freedom(const System& system, bool momentum_is_fixed);

/// Of the centre of mass.
Vec3 centre_velocity(std::span<const double> masses, const std::vector<Vec3>& velocities,
                     comm::Communicator& communicator = comm::Communicator::alone());

/// Subtracts the velocity of the centre of mass from the atoms that have a mass.
void remove_com_motion(std::span<const double> masses, std::vector<Vec3>& velocities,
                       comm::Communicator& communicator = comm::Communicator::alone());

/// Maxwell-Boltzmann velocities with no total momentum, scaled to `temperature` exactly. They keep the constraints as
/// those lie in `positions`. In a group, each rank draws its share of the ids, and there must be no constraints.
std::vector<Vec3> draw_velocities(const System& system, const std::vector<Vec3>& positions, double temperature,
                                  std::uint64_t seed, comm::Communicator& communicator = comm::Communicator::alone());

}  // namespace quadrel::md
