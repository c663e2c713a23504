#include "md/io/amber/prmtop.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>
#include <tuple>

#include "base/words.hpp"
#include "md/io/amber/extra_points.hpp"
#include "md/io/amber/pairs.hpp"
#include "md/io/amber/sections.hpp"
#include "md/io/amber/terms.hpp"
#include "md/io/common/cell.hpp"
#include "md/io/common/elements.hpp"

namespace quadrel::md {
namespace {

/// A section whose name starts so asks for the feature, unless all its numbers are zero.
struct UnsupportedSection {
    std::string_view start;
    std::string_view feature;
};

constexpr std::array<UnsupportedSection, 13> unsupported_sections{{
    {"AMOEBA_", "the AMOEBA force field"},
    {"BOND_STIFFNESS_", "a bond that stiffens when it is pulled or pressed"},
    {"DOUBLE_EXPONENTIAL_", "a double exponential in place of Lennard-Jones"},
    {"EXPVDWMODEL_", "an exponential in place of Lennard-Jones"},
    {"HBOND_ACOEF", "a 10-12 hydrogen bond term"},
    {"HBOND_BCOEF", "a 10-12 hydrogen bond term"},
    {"IPOL", "polarisation"},
    {"POL_GAUSS", "polarisation"},
    {"LENNARD_JONES_CCOEF", "the 12-6-4 potential"},
    {"LENNARD_JONES_DVALUE", "the 12-6-4 potential"},
    {"LES_", "locally enhanced sampling"},
    {"PERT_", "a perturbed topology"},
    {"VIRTUAL_SITE_FRAME", "a custom frame for an extra point"},
}};

/// Sections that are read, or that no force depends on unless `unsupported_sections` refuses the file.
constexpr std::string_view known_sections =
    "TITLE CTITLE POINTERS FORCE_FIELD_TYPE ATOM_NAME ATOMIC_NUMBER ATOM_TYPE_INDEX AMBER_ATOM_TYPE CHARGE MASS "
    "NUMBER_EXCLUDED_ATOMS EXCLUDED_ATOMS_LIST NONBONDED_PARM_INDEX BOND_FORCE_CONSTANT BOND_EQUIL_VALUE "
    "BOND_EQUIL_PULL_ADJ BOND_EQUIL_PRESS_ADJ BONDS_INC_HYDROGEN BONDS_WITHOUT_HYDROGEN ANGLE_FORCE_CONSTANT "
    "ANGLE_EQUIL_VALUE ANGLES_INC_HYDROGEN ANGLES_WITHOUT_HYDROGEN DIHEDRAL_FORCE_CONSTANT DIHEDRAL_PERIODICITY "
    "DIHEDRAL_PHASE DIHEDRALS_INC_HYDROGEN DIHEDRALS_WITHOUT_HYDROGEN SCEE_SCALE_FACTOR SCNB_SCALE_FACTOR "
    "LENNARD_JONES_ACOEF LENNARD_JONES_BCOEF LENNARD_JONES_DCOEF LENNARD_JONES_14_ACOEF LENNARD_JONES_14_BCOEF "
    "CHARMM_UREY_BRADLEY_COUNT CHARMM_UREY_BRADLEY CHARMM_UREY_BRADLEY_FORCE_CONSTANT CHARMM_UREY_BRADLEY_EQUIL_VALUE "
    "CHARMM_NUM_IMPROPERS CHARMM_IMPROPERS CHARMM_NUM_IMPR_TYPES CHARMM_IMPROPER_FORCE_CONSTANT CHARMM_IMPROPER_PHASE "
    "CMAP_COUNT CMAP_RESOLUTION CMAP_INDEX CHARMM_CMAP_COUNT CHARMM_CMAP_RESOLUTION CHARMM_CMAP_INDEX HBCUT SOLTY "
    "TREE_CHAIN_CLASSIFICATION JOIN_ARRAY IROTAT SOLVENT_POINTERS BOX_DIMENSIONS RADIUS_SET RADII SCREEN";

/// So are those that start with one of these: the grids of CMAP, and what ParmEd keeps of a PDB file.
constexpr std::string_view known_starts = "CMAP_PARAMETER_ CHARMM_CMAP_PARAMETER_ RESIDUE_ ATOM";

/// An unknown section that starts with one of these is some new part of the energy.
constexpr std::string_view energy_starts = "BOND ANGLE DIHEDRAL LENNARD_JONES_ CHARMM_ CMAP_ CHARGE SCEE_ SCNB_ HBOND_";

/// In degrees, of the cell of a truncated octahedron.
constexpr double octahedron_angle = 109.4712;

bool starts_with_one_of(std::string_view name, std::string_view starts) {
    return std::ranges::any_of(split_words(starts), [&](std::string_view start) { return name.starts_with(start); });
}

bool is_known(const AmberSection& section) {
    const auto names_it = [&](const UnsupportedSection& each) { return section.name.starts_with(each.start); };
    return is_one_of(section.name, known_sections) || starts_with_one_of(section.name, known_starts) ||
           std::ranges::any_of(unsupported_sections, names_it);
}

void refuse_unsupported(const AmberSections& sections) {
    for (const AmberSection& section : sections.all()) {
        for (const auto& [start, feature] : unsupported_sections) {
            if (section.name.starts_with(start) && !section.is_all_zero()) {
                section.place.refuse(fmt::format("{} (the section {})", feature, section.name));
            }
        }
    }
    // Files from before the section IPOL have this one only if they are polarisable.
    if (const AmberSection* section = sections.find("POLARIZABILITY");
        section != nullptr && sections.find("IPOL") == nullptr) {
        section->place.refuse("polarisation (the section POLARIZABILITY)");
    }
    const Place& place = sections.at("POINTERS").place;
    if (sections.count(AmberCount::copies) != 0) place.refuse("locally enhanced sampling (NPARM in POINTERS)");
    if (sections.count(AmberCount::perturbation) != 0) place.refuse("a perturbed topology (IFPERT in POINTERS)");
    if (sections.count(AmberCount::cap) != 0) place.refuse("a cap of solvent (IFCAP in POINTERS)");
    const AmberSection& pointers = sections.at("POINTERS");
    const auto beads = static_cast<std::size_t>(AmberCount::beads);
    if (pointers.numbers.size() > beads && pointers.count(beads) > 1) {
        place.refuse("a topology for path integrals or a nudged elastic band (NCOPY in POINTERS)");
    }
}

/// A cut in a section that is not used must still be found, since CMAP comes after all of those.
void require_whole_ending(const AmberSections& sections) {
    const std::string& name = sections.all().back().name;
    const std::size_t atoms = sections.count(AmberCount::atoms);
    if (is_one_of(name, "JOIN_ARRAY IROTAT RADII SCREEN")) std::ignore = sections.numbers(name, atoms);
    if (name == "TREE_CHAIN_CLASSIFICATION") std::ignore = sections.texts(name, atoms);
    if (name == "IPOL") std::ignore = sections.numbers(name, 1);
    if (name == "RADIUS_SET") std::ignore = sections.at("RADII");
}

void check_unknown(const AmberSections& sections, std::vector<std::string>& notes) {
    for (const AmberSection& section : sections.all()) {
        if (is_known(section)) continue;
        if (starts_with_one_of(section.name, energy_starts) && !section.is_all_zero()) {
            section.place.refuse(fmt::format("the energy term of the section {}", quote(section.name)));
        }
        notes.push_back(section.place.say(fmt::format("the section {} is not used", quote(section.name))));
    }
}

ForceFieldFamily family_of(const AmberSections& sections) {
    const bool is_chamber = sections.find("CTITLE") != nullptr || sections.find("LENNARD_JONES_14_ACOEF") != nullptr;
    return is_chamber ? ForceFieldFamily::charmm : ForceFieldFamily::amber;
}

void read_atoms(const AmberSections& sections, Structure& structure) {
    const std::size_t count = sections.count(AmberCount::atoms);
    if (count == 0) sections.at("POINTERS").place.fail("the section POINTERS counts no atoms");
    require_room_for(static_cast<double>(count), sections.at("POINTERS").place);

    const AmberSection& names = sections.texts("ATOM_NAME", count);
    const AmberSection& charges = sections.numbers("CHARGE", count);
    const AmberSection& masses = sections.numbers("MASS", count);
    const AmberSection& types = sections.numbers("ATOM_TYPE_INDEX", count);
    const bool states_elements = sections.find("ATOMIC_NUMBER") != nullptr;
    const AmberSection* elements = states_elements ? &sections.numbers("ATOMIC_NUMBER", count) : nullptr;
    const std::size_t type_count = sections.count(AmberCount::types);

    // Charges are stored times the root of Coulomb's constant in kcal Å / mol, of which CHARMM has its own value.
    const double charge_unit = 1 / (sections.find("CTITLE") != nullptr ? std::sqrt(332.0716) : 18.2223);

    structure.masses = masses.numbers;
    for (std::size_t i = 0; i < count; ++i) {
        const double mass = masses.numbers[i];
        if (mass < 0) masses.place.fail(fmt::format("atom {} has the negative mass {}", i + 1, mass));
        structure.types.push_back(types.index(i, type_count));
        structure.charges.push_back(charge_unit * charges.numbers[i]);

        // LEaP writes -1 or 0 for a type whose element it was not told.
        int element = states_elements ? static_cast<int>(elements->integer(i, -1, 118)) : 0;
        if (element <= 0) element = mass > 0 ? guess_element(names.texts[i], mass) : 0;
        structure.labels.atoms.push_back({names.texts[i], 0, element});
    }
}

void read_residues(const AmberSections& sections, Labels& labels) {
    const std::size_t count = sections.count(AmberCount::residues);
    const AmberSection& names = sections.texts("RESIDUE_LABEL", count);
    const AmberSection& starts = sections.numbers("RESIDUE_POINTER", count);
    if (count == 0 || starts.numbers[0] != 1) starts.place.fail("the section RESIDUE_POINTER must start with 1");
    for (std::uint32_t residue = 0; residue < count; ++residue) {
        const std::size_t atoms = labels.atoms.size();
        const std::size_t first = starts.index(residue, atoms);
        const std::size_t end = residue + 1 < count ? starts.index(residue + 1, atoms) : atoms;
        if (end < first) starts.place.fail(fmt::format("the section RESIDUE_POINTER falls at value {}", residue + 2));
        for (std::size_t i = first; i < end; ++i) labels.atoms[i].residue = residue;
        labels.residues.push_back({names.texts[residue], residue + 1, ""});
    }
}

/// A species is a row of the Lennard-Jones table. Several of Amber's types may share one; the first gives its name.
void name_species(const AmberSections& sections, Structure& structure) {
    const AmberSection& names = sections.texts("AMBER_ATOM_TYPE", structure.size());
    const std::size_t count = sections.count(AmberCount::types);
    if (count > max_types) names.place.fail(fmt::format("there are {} types, over the limit of {}", count, max_types));
    structure.species.resize(count, {"", names.place, std::nullopt});
    for (std::size_t i = 0; i < structure.size(); ++i) {
        std::string& name = structure.species[structure.types[i]].name;
        if (name.empty()) name = names.texts[i];
    }
    std::set<std::string> taken;
    for (std::size_t type = 0; type < count; ++type) {
        std::string& name = structure.species[type].name;
        while (name.empty() || !taken.insert(name).second) name += fmt::format("_{}", type + 1);
    }
}

void read_radii(const AmberSections& sections, Structure& structure) {
    const AmberSection* radii = sections.find("RADII");
    const AmberSection* screens = sections.find("SCREEN");
    if (radii == nullptr || screens == nullptr || radii->numbers.size() != structure.size() ||
        screens->numbers.size() != structure.size())
        return;
    const AmberSection* set = sections.find("RADIUS_SET");
    structure.intrinsic_radii = {radii->place, set != nullptr && !set->texts.empty() ? set->texts.front() : "",
                                 radii->numbers, screens->numbers};
    for (double& radius : structure.intrinsic_radii->radii) radius *= amber_units::length;
}

/// Amber never takes the nearest image in a bonded term, a 1-4 pair or an exclusion.
void make_non_periodic(Topology& topology) {
    Topology::for_each_imaged_term(topology, [](auto& term) { term.imaging = Imaging::none; });
    topology.non_periodic_exclusions = topology.exclusions;
}

/// The file has room for one angle only, beta. That is enough for a brick and for a truncated octahedron, whose angles
/// are all alike. IFBOX is 3 for any other box, but older programs write 1 or 2 for those too.
void read_box(const AmberSections& sections, Structure& structure) {
    const std::size_t shape = sections.count(AmberCount::box);
    if (shape == 0) return;
    const AmberSection& section = sections.numbers("BOX_DIMENSIONS", 4);
    const std::vector<double>& values = section.numbers;
    const double beta = values[0];
    const bool has_all_angles = shape < 3 && (std::abs(beta - 90) < 0.02 || std::abs(beta - octahedron_angle) < 0.02);
    if (!has_all_angles) structure.box_lacks_angles = section.place;
    const double angle = has_all_angles ? beta : 90;  // or else a stand-in, until the coordinates bring the box
    structure.box =
        box_of_cell(amber_units::length * Vec3{values[1], values[2], values[3]}, {angle, angle, angle}, section.place);
}

}  // namespace

Structure read_amber_prmtop(const std::filesystem::path& path) {
    const AmberSections sections(path);
    refuse_unsupported(sections);
    require_whole_ending(sections);

    Structure structure;
    structure.files = {path};
    structure.family = family_of(sections);
    structure.usual_final_format = "rst7";
    read_atoms(sections, structure);
    read_residues(sections, structure.labels);
    name_species(sections, structure);
    read_amber_terms(sections, structure.topology);
    read_amber_pairs(sections, structure);
    make_extra_points_sites(sections.at("AMBER_ATOM_TYPE"), structure);
    make_non_periodic(structure.topology);
    read_box(sections, structure);
    read_radii(sections, structure);
    check_unknown(sections, structure.notes);
    return structure;
}

}  // namespace quadrel::md
