#pragma once

#include <memory>

#include "md/engine/core/device_atoms.hpp"
#include "md/engine/forces/pair/pair_method.hpp"
#include "md/engine/neighbour/exclusions.hpp"

namespace quadrel::md {

device::Source all_pairs_source();

/// N^2 work a step, and no lists.
std::unique_ptr<PairMethod> make_all_pairs(const DeviceAtoms& atoms, const Exclusions& exclusions,
                                           const ForceField& force_field);

}  // namespace quadrel::md
