#include "md/io/coordinates.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/words.hpp"
#include "md/io/common/elements.hpp"
#include "md/io/structure_reader.hpp"

namespace quadrel::md {
namespace {

// A CRYST1 record rounds lengths to 0.001 Å and angles to 0.01 degrees.
constexpr double rounded_length = 1e-3;
constexpr double rounded_angle = 2e-4;

constexpr int carbon = 6;

[[noreturn]] void fail_order(const Place& place, std::size_t atom, std::string_view found, std::string_view expected) {
    place.fail(fmt::format("this file lists the atoms in another order: its atom {} is {}, but the system's {}",
                           atom + 1, quote(found), expected));
}

/// The two files may name species in their own ways. But a name that both use must mean the same atoms, unless it is
/// the atom's element.
void check_same_species(const Structure& structure, const Structure& frame, const Place& place) {
    std::set<std::string> names;
    for (const Species& species : structure.species) names.insert(species.name);
    const std::vector<AtomLabel>& labels = structure.labels.atoms;
    for (std::size_t i = 0; i < frame.types.size(); ++i) {
        const std::string& found = frame.species[frame.types[i]].name;
        const std::string& expected = structure.species[structure.types[i]].name;
        const bool is_element = !labels.empty() && element_of_symbol(found) == labels[i].atomic_number;
        if (found != expected && names.contains(found) && !is_element)
            fail_order(place, i, found, "is " + quote(expected));
    }
}

/// Names of atoms differ between programs. But a hydrogen and a heavy atom that have changed places show in the masses.
void check_same_hydrogens(const Structure& structure, const Labels& labels, const Place& place) {
    if (structure.masses.empty()) return;
    std::optional<std::size_t> too_light;
    bool any_too_heavy = false;
    for (std::size_t i = 0; i < labels.atoms.size(); ++i) {
        const int named = guess_element(labels.atoms[i].name, 0);
        const double mass = structure.masses[i];
        if (!too_light && named >= carbon && mass > 0 && mass < 2.5) too_light = i;
        any_too_heavy = any_too_heavy || (named == 1 && mass > 5.5);
    }
    if (too_light && any_too_heavy) {
        fail_order(place, *too_light, labels.atoms[*too_light].name,
                   fmt::format("has a mass of {}", structure.masses[*too_light]));
    }
}

/// A topology of GROMACS or CHARMM has the names that its coordinates should have. Programs do spell some in their own
/// ways. But an atom and its residue that both have other names, each of which the other file knows, are out of place.
void compare_names(Structure& structure, const Labels& found, const Place& place) {
    const Labels& expected = structure.labels;
    const auto brief = [](std::string_view name) { return lower_case(name.substr(0, 4)); };  // as a PDB file has it
    const auto residue_names = [&](const Labels& labels) {
        std::set<std::string> names;
        for (const Residue& residue : labels.residues) names.insert(brief(residue.name));
        return names;
    };
    const std::set<std::string> found_names = residue_names(found);
    const std::set<std::string> expected_names = residue_names(expected);
    std::vector<std::uint32_t> differing;
    for (std::uint32_t id = 0; id < found.atoms.size(); ++id) {
        if (brief(found.atoms[id].name) == brief(expected.atoms[id].name)) continue;
        differing.push_back(id);
        const std::string& is = found.residues[found.atoms[id].residue].name;
        const std::string& ought = expected.residues[expected.atoms[id].residue].name;
        if (brief(is) != brief(ought) && expected_names.contains(brief(is)) && found_names.contains(brief(ought)))
            fail_order(place, id, found.atoms[id].name + " of " + is,
                       "is " + quote(expected.atoms[id].name + " of " + ought));
    }
    if (differing.empty()) return;
    structure.notes.push_back(place.say(
        fmt::format("{} atoms have other names here than in the topology; the first is {}, here {}", differing.size(),
                    expected.describe(differing.front()), quote(found.atoms[differing.front()].name))));
}

void take_labels(Structure& structure, Labels labels) {
    for (std::size_t i = 0; i < labels.atoms.size(); ++i) {
        AtomLabel& atom = labels.atoms[i];
        if (atom.atomic_number == 0)
            atom.atomic_number = guess_element(atom.name, structure.masses.empty() ? 0 : structure.masses[i]);
    }
    for (const VirtualSite& site : structure.topology.sites) labels.atoms[site.atoms[0]].atomic_number = 0;
    structure.labels = std::move(labels);
}

/// Whether `rounded` could be a CRYST1 record of the same lattice as `exact`.
bool is_rounded_from(const Box& rounded, const Box& exact, const Units& units) {
    const Images images(exact);
    const auto is_lattice_vector = [&](Vec3 vector) {
        const Vec3 nearest = images.laps_in(vector);
        const double slack = rounded_length * units.angstrom;
        return std::abs(norm(vector) - norm(nearest)) < slack &&
               norm(vector - nearest) < slack + rounded_angle * norm(vector);
    };
    return std::ranges::all_of(rounded.vectors, is_lattice_vector) && rounded.volume() < 1.5 * exact.volume();
}

/// Every OpenMM State has a box. That of a System which was never given one is this cube.
bool is_openmm_default(const Box& box, FileFormat format) {
    return format == FileFormat::openmm_xml && box.vectors == Box::orthorhombic({2, 2, 2}).vectors;
}

/// For a first file with no positions, whose box is only what the system was built with; or one that must have none.
void choose_box(Structure& structure, const Box& offered, FileFormat format, const Units& units, const Place& place) {
    const auto note = [&](std::string_view text) { structure.notes.push_back(place.say(text)); };
    Box& box = structure.topology.own_box.has_cell() ? structure.topology.own_box : structure.box;
    if (!offered.has_cell()) {
        if (structure.box_lacks_angles) {
            structure.box_lacks_angles->fail(fmt::format(
                "the box is triclinic, and a prmtop has only one of its three angles; {} has no box either, so give "
                "coordinates that have one",
                place.file));
        }
        if (box.has_cell()) note("there is no box here, so that of `file` is used");
    } else if (!box.has_cell()) {
        // An OpenMM System has said that it is not periodic, and a CRYST1 record may be that of a crystal.
        if (structure.forces.coulomb || format == FileFormat::pdb)
            return note("the box is not used, as `file` is not periodic");
        note("`file` has no box, so this one makes the system periodic");
        box = offered;
    } else if (!structure.box_lacks_angles && !is_rounded_from(offered, box, units)) {
        note("the box differs from that of `file`, and takes its place");
        box = offered;
    } else if (structure.box_lacks_angles || format != FileFormat::pdb) {
        box = offered;
    }
}

}  // namespace

void take_coordinates(Structure& structure, const std::filesystem::path& path, const Units& units,
                      const Place& named_at, const Setting* stated_format) {
    const FileFormat format = identify_format(path, stated_format);
    Structure frame = read_frame(path, format, units);
    if (frame.positions.size() != structure.size()) {
        named_at.fail(fmt::format("{} has {} atoms, but the system has {}; {}", quote(path.filename().string()),
                                  frame.positions.size(), structure.size(),
                                  structure.usual_final_format == "gro"
                                      ? "check the numbers in the topology's [ molecules ]"
                                      : "`coordinates` come before any `replicate`, and a `state` after it"));
    }
    check_same_species(structure, frame, named_at);
    check_same_hydrogens(structure, frame.labels, named_at);
    if (structure.lacks_box) compare_names(structure, frame.labels, named_at);
    take_frame(structure, std::move(frame), format, units, Place{path.string()});
    structure.files.push_back(path);
}

void take_frame(Structure& structure, Structure frame, FileFormat format, const Units& units, const Place& source) {
    const bool is_boxless = !structure.box.has_cell() && !structure.topology.own_box.has_cell();
    const bool refuses_a_box = !structure.box.has_cell() && structure.forces.coulomb;
    if (structure.lacks_box) {
        if (frame.box.has_cell()) structure.box = frame.box;
    } else if (is_boxless && is_openmm_default(frame.box, format)) {
        if (!refuses_a_box)
            structure.notes.push_back(source.say("the box is not used: it is OpenMM's default, and `file` has none"));
    } else if (structure.positions.empty() || refuses_a_box) {
        choose_box(structure, frame.box, format, units, source);
    } else if (frame.box.has_cell()) {
        structure.box = frame.box;
    }
    if (frame.corner != Vec3{}) structure.corner = frame.corner;  // most formats have none, and keep that of `file`
    if (!frame.frozen.empty()) structure.frozen = std::move(frame.frozen);
    structure.positions = std::move(frame.positions);
    structure.velocities = std::move(frame.velocities);
    structure.momenta = std::move(frame.momenta);
    structure.spins = std::move(frame.spins);
    if (!structure.velocities.empty() || !structure.momenta.empty()) structure.velocity_commands.clear();
    if (!frame.diameters.empty()) structure.diameters = std::move(frame.diameters);
    if (structure.labels.atoms.empty() && !frame.labels.atoms.empty()) take_labels(structure, std::move(frame.labels));
    structure.notes.insert(structure.notes.end(), frame.notes.begin(), frame.notes.end());
}

}  // namespace quadrel::md
