#include "md/model/atom_names.hpp"

#include <map>

namespace quadrel::md {

AtomNames::AtomNames(const Labels& labels) {
    std::map<Names, std::uint32_t> known;
    for (const AtomLabel& atom : labels.atoms) {
        const auto [entry, is_new] = known.try_emplace({atom.name, labels.residues[atom.residue].name}, known.size());
        if (is_new) distinct_.push_back(entry->first);
        names_.push_back(entry->second);
        residues_.push_back(atom.residue);
    }
    for (const Residue& residue : labels.residues) residue_numbers_.push_back(residue.number);
}

std::string AtomNames::describe(std::uint32_t id) const {
    if (names_.empty()) return Labels{}.describe(id);
    const auto& [name, residue] = distinct_[names_[id]];
    return describe_atom(id, name, residue, residue_numbers_[residues_[id]]);
}

}  // namespace quadrel::md
