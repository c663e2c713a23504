#include "md/input/selection/amino_acids.hpp"

#include "base/words.hpp"
#include "md/model/molecules.hpp"

namespace quadrel::md {
namespace {

/// What a residue has of a peptide's backbone.
struct BackboneParts {
    int named_atoms = 0;  ///< of N, CA, C and O
    bool has_n_ca = false;
    bool has_ca_c = false;
    bool has_peptide_bond = false;  ///< from its own N or C
    bool follows_a_residue = false;
    bool precedes_a_residue = false;
};

/// The name without its digits: a chromophore made of three residues has N1, CA1, C1, N2 and so on.
bool is_named(const AtomLabel& atom, std::string_view stem) {
    const std::string name = lower_case(atom.name);
    return name.substr(0, name.find_first_of("0123456789")) == stem;
}

}  // namespace

std::vector<bool> find_protein_residues(const Labels& labels, const Topology& topology) {
    const auto is = [&](std::uint32_t id, std::string_view name) { return lower_case(labels.atoms[id].name) == name; };
    const auto residue_of = [&](std::uint32_t id) { return labels.atoms[id].residue; };
    std::vector<AtomIds<2>> bonds = bonded_pairs(topology);  // and then each the other way round
    for (std::size_t index = 0, count = bonds.size(); index < count; ++index) {
        bonds.push_back({bonds[index][1], bonds[index][0]});
    }

    std::vector<BackboneParts> parts(labels.residues.size());
    for (std::uint32_t id = 0; bonds.empty() && id < labels.atoms.size(); ++id) {
        if (is_one_of(lower_case(labels.atoms[id].name), "n ca c o")) ++parts[residue_of(id)].named_atoms;
    }
    for (const auto& [a, b] : bonds) {
        BackboneParts& own = parts[residue_of(a)];
        if (residue_of(a) == residue_of(b)) {
            own.has_n_ca = own.has_n_ca || (is(a, "n") && is(b, "ca"));
            own.has_ca_c = own.has_ca_c || (is(a, "ca") && is(b, "c"));
        } else if (is_named(labels.atoms[a], "c") && is_named(labels.atoms[b], "n")) {
            BackboneParts& next = parts[residue_of(b)];
            own.has_peptide_bond = own.has_peptide_bond || is(a, "c");
            next.has_peptide_bond = next.has_peptide_bond || is(b, "n");
        }
    }

    std::vector<bool> is_protein(parts.size());
    for (std::size_t residue = 0; residue < parts.size(); ++residue) {
        const BackboneParts& own = parts[residue];
        is_protein[residue] = is_amino_acid(labels.residues[residue].name) || own.named_atoms == 4 ||
                              (own.has_n_ca && own.has_ca_c && own.has_peptide_bond);
    }
    for (const auto& [a, b] : bonds) {
        if (residue_of(a) == residue_of(b) || !is_protein[residue_of(a)]) continue;
        if (is(a, "c")) parts[residue_of(b)].follows_a_residue = true;
        if (is(a, "n")) parts[residue_of(b)].precedes_a_residue = true;
    }
    for (std::size_t residue = 0; residue < parts.size(); ++residue) {
        if (parts[residue].follows_a_residue && parts[residue].precedes_a_residue) is_protein[residue] = true;
    }
    return is_protein;
}

}  // namespace quadrel::md
