#include "md/model/labels.hpp"

#include <fmt/core.h>

#include "base/words.hpp"

namespace quadrel::md {

std::string Labels::describe(std::uint32_t id) const {
    if (atoms.empty()) return fmt::format("atom {}", id + 1);
    const Residue& residue = residues[atoms[id].residue];
    return describe_atom(id, atoms[id].name, residue.name, residue.number);
}

std::string describe_atom(std::uint32_t id, std::string_view name, std::string_view residue, std::int64_t number) {
    return fmt::format("atom {} ({} of {} {})", id + 1, name, residue, number);
}

bool is_amino_acid(std::string_view residue_name) {
    // With the caps and protonation states of Amber and CHARMM.
    return is_one_of(lower_case(residue_name),
                     "ala arg asn asp cys gln glu gly his ile leu lys met phe pro ser thr trp tyr val ace nme nma nhe "
                     "nh2 ash cym cyx glh hid hie hip hsd hse hsp hyp lyn mse");
}

}  // namespace quadrel::md
