#pragma once

#include <memory>

#include "md/model/analysis.hpp"
#include "md/model/system.hpp"

namespace quadrel::md {

/// The reference engine's Analysis, against which the device's is tested: plain loops over `state`, which it reads anew
/// at every call. It keeps references to `system` and `state`.
std::unique_ptr<Analysis> make_reference_analysis(const System& system, const State& state);

}  // namespace quadrel::md
