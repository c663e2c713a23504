#include "md/io/lammps/bonded/molecules.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace quadrel::md {
namespace {

/// Each molecule id is a residue, and an atom has the name of its type.
void name_atoms(const std::vector<std::int64_t>& molecule_ids, Structure& structure) {
    Labels& labels = structure.labels;
    std::map<std::int64_t, std::uint32_t> residue_of;
    for (std::size_t i = 0; i < molecule_ids.size(); ++i) {
        const auto [entry, is_new] = residue_of.try_emplace(molecule_ids[i], labels.residues.size());
        if (is_new) labels.residues.push_back({"MOL", molecule_ids[i], ""});
        labels.atoms.push_back({structure.species[structure.types[i]].name, entry->second});
    }
}

void add_terms(const Topology& pattern, const TermRow& row, Topology& topology) {
    const auto add = [&](auto list) {
        for (auto term : pattern.*list) {
            for (std::uint32_t& id : term.atoms) id = row.atoms[id];
            (topology.*list).push_back(term);
        }
    };
    add(&Topology::bonds);
    add(&Topology::fene_bonds);
    add(&Topology::angles);
    add(&Topology::cosine_angles);
    add(&Topology::urey_bradleys);
    add(&Topology::torsions);
    add(&Topology::impropers);
}

StatedPair pair_14(const StatedForces& forces, std::uint32_t a, std::uint32_t b, const Place& place) {
    const auto found = forces.pairs.find(type_pair(a, b));
    if (found != forces.pairs.end()) return {found->second.sigma_14, found->second.epsilon_14, {}, {}};
    if (a == b) place.fail("the weights of CHARMM dihedrals need a pair_coeff for every type at their ends");
    return mix(forces, pair_14(forces, a, a, place), pair_14(forces, b, b, place));
}

void add_charmm_pairs(const LammpsMolecules& molecules, const Place& place, Structure& structure) {
    const SpecialBonds& special = molecules.special_bonds;
    for (const TermRow& row : molecules.dihedrals().rows()) {
        const double weight = molecules.dihedrals().type_of(row).weight_14;
        if (weight == 0) continue;
        if (!molecules.has_charmm_pairs || special.lennard_jones[2] != 0 || special.coulomb[2] != 0) {
            place.fail(
                "a CHARMM dihedral with a weight needs the pair style lj/charmm/coul/long, and special_bonds charmm");
        }
        const std::uint32_t a = row.atoms[0];
        const std::uint32_t b = row.atoms[3];
        const StatedPair pair = pair_14(structure.forces, structure.types[a], structure.types[b], place);
        const double sigma_6 = std::pow(pair.sigma, 6);
        const double attraction = weight * 4 * pair.epsilon * sigma_6;
        structure.topology.scaled_pairs.push_back(
            {{a, b}, attraction * sigma_6, attraction, weight * structure.charges[a] * structure.charges[b]});
    }
}

}  // namespace

TermTable* LammpsMolecules::find_table(std::string_view kind) {
    auto* found = std::ranges::find(tables, kind, [](const TermTable& table) { return table.kind().name; });
    return found == tables.end() ? nullptr : found;
}

void build_molecules(const LammpsMolecules& molecules, const Place& place, Structure& structure) {
    name_atoms(molecules.ids.molecules, structure);
    for (const TermTable& table : molecules.tables) {
        for (const TermRow& row : table.rows()) add_terms(table.type_of(row).terms, row, structure.topology);
    }
    add_charmm_pairs(molecules, place, structure);
    if (molecules.bonds().rows().empty()) return;
    add_special_pairs(molecules.special_bonds, molecules.angles(), molecules.dihedrals(), structure);
}

}  // namespace quadrel::md
