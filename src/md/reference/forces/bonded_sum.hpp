#pragma once

#include <vector>

#include "md/reference/evaluation.hpp"

namespace quadrel::md {

/// Every term of the topology but the weighted pairs, which belong to the force field.
void add_bonded_terms(const System& system, const MapTable& maps, const std::vector<Vec3>& positions,
                      Evaluation& total);

}  // namespace quadrel::md
