#include "md/io/amber/pairs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "md/io/amber/terms.hpp"
#include "md/io/common/pair_coefficients.hpp"

namespace quadrel::md {
namespace {

/// The sections `prefix`ACOEF and `prefix`BCOEF, looked up by two types.
class PairTable {
public:
    PairTable(const AmberSections& sections, const std::string& prefix)
        : types_(sections.count(AmberCount::types)),
          rows_(sections.numbers("NONBONDED_PARM_INDEX", types_ * types_)),
          repulsions_(sections.numbers(prefix + "ACOEF", types_ * (types_ + 1) / 2)),
          attractions_(sections.numbers(prefix + "BCOEF", repulsions_.numbers.size())) {}

    [[nodiscard]] PairCoefficients at(std::size_t a, std::size_t b) const {
        const std::size_t cell = a * types_ + b;
        if (rows_.numbers[cell] < 0) return {};  // a 10-12 term, and those are known to be zero
        const std::size_t row = rows_.index(cell, repulsions_.numbers.size());
        return {amber_units::energy * std::pow(amber_units::length, 12) * repulsions_.numbers[row],
                amber_units::energy * std::pow(amber_units::length, 6) * attractions_.numbers[row]};
    }

    [[nodiscard]] const Place& place() const { return repulsions_.place; }

private:
    std::size_t types_;
    const AmberSection& rows_;
    const AmberSection& repulsions_;
    const AmberSection& attractions_;
};

void read_exclusions(const AmberSections& sections, Topology& topology) {
    const std::size_t atoms = sections.count(AmberCount::atoms);
    const AmberSection& counts = sections.numbers("NUMBER_EXCLUDED_ATOMS", atoms);
    const AmberSection& list = sections.numbers("EXCLUDED_ATOMS_LIST", sections.count(AmberCount::exclusions));
    std::size_t at = 0;
    for (std::uint32_t atom = 0; atom < atoms; ++atom) {
        const std::size_t end = at + counts.count(atom);
        if (end > list.numbers.size()) {
            counts.place.fail(fmt::format("the section {} adds up to more than the {} values of {}", counts.name,
                                          list.numbers.size(), list.name));
        }
        for (; at < end; ++at) {
            if (list.numbers[at] != 0) topology.exclusions.push_back({atom, list.index(at, atoms)});  // 0: none
        }
    }
}

/// The factor on the 1-4 pair of each kind of torsion. The file has divisors, where zero turns the pair off.
std::vector<double> scale_factors(const AmberSections& sections, std::string_view name, double default_divisor) {
    const std::size_t kinds = sections.count(AmberCount::torsion_kinds);
    std::vector<double> factors =
        sections.find(name) != nullptr ? sections.numbers(name, kinds).numbers : std::vector(kinds, default_divisor);
    for (double& factor : factors) factor = factor == 0 ? 0 : 1 / factor;
    return factors;
}

void read_scaled_pairs(const AmberSections& sections, Structure& structure) {
    const bool is_charmm = structure.family == ForceFieldFamily::charmm;
    const PairTable table(sections, is_charmm ? "LENNARD_JONES_14_" : "LENNARD_JONES_");
    const std::vector<double> coulomb = scale_factors(sections, "SCEE_SCALE_FACTOR", is_charmm ? 1 : 1.2);
    const std::vector<double> lennard_jones = scale_factors(sections, "SCNB_SCALE_FACTOR", is_charmm ? 1 : 2);

    std::set<AtomIds<2>> counted;
    for (const auto& torsion : amber_torsions(sections)) {
        const auto [a, b] = std::minmax(torsion.atoms[0], torsion.atoms[3]);
        if (torsion.is_marked || !counted.insert({a, b}).second) continue;
        const PairCoefficients pair = table.at(structure.types[a], structure.types[b]);
        const double scale = lennard_jones[torsion.kind];
        const double charge_product = coulomb[torsion.kind] * structure.charges[a] * structure.charges[b];
        structure.topology.scaled_pairs.push_back(
            {{a, b}, scale * pair.repulsion, scale * pair.attraction, charge_product});
        structure.topology.exclusions.push_back({a, b});
    }
}

}  // namespace

void read_amber_pairs(const AmberSections& sections, Structure& structure) {
    const PairTable table(sections, "LENNARD_JONES_");
    for (std::uint32_t a = 0; a < structure.species.size(); ++a) {
        for (std::uint32_t b = a; b < structure.species.size(); ++b) {
            structure.forces.pairs[{a, b}] = table.at(a, b).stated(table.place());
        }
    }
    read_exclusions(sections, structure.topology);
    read_scaled_pairs(sections, structure);
}

}  // namespace quadrel::md
