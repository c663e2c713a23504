#include <cmath>
#include <limits>
#include <numbers>

#include "md/io/openmm/forces.hpp"
#include "md/io/openmm/forms.hpp"

namespace quadrel::md {
namespace {

/// Calls `add` with each item of `list` and its energy. That returns false for a form that it does not know.
template <class Add>
void for_each_term(const XmlElement& force, const Structure& structure, const char* list, const CustomClass& kind,
                   Add add) {
    const std::vector<XmlElement> terms = force.items(list);
    if (terms.empty()) return;
    CustomEnergy energy(force, structure, kind);
    for (const XmlElement& term : terms) {
        energy.set_parameters(energy.parameters_of(term));
        if (!add(term, energy)) energy.refuse();
    }
}

/// Returns false if the energy is not that of harmonic walls on a coordinate that goes up to `largest`.
template <std::size_t count>
bool add_walls(const CustomEnergy& energy, double largest, AtomIds<count> atoms, Imaging imaging,
               std::vector<InternalRestraint<count>>& restraints) {
    const std::optional<std::vector<FlatBottom>> walls = as_walls(energy, largest);
    if (!walls) return false;
    for (const auto& [stiffness, lower, upper] : *walls)
        restraints.push_back({atoms, stiffness, lower, upper, imaging});
    return true;
}

}  // namespace

void read_custom_bonds(const XmlElement& force, Structure& structure) {
    const CustomClass kind{"PerBondParameters", "r",
                           "A/r^12 - B/r^6 + Q/r, or k*(r - r0)^2 with or without a flat bottom"};
    for_each_term(force, structure, "Bonds", kind, [&](const XmlElement& bond, const CustomEnergy& energy) {
        const AtomIds<2> atoms = particles_of<2>(bond, structure);
        if (energy.is_piecewise()) {
            return add_walls(energy, std::numeric_limits<double>::infinity(), atoms, imaging_by(force),
                             structure.topology.distance_restraints);
        }
        if (const std::optional<ChargedPair> pair = as_charged_pair(energy)) {
            structure.topology.scaled_pairs.push_back({atoms, pair->core.repulsion, pair->core.attraction,
                                                       pair->coulomb / md_units.coulomb, imaging_by(force)});
            return true;
        }
        const auto well = as_harmonic(energy);
        if (well) structure.topology.bonds.push_back({atoms, well->stiffness, well->centre, imaging_by(force)});
        return well.has_value();
    });
}

void read_custom_angles(const XmlElement& force, Structure& structure) {
    const CustomClass kind{"PerAngleParameters", "theta", "k*(theta - theta0)^2, with or without a flat bottom"};
    for_each_term(force, structure, "Angles", kind, [&](const XmlElement& angle, const CustomEnergy& energy) {
        if (energy.is_piecewise()) {
            return add_walls(energy, std::numbers::pi, particles_of<3>(angle, structure), imaging_by(force),
                             structure.topology.angle_restraints);
        }
        const auto well = as_harmonic(energy);
        if (!well) return false;
        structure.topology.angles.push_back(
            {particles_of<3>(angle, structure), well->stiffness, well->centre, imaging_by(force)});
        return true;
    });
}

void read_custom_torsions(const XmlElement& force, Structure& structure) {
    const CustomClass kind{"PerTorsionParameters", "theta", "k*(theta - theta0)^2, with or without a flat bottom"};
    bool jumps = false;
    for_each_term(force, structure, "Torsions", kind, [&](const XmlElement& torsion, const CustomEnergy& energy) {
        const auto well = as_harmonic_torsion(energy);
        if (!well) {
            const std::optional<FlatBottom> flat = as_flat_bottom_torsion(energy);
            if (!flat) return false;
            structure.topology.dihedral_restraints.push_back(
                {particles_of<4>(torsion, structure), flat->stiffness, flat->lower, flat->upper, imaging_by(force)});
            return true;
        }
        structure.topology.impropers.push_back(
            {particles_of<4>(torsion, structure), well->stiffness, well->centre, imaging_by(force)});
        const double jump = energy.at({std::numbers::pi}) - energy.at({-std::numbers::pi});
        jumps = jumps || std::abs(jump) > 1e-3 * std::abs(well->stiffness);
        return true;
    });
    if (jumps) {
        structure.notes.push_back(
            force.place().say("as written, this energy jumps at 180 degrees; theta - theta0 is taken "
                              "the short way round"));
    }
}

void read_custom_external(const XmlElement& force, Structure& structure) {
    const CustomClass kind{
        "PerParticleParameters", "x y z",
        "k*periodicdistance(x, y, z, x0, y0, z0)^2, along any of the axes and with or without a flat bottom"};
    // OpenMM too knows a periodic CustomExternalForce by this word.
    const bool is_periodic = force.text("energy").find("periodicdistance") != std::string_view::npos;
    const Imaging imaging = is_periodic ? Imaging::nearest : Imaging::none;
    for_each_term(force, structure, "Particles", kind, [&](const XmlElement& particle, const CustomEnergy& energy) {
        const std::optional<std::vector<Restraint>> restraints = as_restraints(energy);
        if (!restraints) return false;
        for (Restraint restraint : *restraints) {
            restraint.atoms = {particle.index("index", structure.size())};
            restraint.imaging = imaging;
            structure.topology.restraints.push_back(restraint);
        }
        return true;
    });
}

}  // namespace quadrel::md
