#include "md/io/openmm_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "base/words.hpp"
#include "md/io/openmm_forces.hpp"

namespace quadrel::md {
namespace {

constexpr std::int64_t largest_int = std::numeric_limits<std::int32_t>::max();

Vec3 vector_of(const XmlElement& element) {
    return {element.real("x"), element.real("y"), element.real("z")};
}

Box read_box(const XmlElement& root) {
    const XmlElement rows = root.child("PeriodicBoxVectors");
    const Box box{{vector_of(rows.child("A")), vector_of(rows.child("B")), vector_of(rows.child("C"))},
                  {true, true, true}};
    if (!spans_volume(box.vectors)) rows.place().fail("the box has no volume: its three vectors must be independent");
    return box;
}

/// The serializer lets the user name the root, and keeps the class in `type`.
void require_class(const XmlElement& root, std::string_view wanted, std::string_view key) {
    const std::string_view found = root.has("type") ? root.text("type") : root.name();
    if (found == wanted) return;
    root.place().fail(fmt::format("`{}` takes an OpenMM {} as XmlSerializer writes it, but this file holds {}", key,
                                  wanted, quote(found)));
}

void read_drift_remover(const XmlElement& force, Structure& structure) {
    structure.remove_drift_every = force.integer("frequency", 0, largest_int);
}

void set_barostat(const XmlElement& force, bool semi_isotropic, Structure& structure) {
    if (force.integer("frequency", 0, largest_int) == 0) return;  // OpenMM's way to turn it off
    if (structure.barostat) force.place().refuse("a second barostat");
    Barostat barostat;
    barostat.pressure = force.real("pressure");
    barostat.temperature = force.real("temperature");
    barostat.semi_isotropic = semi_isotropic;
    if (barostat.temperature <= 0) force.place().fail("the barostat's temperature must be positive");
    structure.barostat = {barostat, force.place()};
}

void read_barostat(const XmlElement& force, Structure& structure) {
    set_barostat(force, false, structure);
}

void read_membrane_barostat(const XmlElement& force, Structure& structure) {
    if (force.real("surfaceTension") != 0 || force.real("xymode") != 0 || force.real("zmode") != 0) {
        force.place().refuse(
            "a MonteCarloMembraneBarostat with a surface tension, or with modes other than XYIsotropic and ZFree,");
    }
    set_barostat(force, true, structure);
}

struct ForceClass {
    std::string_view name;
    std::int64_t version;                         ///< the newest that is known; a later one may mean something else
    void (*read)(const XmlElement&, Structure&);  ///< null for the two pair forces, which are read together
};

constexpr std::array<ForceClass, 14> force_classes{{
    {"HarmonicBondForce", 2, read_harmonic_bonds},
    {"HarmonicAngleForce", 2, read_harmonic_angles},
    {"PeriodicTorsionForce", 2, read_periodic_torsions},
    {"RBTorsionForce", 2, read_rb_torsions},
    {"CMAPTorsionForce", 2, read_correction_maps},
    {"NonbondedForce", 4, nullptr},
    {"CustomNonbondedForce", 3, nullptr},
    {"CustomBondForce", 3, read_custom_bonds},
    {"CustomAngleForce", 3, read_custom_angles},
    {"CustomTorsionForce", 3, read_custom_torsions},
    {"CustomExternalForce", 1, read_custom_external},
    {"CMMotionRemover", 1, read_drift_remover},
    {"MonteCarloBarostat", 1, read_barostat},
    {"MonteCarloMembraneBarostat", 1, read_membrane_barostat},
}};

const ForceClass& class_of(const XmlElement& force) {
    const std::string_view name = force.text("type");
    const auto* found = std::ranges::find(force_classes, name, &ForceClass::name);
    if (found == force_classes.end()) {
        const bool is_coupling = name.ends_with("Thermostat") || name.ends_with("Barostat");
        force.place().refuse("the force " + quote(name), is_coupling ? "remove it, and set one in [[stage]]" : "");
    }
    if (const std::int64_t version = force.integer("version", 0, largest_int); version > found->version) {
        force.place().refuse(fmt::format("version {} of {}", version, name));
    }
    return *found;
}

/// In OpenMM each force says for itself whether it is periodic. So bonds may be while the pairs are not, and the box
/// is then theirs alone.
void give_box_to_periodic_terms(const XmlElement& root, Topology& topology) {
    Topology::for_each_imaged_term(topology, [&](auto& term) {
        if (term.imaging != Imaging::nearest) return;
        term.imaging = Imaging::own_box;
        if (!topology.own_box.has_cell()) topology.own_box = read_box(root);
    });
}

/// Also the box, if any force is periodic.
void read_forces(const XmlElement& root, Structure& structure) {
    bool is_periodic = false;
    std::optional<XmlElement> standard;
    std::optional<XmlElement> custom;
    for (const XmlElement& force : root.items("Forces")) {
        const ForceClass& kind = class_of(force);
        if (kind.read != nullptr) {
            kind.read(force, structure);
            is_periodic = is_periodic || force.flag("usesPeriodic");
            continue;
        }
        std::optional<XmlElement>& slot = kind.name == "NonbondedForce" ? standard : custom;
        if (slot) force.place().refuse(fmt::format("a second {}", kind.name));
        slot = force;
    }
    const bool pairs_are_periodic = read_pair_forces(standard, custom, structure);
    if (standard || custom ? pairs_are_periodic : is_periodic) {
        structure.box = read_box(root);
    } else {
        give_box_to_periodic_terms(root, structure.topology);
    }
}

}  // namespace

Structure read_openmm_system(const std::filesystem::path& path) {
    const XmlFile file(path);
    const XmlElement root = file.root();
    require_class(root, "System", "file");

    Structure structure;
    structure.files = {path};
    const std::vector<XmlElement> particles = root.items("Particles");
    if (particles.empty()) root.place().fail("the System has no particles");
    require_room_for(static_cast<double>(particles.size()), root.place());
    for (const XmlElement& particle : particles) {
        structure.masses.push_back(particle.real("mass"));
        if (structure.masses.back() < 0) particle.place().fail("a mass must be zero or positive");
    }
    structure.types.resize(particles.size());
    structure.charges.resize(particles.size());
    structure.species = {{"1", root.place(), std::nullopt}};

    for (const XmlElement& constraint : root.items("Constraints")) {
        if (constraint.real("d") <= 0) constraint.place().fail("the length of a constraint must be positive");
        structure.topology.constraints.push_back({particles_of<2>(constraint, structure), constraint.real("d")});
    }
    // Forces come first, so that a Drude System is refused for its DrudeForce and not for its lone pairs.
    read_forces(root, structure);
    read_virtual_sites(particles, structure);
    return structure;
}

Structure read_openmm_state(const std::filesystem::path& path) {
    const XmlFile file(path);
    const XmlElement root = file.root();
    require_class(root, "State", "coordinates");

    Structure frame;
    frame.box = read_box(root);
    for (const XmlElement& row : root.items("Positions")) frame.positions.push_back(vector_of(row));
    for (const XmlElement& row : root.optional_items("Velocities")) frame.velocities.push_back(vector_of(row));
    if (!frame.velocities.empty() && frame.velocities.size() != frame.positions.size()) {
        root.place().fail(fmt::format("the State has {} positions, but {} velocities", frame.positions.size(),
                                      frame.velocities.size()));
    }
    return frame;
}

}  // namespace quadrel::md
