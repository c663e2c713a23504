#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "base/vec3.hpp"
#include "md/model/alchemy.hpp"
#include "md/model/box.hpp"
#include "md/model/external_forces.hpp"
#include "md/model/force_field.hpp"
#include "md/model/grains.hpp"
#include "md/model/implicit_solvent.hpp"
#include "md/model/labels.hpp"
#include "md/model/plugin_force.hpp"
#include "md/model/topology.hpp"
#include "md/model/units.hpp"
#include "md/model/variables.hpp"

namespace quadrel::md {

/// An atom's index shares 32 bits with the code of its periodic image.
inline constexpr std::size_t max_atoms = std::size_t{1} << 27;

/// What stays the same during a run. Atoms are in input order; an atom's index here is its id.
/// Whoever builds a System checks it: the engines take it as sound.
struct System {
    Units units = reduced_units;
    Box box;      ///< at the start; `Engine::box` follows a barostat
    Vec3 corner;  ///< where the input's box starts; only output needs it, as walls have their own places
    ForceField force_field;
    std::vector<std::uint32_t> types;
    std::vector<double> masses;   ///< zero for a virtual site, and for a frozen atom, which never moves
    std::vector<double> charges;  ///< one per atom, zero where there is none

    /// For each atom, the Axes along which it coasts: no force acts on it there, as under LAMMPS's `fix setforce 0`.
    /// Empty if none does. Such an atom has no constraint, and the system no collisions or grains.
    std::vector<std::uint8_t> coasting_axes{};

    /// For each atom, a bit for each selection that a stage's thermostat is confined to; see
    /// `Dynamics::thermostat_group`. Empty if there are none. No constraint leads out of such a selection.
    std::vector<std::uint8_t> thermostat_groups{};

    /// Of hard cores, which add: two atoms touch at the mean of theirs. An atom of diameter zero meets only walls.
    /// Empty if none has one. Each is under half of `Box::narrowest_period`, and no two overlap beyond round-off.
    std::vector<double> diameters;
    double restitution = 1;  ///< from 0 to 1
    Roughness roughness{};
    std::vector<Vec3> spins{};  ///< of rough cores, at the start; empty if none spins

    /// Only between types whose atoms all have cores. Each lies beyond those, and within half of the narrowest period.
    Wells wells{};

    bool cores_may_grow = false;  ///< whether `Engine::squeeze` may be called, which needs a system without wells

    /// With hard cores or hard walls there are no constraints, virtual sites or frozen atoms.
    Topology topology;
    Labels labels;
    ExternalForces external_forces;
    std::vector<std::shared_ptr<const PluginForce>> plugin_forces{};  ///< filled by `add_plugin`

    /// Only in open space, with no cutoff and no collisions.
    std::optional<ImplicitSolvent> implicit_solvent{};

    /// With no hard cores or walls, constraints or virtual sites. Each grain is under half of `Box::narrowest_period`.
    std::optional<Grains> grains{};

    // Neither goes with collisions. With alchemy, the charges and the force field are still those at full coupling.
    Variables variables{};
    std::optional<Alchemy> alchemy{};

    /// With 2, every z and its velocity are zero, as is the z of every wall's normal and field. A box with a cell then
    /// has its first two vectors in the plane and an open third of (0, 0, 1), so that its volume is the area.
    int dimensions = 3;

    /// Adds the force, and widens the force field's range to take in its pairs.
    void add_plugin(std::shared_ptr<const PluginForce> force);

    [[nodiscard]] std::size_t size() const { return types.size(); }
    [[nodiscard]] double radius(std::size_t id) const { return diameters.empty() ? 0 : diameters[id] / 2; }
    [[nodiscard]] double inverse_mass(std::size_t id) const { return masses[id] > 0 ? 1 / masses[id] : 0; }
    [[nodiscard]] double largest_diameter() const;
    [[nodiscard]] double collision_range() const;  ///< that, or the widest well

    /// Empty if the two types have none.
    [[nodiscard]] std::span<const WellStep> well_between(std::uint32_t a, std::uint32_t b) const;

    [[nodiscard]] double core_volume() const;  ///< of all cores together; over that of the box, it is the packing

    [[nodiscard]] Axes forced_axes(std::size_t id) const {
        return all_axes & ~(coasting_axes.empty() ? 0U : coasting_axes[id]);
    }
    [[nodiscard]] std::uint8_t thermostat_groups_of(std::size_t id) const {
        return thermostat_groups.empty() ? 0 : thermostat_groups[id];
    }

    /// Those of the hard cores or of the grains, for output.
    [[nodiscard]] const std::vector<double>& drawn_diameters() const { return grains ? grains->diameters : diameters; }

    [[nodiscard]] std::size_t frozen_count() const;

    /// Whether frozen or coasting atoms, a granular wall or a plugin force hold the centre of mass back, which they do
    /// in every direction.
    [[nodiscard]] bool is_held_by_more_than_restraints() const;

    /// False with those, with walls or fields, or with a position restraint in any stage. MomentumBalance tells more.
    [[nodiscard]] bool conserves_momentum() const;

    /// With hard cores or hard walls. Such a system cannot take Euler steps.
    [[nodiscard]] bool has_collisions() const;

    /// Whether they have friction with each other or with a wall, and so spin.
    [[nodiscard]] bool has_rough_cores() const;
    [[nodiscard]] bool has_spins() const { return grains || has_rough_cores(); }

    /// False if a collision can take energy out, or a wall put it in.
    [[nodiscard]] bool collisions_conserve_energy() const;

    /// Whether there is more to work out than pairs, walls and fields: a topology, plugin forces, implicit solvent,
    /// grains, collective variables or alchemy.
    [[nodiscard]] bool has_more_than_pairs() const;

    /// Whether any force depends on the positions: one of pairs, molecules, plugins or a Lennard-Jones wall.
    [[nodiscard]] bool has_varying_forces() const;

    /// Those, or a uniform field. Collisions do not count.
    [[nodiscard]] bool has_forces() const;
};

/// The largest share by which the cores may grow in one step. They must stay well inside the skin of their lists,
/// which goes by the spacing of the atoms and so, in a dense mixture, by their mean size.
double most_core_growth(const System& system);

/// The scaling of the box that follows a growth of the cores by `factor`.
inline Vec3 scaling_after_growth(double factor, int dimensions) {
    return {1 / factor, 1 / factor, dimensions == 2 ? 1 : 1 / factor};
}

/// The largest sigma, or else a guess from the cutoff or the units.
double atom_size(const System& system);

/// Where the atoms are and how they move at one instant. Positions need not lie inside the box.
struct State {
    std::vector<Vec3> positions;
    std::vector<Vec3> velocities;
    std::int64_t step = 0;
};

}  // namespace quadrel::md
