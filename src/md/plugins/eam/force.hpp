#pragma once

#include "md/model/eam_potential.hpp"
#include "md/model/force_field.hpp"
#include "md/model/plugin_force.hpp"
#include "md/plugins/eam/params.kernel.h"

namespace quadrel::md::eam {

/// The embedded-atom method, with its tables made splines. params.kernel.h says how those are laid out.
struct Force final : PluginForce {
    explicit Force(const EamPotential& potential, std::vector<std::filesystem::path> read = {});

    [[nodiscard]] std::string_view name() const override { return "eam"; }
    [[nodiscard]] bool conserves_momentum() const override { return true; }
    [[nodiscard]] double pair_range() const override { return cutoff; }
    [[nodiscard]] std::vector<std::filesystem::path> files() const override { return sources; }
    double evaluate(const System& system, const std::vector<Vec3>& positions, std::vector<Vec3>& forces,
                    Mat3& virial) const override;

    double cutoff;
    std::vector<std::filesystem::path> sources;

    /// The types that take no part share a last element, whose splines are zero.
    std::vector<std::uint32_t> element_of_type;

    kernels::EamPairs pairs{};
    std::vector<PairSpline::Piece> pair_table;
    kernels::EamEmbedding embedding{};
    std::vector<double> embedding_table;
};

}  // namespace quadrel::md::eam
