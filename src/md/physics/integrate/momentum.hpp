#pragma once

#include <map>
#include <vector>

#include "md/model/dynamics.hpp"
#include "md/model/system.hpp"
#include "md/physics/integrate/directions.hpp"

namespace quadrel::md {

/// Which components of the total momentum a system conserves. Forces between atoms never change it; walls, fields,
/// position restraints and frozen atoms do. The answers go by the stage, since a stage may release restraints.
class MomentumBalance {
public:
    explicit MomentumBalance(const System& system);

    [[nodiscard]] double total_mass() const { return total_mass_; }

    /// The axes along which position restraints, frozen atoms, a plugin force or a partial thermostat hold the centre
    /// of mass back.
    [[nodiscard]] Axes held_axes(const Dynamics& dynamics) const;

    /// The directions in which nothing holds the centre of mass back, so that centre-of-mass motion along them is not
    /// heat. They are parallel to every wall, since walls are smooth.
    [[nodiscard]] Directions free_directions(const Dynamics& dynamics) const;

    /// Those of the free directions in which no field drives the centre of mass either.
    [[nodiscard]] Directions conserved_directions(const Dynamics& dynamics) const;

    /// The centre of mass counts among them unless the forces conserve all of the momentum, and `steps_conserve_it`
    /// too, as those under a Langevin thermostat do not.
    [[nodiscard]] double degrees_of_freedom(const Dynamics& dynamics, bool steps_conserve_it) const;

    /// Those that the rescaling of these dynamics acts on.
    [[nodiscard]] double rescaled_freedoms(const Dynamics& dynamics) const;

private:
    [[nodiscard]] std::vector<Vec3> held_directions(const Dynamics& dynamics) const;

    double total_mass_;
    ExternalForces external_forces_;
    Vec3 net_force_of_fields_;
    Axes always_held_;
    std::vector<RestraintSet> sets_;
    std::vector<Axes> held_by_set_;
    double all_freedoms_;
    double freedoms_at_fixed_momentum_;

    /// Along each axis, by the thermostat groups that their atoms are in. Constraints are taken off those along x.
    std::map<std::uint32_t, Vec3> freedoms_by_groups_;
};

}  // namespace quadrel::md
