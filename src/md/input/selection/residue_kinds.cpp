#include "md/input/selection/residue_kinds.hpp"

#include <algorithm>

#include "base/words.hpp"
#include "md/model/molecules.hpp"

namespace quadrel::md {
namespace {

/// Amber puts D or R before the letter of the base, and 5, 3 or N after it at the end of a chain.
bool is_nucleotide(std::string_view name) {
    if (is_one_of(name, "ade cyt gua thy ura")) return true;
    if (name.size() > 1 && is_one_of(name.substr(name.size() - 1), "5 3 n")) name.remove_suffix(1);
    if (name.size() == 2 && is_one_of(name.substr(0, 1), "d r")) name.remove_prefix(1);
    return is_one_of(name, "a c g t u");
}

bool is_lipid(std::string_view name) {
    // A phospholipid has a letter for each tail, or D and one for both, and then two for its head: POPC, DPPE. The
    // three columns of a PDB file cut the last letter off.
    const bool has_tails =
        is_one_of(name.substr(0, 2), "po so do dp dm dl ds dy da de du dn dg dx dd dc pl sl pa sa sd yo py qm");
    if (name.size() == 4 && has_tails && is_one_of(name.substr(2), "pc pe ps pg pa pi sm")) return true;
    return is_one_of(
        name,
        "pop dop dpp dmp dlp chl1 chol chl clr erg sito stig psm ssm osm nsm lsm tocl tocl1 tocl2 tmcl1 tmcl2 "
        "pa ol my lal st ar dha sa pc pe ps pgr pgs ph- spm");  // Amber's tails and heads
}

std::vector<std::size_t> residue_sizes(const Labels& labels) {
    std::vector<std::size_t> sizes(labels.residues.size());
    for (const AtomLabel& atom : labels.atoms) ++sizes[atom.residue];
    return sizes;
}

/// A residue of one atom is an ion or an element, whatever it is called: AR may be argon, and U uranium.
std::vector<bool> find_by_name(const Labels& labels, bool (*is_known)(std::string_view)) {
    const std::vector<std::size_t> sizes = residue_sizes(labels);
    std::vector<bool> found(sizes.size());
    for (std::size_t index = 0; index < found.size(); ++index)
        found[index] = sizes[index] > 1 && is_known(lower_case(labels.residues[index].name));
    return found;
}

}  // namespace

std::vector<bool> find_nucleic_residues(const Labels& labels, const Topology& topology) {
    const std::vector<bool> is_common = find_by_name(labels, is_nucleotide);
    std::vector<bool> has_sugar(is_common.size());
    for (const AtomLabel& atom : labels.atoms) {
        if (is_one_of(lower_case(atom.name), "c1' c1*")) has_sugar[atom.residue] = true;
    }
    std::vector<bool> found = is_common;
    for (const auto& [a, b] : bonded_pairs(topology)) {
        const std::uint32_t first = labels.atoms[a].residue;
        const std::uint32_t second = labels.atoms[b].residue;
        if (is_common[first] && has_sugar[second]) found[second] = true;
        if (is_common[second] && has_sugar[first]) found[first] = true;
    }
    return found;
}

std::vector<bool> find_lipid_residues(const Labels& labels) {
    return find_by_name(labels, is_lipid);
}

std::size_t count_lipids(const Labels& labels, const Topology& topology) {
    const std::vector<bool> is_of_lipid = find_lipid_residues(labels);
    if (std::find(is_of_lipid.begin(), is_of_lipid.end(), true) == is_of_lipid.end()) return 0;
    const Molecules molecules(topology, labels.atoms.size());
    std::size_t count = 0;
    for (std::size_t molecule = 0; molecule < molecules.size(); ++molecule) {
        const std::span<const std::uint32_t> ids = molecules.atoms_of(molecule);
        if (ids.size() > 1 && is_of_lipid[labels.atoms[ids.front()].residue]) ++count;
    }
    return count;
}

std::vector<bool> find_ions(const Labels& labels, const Topology& topology, const std::vector<double>& charges) {
    const std::vector<std::size_t> sizes = residue_sizes(labels);
    const Molecules molecules(topology, charges.size());
    std::vector<bool> found(charges.size());
    for (std::size_t molecule = 0; molecule < molecules.size(); ++molecule) {
        const std::span<const std::uint32_t> ids = molecules.atoms_of(molecule);
        const std::uint32_t id = ids.front();
        found[id] = ids.size() == 1 && charges[id] != 0 && (sizes.empty() || sizes[labels.atoms[id].residue] == 1);
    }
    return found;
}

}  // namespace quadrel::md
