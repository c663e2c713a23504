#include "md/io/pdb/elements.hpp"

#include <algorithm>

#include "base/words.hpp"
#include "md/io/common/elements.hpp"

namespace quadrel::md {
namespace {

/// A name that fills its four columns starts in the first, whatever its element.
bool has_room_to_align(std::string_view name) {
    return !name.empty() && name.size() < 4;
}

/// Zero unless the first two letters are the symbol of an element.
int two_letter_element(std::string_view name) {
    return name.size() < 2 ? 0 : element_of_symbol(name.substr(0, 2));
}

/// Whether the format could have put this name there. Some writers start every name in column 13, or end it in 16.
bool is_aligned(std::string_view name, std::size_t indent) {
    if (!has_room_to_align(name) || indent == 1) return true;
    return indent == 0 && (two_letter_element(name) != 0 || parse_integer(name.substr(0, 1)));  // or as in "1HB"
}

/// A residue of one atom that is named after it, such as CL in CL, CLA or ION. Many programs misalign these.
bool is_ion(std::string_view name, std::string_view residue, std::size_t atoms_in_residue) {
    if (name == residue) return true;
    return atoms_in_residue == 1 && two_letter_element(name) != 0 &&
           (lower_case(residue).starts_with(lower_case(name.substr(0, 2))) ||
            is_one_of(lower_case(residue), "ion sod"));
}

int element_of_name(std::string_view name, std::size_t indent, bool trusts_columns) {
    const bool is_spelt_as_a_symbol = name.size() > 1 && name[0] <= 'Z' && name[1] >= 'a';  // as in "Cl1"
    if (is_spelt_as_a_symbol && two_letter_element(name) != 0) return two_letter_element(name);
    if (!trusts_columns || !has_room_to_align(name) || parse_integer(name.substr(0, 1))) return guess_element(name, 0);
    return indent == 0 ? two_letter_element(name) : element_of_symbol(name.substr(0, 1));
}

}  // namespace

bool guess_pdb_elements(Labels& labels, const std::vector<std::uint8_t>& indents) {
    // Files are often put together from the work of several programs, so each residue is judged by itself. But if no
    // name at all starts in column 14, one that is out of place speaks against the whole file.
    std::vector<std::size_t> sizes(labels.residues.size());
    std::vector<bool> is_misaligned(labels.residues.size());
    for (std::size_t id = 0; id < labels.atoms.size(); ++id) {
        const AtomLabel& atom = labels.atoms[id];
        ++sizes[atom.residue];
        if (!is_aligned(atom.name, indents[id])) is_misaligned[atom.residue] = true;
    }
    const bool is_file_misaligned = std::ranges::count(indents, 1) == 0 &&
                                    std::find(is_misaligned.begin(), is_misaligned.end(), true) != is_misaligned.end();

    bool has_guessed = false;
    for (std::size_t id = 0; id < labels.atoms.size(); ++id) {
        AtomLabel& atom = labels.atoms[id];
        if (atom.atomic_number != 0) continue;
        const std::string& residue = labels.residues[atom.residue].name;
        if (is_ion(atom.name, residue, sizes[atom.residue])) {
            atom.atomic_number = atom.name == residue ? element_of_symbol(atom.name) : two_letter_element(atom.name);
        } else {
            const bool trusts_columns = !is_file_misaligned && !is_misaligned[atom.residue] && !is_amino_acid(residue);
            atom.atomic_number = element_of_name(atom.name, indents[id], trusts_columns);
        }
        has_guessed = has_guessed || atom.atomic_number != 0;
    }
    return has_guessed;
}

}  // namespace quadrel::md
