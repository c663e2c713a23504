#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "base/words.hpp"
#include "md/io/openmm/forces.hpp"
#include "md/io/openmm/forms.hpp"

namespace quadrel::md {
namespace {

/// OpenMM's numbers. A custom force has the first three.
enum class Method { no_cutoff, cutoff_non_periodic, cutoff_periodic, ewald, pme, lj_pme };

Method method_of(const XmlElement& force) {
    const auto method = static_cast<Method>(force.integer("method", 0, static_cast<int>(Method::lj_pme)));
    if (method == Method::lj_pme) force.place().refuse("the method LJPME", "create the System with PME");
    return method;
}

bool is_periodic(const XmlElement& force) {
    return method_of(force) >= Method::cutoff_periodic;
}

Stated<double> positive(const XmlElement& force, const char* key) {
    if (force.real(key) <= 0) force.place().fail(fmt::format("{} must be positive, not {}", key, force.real(key)));
    return {force.real(key), force.place()};
}

Cutoff cutoff_of(const XmlElement& force) {
    return method_of(force) == Method::no_cutoff ? Cutoff{} : positive(force, "cutoff");
}

/// Sorted.
std::vector<AtomIds<2>> listed_pairs(const std::vector<XmlElement>& items, const Structure& structure) {
    std::vector<AtomIds<2>> pairs;
    pairs.reserve(items.size());
    for (const XmlElement& item : items) pairs.push_back(ordered(particles_of<2>(item, structure)));
    std::ranges::sort(pairs);
    return pairs;
}

/// Gives atoms of equal parameters one type. Returns the parameters of each type.
template <class ParametersOf>
std::vector<std::vector<double>> assign_types(const std::vector<XmlElement>& particles, Structure& structure,
                                              ParametersOf parameters_of) {
    std::map<std::vector<double>, std::uint32_t> type_of;
    std::vector<std::vector<double>> types;
    structure.species.clear();
    for (std::size_t i = 0; i < particles.size(); ++i) {
        const auto [entry, is_new] = type_of.try_emplace(parameters_of(i), types.size());
        structure.types[i] = entry->second;
        if (!is_new) continue;
        if (types.size() == max_types) {
            particles[i].place().fail(fmt::format("there are over {} sets of Lennard-Jones parameters", max_types));
        }
        types.push_back(entry->first);
        structure.species.push_back({std::to_string(types.size()), particles[i].place(), std::nullopt});
    }
    return types;
}

/// Of a particle, or with the product of the charges, of an exception.
struct Parameters {
    double charge;
    double sigma;
    double epsilon;
};

/// With the offsets in `offset_list`, at the values of their global parameters. `target` is their key for an item.
std::vector<Parameters> parameters_of(const XmlElement& force, const Structure& structure,
                                      const std::vector<XmlElement>& items, const char* offset_list,
                                      const char* target) {
    std::vector<Parameters> all;
    all.reserve(items.size());
    for (const XmlElement& item : items) all.push_back({item.real("q"), item.real("sig"), item.real("eps")});

    for (const XmlElement& offset : force.optional_items(offset_list)) {
        const auto scale = structure.global_parameters.find(offset.text("parameter"));
        if (scale == structure.global_parameters.end())
            offset.place().fail("there is no global parameter " + quote(offset.text("parameter")));
        Parameters& item = all[offset.index(target, all.size())];
        item.charge += scale->second * offset.real("q");
        item.sigma += scale->second * offset.real("sig");
        item.epsilon += scale->second * offset.real("eps");
    }
    return all;
}

/// OpenMM takes alpha = sqrt(-ln(2 tolerance)) / cutoff, unless the file states alpha and a grid.
Stated<double> read_tolerance(const XmlElement& force, std::vector<std::string>& notes) {
    const bool states_alpha = method_of(force) == Method::pme && force.has("alpha") && force.real("alpha") != 0;
    const double asked = states_alpha ? std::exp(-std::pow(force.real("alpha") * force.real("cutoff"), 2)) / 2
                                      : positive(force, "ewaldTolerance").value;
    const double tolerance = std::clamp(asked, tightest_tolerance, loosest_tolerance);
    if (states_alpha || tolerance != asked) {
        notes.push_back(force.place().say(fmt::format("a PME tolerance of {:.2g} stands in for {}", tolerance,
                                                      states_alpha ? "alpha and the grid" : "ewaldTolerance")));
    }
    return {tolerance, force.place()};
}

void read_coulomb_settings(const XmlElement& force, Structure& structure) {
    StatedForces& forces = structure.forces;
    const Method method = method_of(force);
    // These two serve if the run file asks for another method.
    const auto if_positive = [&](const char* key) {
        return force.has(key) && force.real(key) > 0 ? std::optional(positive(force, key)) : std::nullopt;
    };
    forces.tolerance = if_positive("ewaldTolerance");
    forces.idle_dielectric = if_positive("rfDielectric");

    if (method == Method::no_cutoff) {
        forces.coulomb = {CoulombMethod::plain, force.place()};
    } else if (method >= Method::ewald) {
        forces.coulomb = {CoulombMethod::pme, force.place()};
        forces.tolerance = read_tolerance(force, structure.notes);
    } else {
        forces.coulomb = {CoulombMethod::reaction_field, force.place()};
        forces.dielectric = positive(force, "rfDielectric");
    }
}

void read_lennard_jones_settings(const XmlElement& force, const char* tail_key, StatedForces& forces) {
    forces.cutoff = cutoff_of(force);
    forces.switch_distance.reset();
    if (forces.cutoff && force.flag("useSwitchingFunction"))
        forces.switch_distance = positive(force, "switchingDistance");
    forces.tail_correction = {is_periodic(force) && force.flag(tail_key), force.place()};
}

void read_standard(const XmlElement& force, Structure& structure) {
    if (force.has("includeDirectSpace") && !force.flag("includeDirectSpace")) {
        force.place().refuse("a NonbondedForce without its direct space part");
    }
    read_coulomb_settings(force, structure);
    read_lennard_jones_settings(force, "dispersionCorrection", structure.forces);

    const std::vector<XmlElement> particles = listed_particles(force, structure);
    const std::vector<Parameters> atoms = parameters_of(force, structure, particles, "ParticleOffsets", "particle");
    std::ranges::transform(atoms, structure.charges.begin(), &Parameters::charge);
    const auto types = assign_types(particles, structure, [&](std::size_t i) {
        if (atoms[i].sigma < 0 || atoms[i].epsilon < 0) particles[i].place().fail("sig and eps must not be negative");
        return std::vector{atoms[i].epsilon == 0 ? 0 : atoms[i].sigma, atoms[i].epsilon};
    });
    for (std::uint32_t type = 0; type < types.size(); ++type) {
        StatedPair& pair = structure.forces.pairs[{type, type}];
        pair.sigma = types[type][0];
        pair.epsilon = types[type][1];
    }

    const std::vector<XmlElement> exceptions = force.items("Exceptions");
    const std::vector<Parameters> pairs = parameters_of(force, structure, exceptions, "ExceptionOffsets", "exception");
    structure.topology.exclusions = listed_pairs(exceptions, structure);
    const Imaging imaging = is_periodic(force) ? imaging_by(force, "exceptionsUsePeriodic") : Imaging::none;
    if (imaging == Imaging::none) structure.topology.non_periodic_exclusions = structure.topology.exclusions;
    for (std::size_t i = 0; i < pairs.size(); ++i) {
        const auto [repulsion, attraction] = PairCoefficients::of(pairs[i].sigma, pairs[i].epsilon);
        if (pairs[i].charge == 0 && repulsion == 0) continue;
        structure.topology.scaled_pairs.push_back(
            {particles_of<2>(exceptions[i], structure), repulsion, attraction, pairs[i].charge, imaging});
    }
}

void read_custom_table(const XmlElement& force, Structure& structure) {
    CustomEnergy energy(force, structure,
                        {.parameter_list = "PerParticleParameters",
                         .variables = "r",
                         .forms = "A/r^12 - B/r^6, the same whichever particle is first",
                         .is_of_pairs = true});
    const std::vector<XmlElement> particles = listed_particles(force, structure);
    const auto types =
        assign_types(particles, structure, [&](std::size_t i) { return energy.parameters_of(particles[i]); });

    const Place place = force.place();
    structure.forces.pairs.clear();
    for (std::uint32_t a = 0; a < types.size(); ++a) {
        for (std::uint32_t b = a; b < types.size(); ++b) {
            energy.set_parameters(types[a], types[b]);
            const std::optional<PairCoefficients> pair = as_lennard_jones(energy);
            energy.set_parameters(types[b], types[a]);
            if (!pair || !has_form(energy, *pair)) energy.refuse();
            structure.forces.pairs[{a, b}] = pair->stated(place);
        }
    }
}

/// It supplies the Lennard-Jones terms that the NonbondedForce, if there is one, was left without.
void read_custom(const XmlElement& force, const std::optional<XmlElement>& standard, Structure& structure) {
    for (const char* list : {"InteractionGroups", "ComputedValues"}) {
        if (!force.optional_items(list).empty())
            force.place().refuse(fmt::format("a CustomNonbondedForce with {}", list));
    }
    StatedForces& forces = structure.forces;
    const bool has_terms =
        std::ranges::any_of(forces.pairs, [](const auto& entry) { return entry.second.epsilon != 0; });
    const Cutoff coulomb_cutoff = forces.cutoff;
    read_custom_table(force, structure);
    read_lennard_jones_settings(force, "useLongRangeCorrection", forces);
    std::vector<AtomIds<2>> exclusions = listed_pairs(force.items("Exclusions"), structure);

    if (standard) {
        const auto refuse = [&](std::string_view what) {
            force.place().refuse(fmt::format("a CustomNonbondedForce beside a NonbondedForce with {}", what));
        };
        if (has_terms) refuse("Lennard-Jones terms of its own");
        if (exclusions != structure.topology.exclusions) refuse("other exclusions");
        if (is_periodic(force) != is_periodic(*standard) || forces.cutoff.has_value() != coulomb_cutoff.has_value()) {
            refuse("another method");
        }
        if (coulomb_cutoff && coulomb_cutoff->value != forces.cutoff->value) forces.coulomb_cutoff = coulomb_cutoff;
    }
    structure.topology.exclusions = std::move(exclusions);
}

/// CHARMM36 has the charges of a 1-4 pair in one force and its Lennard-Jones term in another.
void merge_scaled_pairs(std::vector<ScaledPair>& pairs) {
    for (ScaledPair& pair : pairs) pair.atoms = ordered(pair.atoms);
    const auto key_of = [](const ScaledPair& pair) { return std::pair(pair.atoms, pair.imaging); };
    std::ranges::stable_sort(pairs, {}, key_of);
    std::vector<ScaledPair> merged;
    for (const ScaledPair& pair : pairs) {
        if (merged.empty() || key_of(merged.back()) != key_of(pair))
            merged.push_back({.atoms = pair.atoms, .imaging = pair.imaging});
        merged.back().repulsion += pair.repulsion;
        merged.back().attraction += pair.attraction;
        merged.back().charge_product += pair.charge_product;
    }
    std::erase_if(merged, [](const ScaledPair& pair) {
        return pair.repulsion == 0 && pair.attraction == 0 && pair.charge_product == 0;
    });
    pairs = std::move(merged);
}

}  // namespace

std::vector<XmlElement> listed_particles(const XmlElement& force, const Structure& structure) {
    std::vector<XmlElement> particles = force.items("Particles");
    if (particles.size() != structure.size()) {
        force.place().fail(fmt::format("the {} has {} particles, but the System has {}", force.text("type"),
                                       particles.size(), structure.size()));
    }
    return particles;
}

bool read_pair_forces(const std::optional<XmlElement>& standard, const std::optional<XmlElement>& custom,
                      Structure& structure) {
    structure.forces.coulomb = {CoulombMethod::none, structure.species[0].place};
    structure.forces.pairs[{0, 0}] = {};
    if (standard) read_standard(*standard, structure);
    if (custom) read_custom(*custom, standard, structure);

    Topology& topology = structure.topology;
    merge_scaled_pairs(topology.scaled_pairs);
    const std::optional<XmlElement>& force = standard ? standard : custom;
    for (const ScaledPair& pair : topology.scaled_pairs) {
        if (!force) {
            topology.exclusions.push_back(pair.atoms);
        } else if (!std::ranges::binary_search(topology.exclusions, pair.atoms)) {
            force->place().refuse(fmt::format(
                "a Lennard-Jones CustomBondForce on particles {} and {}, which this force does not exclude,",
                pair.atoms[0], pair.atoms[1]));
        }
    }
    return force && is_periodic(*force);
}

}  // namespace quadrel::md
