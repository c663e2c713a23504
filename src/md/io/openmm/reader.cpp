#include "md/io/openmm/reader.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/words.hpp"
#include "md/io/openmm/forces.hpp"

namespace quadrel::md {
namespace {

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

void require_version(const XmlElement& element, std::string_view name, std::int64_t newest) {
    const std::int64_t version = element.integer("version", 0, largest_int);
    if (version > newest) element.place().refuse(fmt::format("version {} of {}", version, name));
}

/// The serializer lets the user name the root, and keeps the class in `type`.
void require_class(const XmlElement& root, std::string_view wanted, std::string_view key) {
    const std::string_view found = root.has("type") ? root.text("type") : root.name();
    if (found != wanted) {
        root.place().fail(fmt::format("`{}` takes an OpenMM {} as XmlSerializer writes it, but this file holds {}", key,
                                      wanted, quote(found)));
    }
    if (root.has("version")) require_version(root, wanted, 1);
}

void read_com_motion_remover(const XmlElement& force, Structure& structure) {
    structure.remove_drift_every = force.integer("frequency", 0, largest_int);
}

struct ForceClass {
    std::string_view name;
    std::int64_t version;                         ///< the newest that is known; a later one may mean something else
    void (*read)(const XmlElement&, Structure&);  ///< null for the two pair forces, which are read together

    /// All that are known, beside `common_attributes`. OpenMM adds some without raising the version.
    std::string_view attributes;
};

constexpr std::string_view common_attributes = "type version name forceGroup";

constexpr std::array<ForceClass, 17> force_classes{{
    {"HarmonicBondForce", 2, read_harmonic_bonds, "usesPeriodic"},
    {"HarmonicAngleForce", 2, read_harmonic_angles, "usesPeriodic"},
    {"PeriodicTorsionForce", 2, read_periodic_torsions, "usesPeriodic"},
    {"RBTorsionForce", 2, read_rb_torsions, "usesPeriodic"},
    {"CMAPTorsionForce", 2, read_correction_maps, "usesPeriodic"},
    {"NonbondedForce", 4, nullptr,
     "method cutoff useSwitchingFunction switchingDistance ewaldTolerance rfDielectric dispersionCorrection "
     "exceptionsUsePeriodic includeDirectSpace alpha nx ny nz ljAlpha ljnx ljny ljnz recipForceGroup"},
    {"CustomNonbondedForce", 3, nullptr,
     "energy method cutoff useSwitchingFunction switchingDistance useLongRangeCorrection"},
    {"CustomBondForce", 3, read_custom_bonds, "energy usesPeriodic"},
    {"CustomAngleForce", 3, read_custom_angles, "energy usesPeriodic"},
    {"CustomTorsionForce", 3, read_custom_torsions, "energy usesPeriodic"},
    {"CustomExternalForce", 1, read_custom_external, "energy"},
    {"GBSAOBCForce", 2, read_obc_force, "method cutoff soluteDielectric solventDielectric surfaceAreaEnergy"},
    {"CustomGBForce", 2, read_custom_born_force, "method cutoff"},
    {"CMMotionRemover", 1, read_com_motion_remover, "frequency"},
    {"MonteCarloBarostat", 1, read_isotropic_barostat, "pressure temperature frequency randomSeed rigidScaling"},
    {"MonteCarloMembraneBarostat", 1, read_membrane_barostat,
     "pressure temperature frequency randomSeed rigidScaling surfaceTension xymode zmode"},
    {"MonteCarloAnisotropicBarostat", 1, read_anisotropic_barostat,
     "pressurex pressurey pressurez scalex scaley scalez temperature frequency randomSeed rigidScaling"},
}};

const ForceClass& class_of(const XmlElement& force) {
    const std::string_view name = force.text("type");
    const auto* found = std::ranges::find(force_classes, name, &ForceClass::name);
    if (found == force_classes.end()) {
        const bool is_coupling = name.ends_with("Thermostat") || name.ends_with("Barostat");
        force.place().refuse("the force " + quote(name), is_coupling ? "remove it, and set one in [[stage]]" : "");
    }
    require_version(force, name, found->version);
    for (const char* key : force.keys()) {
        if (!is_one_of(key, common_attributes) && !is_one_of(key, found->attributes))
            force.place().refuse(fmt::format("the attribute {} of {}", quote(key), name));
    }
    return *found;
}

/// The global parameters that a force declares, each with its default.
NamedValues declared_parameters(const XmlElement& force) {
    if (class_of(force).name.ends_with("Barostat")) return barostat_parameters(force);
    NamedValues declared;
    for (const XmlElement& global : force.optional_items("GlobalParameters")) {
        declared.emplace_back(global.text("name"), global.real("default"));
    }
    return declared;
}

/// Forces that name the same parameter share it.
void read_default_parameters(const XmlElement& root, Structure& structure) {
    for (const XmlElement& force : root.items("Forces")) {
        for (const auto& [name, value] : declared_parameters(force)) {
            const double first = structure.global_parameters.try_emplace(name, value).first->second;
            if (first == value) continue;
            force.place().fail(
                fmt::format("the global parameter {} has the default {} here, but {} in an earlier force", quote(name),
                            value, first));
        }
    }
}

/// A parameter that the System does not have acts on nothing.
void take_saved_parameters(const std::filesystem::path& state, Structure& structure) {
    if (structure.global_parameters.empty()) return;
    const XmlFile file(state);
    require_class(file.root(), "State", "coordinates");
    if (!file.root().has_child("Parameters")) return;
    const XmlElement saved = file.root().child("Parameters");
    for (const char* name : saved.keys()) {
        const auto found = structure.global_parameters.find(name);
        if (found == structure.global_parameters.end() || found->second == saved.real(name)) continue;
        structure.notes.push_back(saved.place().say(fmt::format("the global parameter {} is {} here, in place of {}",
                                                                quote(name), saved.real(name), found->second)));
        found->second = saved.real(name);
    }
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

Structure read_openmm_system(const std::filesystem::path& path, const std::vector<std::filesystem::path>& states) {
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
    read_default_parameters(root, structure);
    for (const std::filesystem::path& state : states) take_saved_parameters(state, structure);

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
