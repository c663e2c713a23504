#pragma once

#include "md/model/plugin_force.hpp"

namespace quadrel::md::local_density {

/// A repulsion that grows with the densities around the two atoms of a pair. params.kernel.h has the formulas.
struct Force final : PluginForce {
    Force(double range, double repulsion) : cutoff(range), strength(repulsion) {}

    [[nodiscard]] std::string_view name() const override { return "local_density"; }
    [[nodiscard]] bool conserves_momentum() const override { return true; }
    [[nodiscard]] double pair_range() const override { return cutoff; }
    double evaluate(const System& system, const std::vector<Vec3>& positions, std::vector<Vec3>& forces,
                    Mat3& virial) const override;

    /// The weight w(0) of a neighbour at no distance, such that w(r) has the integral 1.
    [[nodiscard]] double central_weight() const;

    double cutoff;
    double strength;
};

}  // namespace quadrel::md::local_density
