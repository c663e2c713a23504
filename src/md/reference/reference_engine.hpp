#pragma once

#include <memory>

#include "md/model/engine.hpp"

namespace quadrel::md {

/// Makes the reference engine, against which the tests and `quadrel verify` check every device. It is written to be
/// plainly right and not fast: fp64 over all pairs with no neighbour lists, a plain Ewald sum in place of PME, and
/// SHAKE for every constraint group, waters included. A step costs O(N^2).
std::unique_ptr<Engine> make_reference_engine(const System& system, const State& state);

}  // namespace quadrel::md
