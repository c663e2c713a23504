// A jump in a potential exerts no force: a pair crosses it at unchanged speed, and the energy is not conserved. That is
// accepted of an ordinary truncated potential, whose jump is small. A square well or shoulder is all jump.
#pragma once

#include "md/io/common/stated_forces.hpp"
#include "md/physics/pair/tabulation.hpp"

namespace quadrel::md {

/// Throws InputError if `tabulation`, which was made of `curve` from `from` to `cutoff`, shows a jump inside that
/// range, or ends in one that is not small beside the rest. Cores keep pairs `contact` apart.
void refuse_jumps(const StatedCurve& curve, const Tabulation& tabulation, double from, double contact, double cutoff);

}  // namespace quadrel::md
