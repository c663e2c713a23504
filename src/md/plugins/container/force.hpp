#pragma once

#include "md/model/system.hpp"
#include "md/plugins/container/formula.kernel.h"

namespace quadrel::md::container {

/// The table [container] of a run file. It acts on the atoms that have a mass. Like a wall, it has no part in the
/// virial.
struct Force final : PluginForce {
    explicit Force(const kernels::Container& wall) : params(wall) {}

    [[nodiscard]] std::string_view name() const override { return "container"; }
    [[nodiscard]] bool conserves_momentum() const override { return false; }
    [[nodiscard]] double pair_range() const override { return 0; }
    double evaluate(const System& system, const std::vector<Vec3>& positions, std::vector<Vec3>& forces,
                    Mat3& virial) const override;

    kernels::Container params;
};

}  // namespace quadrel::md::container
