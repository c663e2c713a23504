#include "md/input/checks/stage_check.hpp"

#include "md/input/checks/core_check.hpp"
#include "md/physics/integrate/integrator.kernel.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace quadrel::md {
namespace {

struct StepLimits : TimeSteps {
    void respect(double time, double usual_share, double doubtful_share) {
        if (doubtful_share * time < doubtful) *this = {{usual_share * time, doubtful_share * time}};
    }

    /// A pair's mass is twice its reduced mass.
    void respect_lennard_jones(double sigma, double epsilon, double inverse_mass) {
        respect(sigma / std::sqrt(inverse_mass * epsilon), 0.005, 0.015);
    }
};

/// Each atom's mass with those of the atoms that its constraints drag along, or zero if it does not move. So a carbon
/// that has given mass to its hydrogens is as slow as before.
std::vector<double> dragged_masses(const System& system) {
    std::vector<double> masses = system.masses;
    for (const auto& [atoms, length] : system.topology.constraints) {
        for (const auto& [own, other] : {atoms, AtomIds<2>{atoms[1], atoms[0]}}) {
            if (system.masses[own] > 0) masses[own] += system.masses[other];
        }
    }
    return masses;
}

/// Molecules of beads that are all far heavier than a carbon. Such models, as Martini, are fitted at steps of 20 to 40
/// fs, which is more than a simple liquid of the same beads would be given.
bool is_coarse_grained(const System& system) {
    constexpr double lightest_bead = 24;
    return system.units == md_units && !system.topology.bonds.empty() &&
           std::ranges::all_of(system.masses, [](double mass) { return mass == 0 || mass >= lightest_bead; });
}

void respect_pairs_and_walls(const System& system, const std::vector<double>& masses, StepLimits& limits) {
    const ForceField& field = system.force_field;
    std::vector<double> inverse_masses(field.type_count());  // of the lightest atom of each type
    for (std::size_t id = 0; id < system.size(); ++id) {
        double& most = inverse_masses[system.types[id]];
        if (masses[id] > 0) most = std::max(most, 1 / masses[id]);
    }
    for (std::size_t a = 0; a < field.type_count(); ++a) {
        for (std::size_t b = a; b < field.type_count(); ++b) {
            const LennardJones& pair = field.pair(a, b);
            if (pair.acts())
                limits.respect_lennard_jones(pair.sigma, pair.epsilon, (inverse_masses[a] + inverse_masses[b]) / 2);
        }
    }
    for (const Wall& wall : system.external_forces.walls) {
        if (!wall.is_hard() && wall.shape != WallShape::harmonic)
            limits.respect_lennard_jones(wall.sigma, wall.epsilon, std::ranges::max(inverse_masses));
    }
}

/// A collision of two grains lasts half a period of its spring, and is usually given 50 steps. Hertz's spring is taken
/// at an overlap of a thousandth of the diameter.
void respect_grains(const System& system, StepLimits& limits) {
    const ContactLaw& law = system.grains->law;
    for (std::size_t id = 0; id < system.size(); ++id) {
        const double spring =
            law.stiffness * (law.is_hertzian ? 1.5 * std::sqrt(1e-3 / 4) * system.grains->diameters[id] : 1);
        limits.respect(std::numbers::pi / std::sqrt(2 * system.inverse_mass(id) * spring), 0.02, 0.1);
    }
}

void respect_molecules(const System& system, const std::vector<double>& masses, StepLimits& limits) {
    for (const HarmonicBond& bond : system.topology.bonds) {
        double inverse_mass = 0;
        for (const std::uint32_t id : bond.atoms) inverse_mass += masses[id] > 0 ? 1 / masses[id] : 0;
        const double period = 2 * std::numbers::pi / std::sqrt(std::abs(bond.curvature()) * inverse_mass);
        limits.respect(period, 0.1, 0.2);
    }
    if (system.units != md_units || is_coarse_grained(system)) return;

    // A constrained hydrogen still swings: 2 fs is usual at its own mass, and 4 fs needs a mass of 1.5 or more. One
    // that two constraints hold, as in a rigid water, turns only with its molecule, and takes 4 fs as it is.
    std::vector<int> holds(system.size());
    for (const Constraint& constraint : system.topology.constraints) {
        for (const std::uint32_t id : constraint.atoms) ++holds[id];
    }
    for (std::size_t id = 0; id < system.size(); ++id) {
        if (holds[id] > 0)
            limits.respect(1 / std::sqrt(system.inverse_mass(id)), 0.002, holds[id] == 1 ? 0.0035 : 0.005);
    }
}

/// A Langevin step forgets an atom's velocity only once, however high the friction. With x = friction dt / 2, a free
/// atom then diffuses x / tanh(x) times as fast as it should. Averages at equilibrium are not affected.
void note_high_friction(const Setting& table, const Dynamics& dynamics, std::vector<std::string>& notes) {
    constexpr double most_friction_in_step = 0.8;  // which is 5% too fast
    const double product = dynamics.thermostat ? dynamics.thermostat->friction * dynamics.dt : 0;
    if (dynamics.integrator == Integrator::brownian || product <= most_friction_in_step) return;
    notes.push_back(table.at("dt").place().say(fmt::format(
        "the time step {} looks too long for the friction {}: atoms diffuse up to {:.3g} times too fast; keep friction "
        "x dt under {}",
        dynamics.dt, dynamics.thermostat->friction, product / 2 / std::tanh(product / 2), most_friction_in_step)));
}

void check_integrator(const Setting& table, Integrator integrator, const System& system) {
    if (integrator == Integrator::verlet) return;
    const Setting& name = table.at("integrator");
    if (system.has_collisions())
        name.fail(fmt::format(R"(must be "verlet" with hard cores or hard walls; {} takes no collisions)",
                              quote(name.text())));
    if (system.grains) name.fail(R"(must be "verlet" with grains)");
    if (integrator == Integrator::euler && !system.topology.constraints.empty())
        name.fail(R"(must be "verlet" with constraints)");
}

void check_thermostat(const Setting& table, const Stage& stage, const System& system) {
    const Place& place = table.at("thermostat").place();
    const std::uint32_t group = stage.dynamics.thermostat_group;
    const auto is_inside = [&](std::size_t id) {
        return kernels::is_in_thermostat(group, system.thermostat_groups_of(id));
    };
    bool has_moving_atom = false;
    for (std::size_t id = 0; id < system.size(); ++id) {
        if (system.masses[id] == 0 || !is_inside(id)) continue;
        has_moving_atom = true;
        if (stage.dynamics.thermostat && system.forced_axes(id) != all_axes)
            place.refuse("a Langevin thermostat on atoms under fix setforce", "leave them out with `atoms`");
    }
    if (!has_moving_atom) place.fail("all the atoms of the thermostat are frozen");

    const bool has_some_axes = stage.rescaling && stage.rescaling->axes != all_axes;
    if (group == 0 && !has_some_axes) return;
    const std::string what = group != 0 ? "a thermostat on some of the atoms" : "a thermostat along some axes";
    if (system.has_collisions()) place.refuse(what + " with hard cores or hard walls");
    if (stage.dynamics.integrator == Integrator::brownian) place.refuse(what + " in Brownian dynamics");
    if (stage.rescaling && stage.remove_drift_every > 0)
        place.refuse(what + " that rescales beside drift removal", "set remove_drift_every = 0");
    if (has_some_axes && system.dimensions == 2 && stage.rescaling->axes == z_axis)
        place.fail("in two dimensions nothing moves along z");
    for (const auto& [atoms, length] : system.topology.constraints) {
        if (has_some_axes && (is_inside(atoms[0]) || is_inside(atoms[1])))
            place.refuse("a thermostat along some axes on atoms with constraints");
        if (is_inside(atoms[0]) == is_inside(atoms[1])) continue;
        place.fail(fmt::format("a constraint joins {} and {}, so the thermostat must have both or neither",
                               system.labels.describe(atoms[0]), system.labels.describe(atoms[1])));
    }
}

/// A surface tension trades the area of the xy plane against the height, or against a fixed height.
void check_surface_tension(const Place& place, const Barostat& barostat) {
    if (barostat.surface_tension == 0) return;
    if (barostat.coupling == Coupling::isotropic && barostat.axes == all_axes)
        place.fail(
            R"(a surface tension needs kind = "semi-isotropic", so that the area can change apart from the height)");
    if (barostat.axes == z_axis) place.fail(R"(a surface tension does nothing while axes = "z" keeps the area fixed)");
}

void check_stage(const Setting& table, const Stage& stage, const System& system) {
    if (std::ranges::max(system.masses) == 0) table.fail("has nothing to move: every atom is frozen");
    if (stage.minimize && system.has_collisions()) {
        table.at("minimize").place().refuse("minimising with hard cores or hard walls");
    }
    if (stage.minimize && system.grains)
        table.at("minimize").place().refuse("minimising with grains", "let their damping settle them");
    if (stage.remove_drift_every > 0 && !system.coasting_axes.empty())
        table.place().refuse("drift removal with atoms under fix setforce",
                             "it would change the velocity that they keep");
    check_integrator(table, stage.dynamics.integrator, system);
    if (stage.rescaling || stage.dynamics.thermostat) check_thermostat(table, stage, system);
    if (stage.barostat) {
        const Setting* own = table.find("barostat");
        const Place& place = (own != nullptr ? *own : table).place();
        if (stage.has_core_barostat()) return check_core_barostat(place, *stage.barostat, system);
        check_box_can_change(place, "a barostat", system);
        check_surface_tension(place, *stage.barostat);
        for (const auto& force : system.plugin_forces) {
            if (!force->suits_barostat())
                place.fail(fmt::format("a barostat needs the virial of the {} force", force->name()));
        }
    }
}

}  // namespace

void check_box_can_change(const Place& place, const std::string& means, const System& system) {
    if (system.dimensions == 2) place.refuse(means + " in two dimensions");
    if (!system.box.fully_periodic()) place.fail(means + " needs a box that is periodic along all three axes");
    if (system.has_collisions()) place.refuse(means + " with hard cores");
    if (system.grains) place.refuse(means + " with grains");
    if (system.external_forces.act()) place.refuse(means + " with a field");
    if (system.frozen_count() > 0) place.refuse(means + " with frozen atoms", "hold them with a [[restraint]]");
    if (!system.coasting_axes.empty()) place.refuse(means + " with atoms under fix setforce");
}

void check_stages(const Setting& run_file, RunSpec& spec, Problems& problems) {
    StepLimits limits;
    const std::vector<double> masses = dragged_masses(spec.system);
    respect_pairs_and_walls(spec.system, masses, limits);
    if (is_coarse_grained(spec.system)) limits = {{2.4 * limits.usual, 1.7 * limits.doubtful}};
    respect_molecules(spec.system, masses, limits);
    if (spec.system.grains) respect_grains(spec.system, limits);
    spec.time_steps = {limits.usual, limits.doubtful};

    const std::span<const Setting> tables = run_file.tables("stage");
    bool has_first_box = true;
    for (std::size_t i = 0; i < tables.size(); ++i) {
        const Stage& stage = spec.stages[i];
        problems.look_for([&] { check_stage(tables[i], stage, spec.system); });
        if (stage.compression)
            problems.look_for([&] { check_compression(tables[i].at("compress"), stage, spec.system, has_first_box); });
        has_first_box = has_first_box && !stage.compression && !stage.barostat;
        note_high_friction(tables[i], spec.stages[i].dynamics, spec.notes);
        const Dynamics& dynamics = spec.stages[i].dynamics;
        if (dynamics.inertial_dt() <= limits.doubtful) continue;
        const bool is_brownian = dynamics.integrator == Integrator::brownian;
        const double usual =
            is_brownian ? dynamics.thermostat->friction * limits.usual * limits.usual / 2 : limits.usual;
        spec.notes.push_back(tables[i].at("dt").place().say(fmt::format(
            "the time step {} looks too long: about {:.2g} is usual for these masses and forces", dynamics.dt, usual)));
    }
}

}  // namespace quadrel::md
