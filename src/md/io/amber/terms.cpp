#include "md/io/amber/terms.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "md/io/common/term_forms.hpp"

namespace quadrel::md {
namespace {

// Amber's harmonic terms are k x^2, with no half.
constexpr double angle_stiffness = 2 * amber_units::energy;
constexpr double bond_stiffness = angle_stiffness / (amber_units::length * amber_units::length);

/// Amber's own lists name an atom by its place in an array of coordinates, which is three times its id.
template <std::size_t count>
std::vector<AmberTerm<count>> amber_list(const AmberSections& sections, std::string_view name, AmberCount with_hydrogen,
                                         AmberCount without, AmberCount kinds) {
    const auto last_place = 3 * (static_cast<std::int64_t>(sections.count(AmberCount::atoms)) - 1);
    const std::size_t kind_count = sections.count(kinds);
    std::vector<AmberTerm<count>> terms;
    for (const auto& [ending, rows] : {std::pair{"INC", with_hydrogen}, std::pair{"WITHOUT", without}}) {
        const AmberSection& list =
            sections.numbers(fmt::format("{}_{}_HYDROGEN", name, ending), (count + 1) * sections.count(rows));
        for (std::size_t at = 0; at < list.numbers.size(); at += count + 1) {
            AmberTerm<count>& term = terms.emplace_back();
            term.kind = list.index(at + count, kind_count);
            for (std::size_t k = 0; k < count; ++k) {
                const std::int64_t place = list.integer(at + k, count == 4 && k >= 2 ? -last_place : 0, last_place);
                if (place % 3 != 0) {
                    list.place.fail(fmt::format("value {} of the section {} is {}, which is not a multiple of 3",
                                                at + k + 1, list.name, place));
                }
                term.atoms[k] = static_cast<std::uint32_t>(std::abs(place) / 3);
                term.is_marked = term.is_marked || place < 0;
            }
        }
    }
    return terms;
}

/// The lists that came from CHARMM number their atoms from 1.
template <std::size_t count>
std::vector<AmberTerm<count>> charmm_list(const AmberSections& sections, std::string_view name, std::size_t rows,
                                          std::size_t kinds) {
    const std::size_t atoms = sections.count(AmberCount::atoms);
    const AmberSection& list = sections.numbers(name, (count + 1) * rows);
    std::vector<AmberTerm<count>> terms(rows);
    for (std::size_t row = 0; row < rows; ++row) {
        for (std::size_t k = 0; k < count; ++k) terms[row].atoms[k] = list.index(row * (count + 1) + k, atoms);
        terms[row].kind = list.index(row * (count + 1) + count, kinds);
    }
    return terms;
}

/// `prefix` starts the names of the two sections of parameters.
std::vector<HarmonicBond> bonds_of(const AmberSections& sections, const std::vector<AmberTerm<2>>& terms,
                                   const std::string& prefix, std::size_t kinds) {
    const auto& constants = sections.numbers(prefix + "_FORCE_CONSTANT", kinds).numbers;
    const auto& lengths = sections.numbers(prefix + "_EQUIL_VALUE", kinds).numbers;
    std::vector<HarmonicBond> bonds;
    bonds.reserve(terms.size());
    for (const auto& term : terms) {
        bonds.push_back({term.atoms, bond_stiffness * constants[term.kind], amber_units::length * lengths[term.kind]});
    }
    return bonds;
}

void read_angles(const AmberSections& sections, Topology& topology) {
    using enum AmberCount;
    const auto& constants = sections.numbers("ANGLE_FORCE_CONSTANT", sections.count(angle_kinds)).numbers;
    const auto& angles = sections.numbers("ANGLE_EQUIL_VALUE", constants.size()).numbers;
    for (const auto& term : amber_list<3>(sections, "ANGLES", hydrogen_angles, heavy_angles, angle_kinds)) {
        topology.angles.push_back({term.atoms, angle_stiffness * constants[term.kind], angles[term.kind]});
    }
}

void read_torsions(const AmberSections& sections, Topology& topology) {
    const std::size_t kinds = sections.count(AmberCount::torsion_kinds);
    const auto& constants = sections.numbers("DIHEDRAL_FORCE_CONSTANT", kinds).numbers;
    const AmberSection& periodicities = sections.numbers("DIHEDRAL_PERIODICITY", kinds);
    const auto& phases = sections.numbers("DIHEDRAL_PHASE", kinds).numbers;
    for (const auto& term : amber_torsions(sections)) {
        const auto periodicity = std::abs(periodicities.integer(term.kind, -max_periodicity, max_periodicity));
        topology.torsions.push_back(
            {term.atoms, amber_units::energy * constants[term.kind], static_cast<int>(periodicity), phases[term.kind]});
    }
}

/// They count as bonds, as in OpenMM.
void read_urey_bradleys(const AmberSections& sections, Topology& topology) {
    const std::string name = "CHARMM_UREY_BRADLEY";
    const AmberSection& counts = sections.numbers(name + "_COUNT", 2);
    const auto terms = charmm_list<2>(sections, name, counts.count(0), counts.count(1));
    std::ranges::copy(bonds_of(sections, terms, name, counts.count(1)), std::back_inserter(topology.bonds));
}

void read_impropers(const AmberSections& sections, Topology& topology) {
    const std::size_t rows = sections.numbers("CHARMM_NUM_IMPROPERS", 1).count(0);
    const std::size_t kinds = sections.numbers("CHARMM_NUM_IMPR_TYPES", 1).count(0);
    const auto& constants = sections.numbers("CHARMM_IMPROPER_FORCE_CONSTANT", kinds).numbers;
    const auto& phases = sections.numbers("CHARMM_IMPROPER_PHASE", kinds).numbers;
    for (const auto& term : charmm_list<4>(sections, "CHARMM_IMPROPERS", rows, kinds)) {
        double angle = phases[term.kind];
        if (std::abs(angle) > 2 * std::numbers::pi) angle *= std::numbers::pi / 180;  // old ParmEd wrote degrees
        topology.impropers.push_back({term.atoms, angle_stiffness * constants[term.kind], angle});
    }
}

CorrectionMap read_map(const AmberSections& sections, const std::string& name, std::size_t size) {
    const AmberSection& grid = sections.numbers(name, size * size);
    if (size < 4 || size % 2 != 0) grid.place.refuse(fmt::format("a CMAP grid of {} points a side", size));
    return map_from_grid(grid.numbers, size, amber_units::energy);
}

void read_maps(const AmberSections& sections, const std::string& prefix, Topology& topology) {
    const auto is_of_maps = [&](const AmberSection& section) { return section.name.starts_with(prefix); };
    if (std::ranges::none_of(sections.all(), is_of_maps)) return;
    const AmberSection& counts = sections.numbers(prefix + "COUNT", 2);
    if (counts.count(0) == 0) return;

    const AmberSection& sizes = sections.numbers(prefix + "RESOLUTION", counts.count(1));
    for (std::size_t i = 0; i < sizes.numbers.size(); ++i) {
        topology.maps.push_back(read_map(sections, fmt::format("{}PARAMETER_{:02}", prefix, i + 1), sizes.count(i)));
    }
    for (const auto& term : charmm_list<5>(sections, prefix + "INDEX", counts.count(0), counts.count(1))) {
        const auto [a, b, c, d, e] = term.atoms;
        topology.torsion_pairs.push_back({{a, b, c, d, b, c, d, e}, term.kind});
    }
}

}  // namespace

std::vector<AmberTerm<4>> amber_torsions(const AmberSections& sections) {
    using enum AmberCount;
    const AmberSection& periodicities = sections.numbers("DIHEDRAL_PERIODICITY", sections.count(torsion_kinds));
    std::vector<AmberTerm<4>> torsions;
    for (AmberTerm<4> term : amber_list<4>(sections, "DIHEDRALS", hydrogen_torsions, heavy_torsions, torsion_kinds)) {
        // A negative periodicity says that the next kind is a further term of the same torsion. The last has the 1-4
        // pair.
        for (const std::uint32_t first = term.kind; periodicities.numbers[term.kind] < 0; ++term.kind) {
            if (term.kind + 1 == periodicities.numbers.size() || term.kind - first == max_periodicity) {
                periodicities.place.fail(fmt::format(
                    "value {} of the section {} is negative, so more terms of its torsion must follow, up to {} and a "
                    "positive one last",
                    first + 1, periodicities.name, max_periodicity));
            }
            torsions.push_back({term.atoms, term.kind, true});
        }
        torsions.push_back(term);
    }
    return torsions;
}

void read_amber_terms(const AmberSections& sections, Topology& topology) {
    using enum AmberCount;
    const auto bonds = amber_list<2>(sections, "BONDS", hydrogen_bonds, heavy_bonds, bond_kinds);
    topology.bonds = bonds_of(sections, bonds, "BOND", sections.count(bond_kinds));
    read_angles(sections, topology);
    read_torsions(sections, topology);
    const auto has_terms = [&](std::string_view list, std::string_view count) {
        return sections.find(list) != nullptr || (sections.find(count) != nullptr && !sections.at(count).is_all_zero());
    };
    if (has_terms("CHARMM_UREY_BRADLEY", "CHARMM_UREY_BRADLEY_COUNT")) read_urey_bradleys(sections, topology);
    if (has_terms("CHARMM_IMPROPERS", "CHARMM_NUM_IMPROPERS")) read_impropers(sections, topology);
    // These are two names for the same sections. Of a file that has both, Amber reads the first.
    for (const char* prefix : {"CHARMM_CMAP_", "CMAP_"}) {
        if (topology.maps.empty()) read_maps(sections, prefix, topology);
    }
}

}  // namespace quadrel::md
