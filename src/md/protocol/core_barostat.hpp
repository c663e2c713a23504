#pragma once

#include <optional>

#include "md/model/engine.hpp"
#include "md/protocol/schedule.hpp"

namespace quadrel::md {

/// What the barostat needs of all atoms. Each takes a pass over them, so they are found once.
struct CoreSizes {
    double volume;  ///< of all cores together
    double mass;    ///< likewise
    double largest_diameter;
    double most_growth;  ///< see `most_core_growth`
};

/// Constant pressure for hard cores, by stochastic cell rescaling (Bernetti and Bussi, J. Chem. Phys. 153, 114107).
/// At intervals, the logarithm of the volume takes a step of Brownian motion under the force
///
///     F = (N + 1) kT + W / d - P V,
///
/// where W is the mean virial of the collisions since the last time. The distribution of the volume is then that of
/// NPT. The cores swell or shrink by that step as they fly, so no two ever overlap.
class CoreBarostat {
public:
    /// `system` must outlive this.
    explicit CoreBarostat(const System& system) : system_(system) {}

    /// The first step from this one on that it takes itself; `never` in a stage without it.
    [[nodiscard]] static std::int64_t next_step(const ScheduledStage& scheduled, std::int64_t step);

    void take_step(Engine& engine, const ScheduledStage& scheduled);

    void save(ModuleStates& states) const;
    void restore(const ModuleStates& states);

private:
    const System& system_;
    std::optional<CoreSizes> sizes_;  ///< from its first move on
    std::optional<double> impulses_;  ///< the trace of the collisions' virial, summed up to its last step
};

}  // namespace quadrel::md
