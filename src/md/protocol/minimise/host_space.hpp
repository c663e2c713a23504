#pragma once

#include <memory>

#include "md/model/engine.hpp"

namespace quadrel::md {

/// A MinimizerSpace in the host's memory, over any engine, such as the reference or one of several ranks. Each
/// evaluation sends the engine a whole state. `engine` must outlive the result.
std::unique_ptr<MinimizerSpace> make_host_space(Engine& engine, const System& system);

}  // namespace quadrel::md
