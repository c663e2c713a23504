#pragma once

#include <algorithm>
#include <vector>

#include "md/model/engine.hpp"
#include "md/protocol/log.hpp"
#include "md/protocol/schedule.hpp"

namespace quadrel::md {

/// Compresses hard cores by the method of Lubachevsky and Stillinger (J. Stat. Phys. 60, 561 (1990)): they swell while
/// they fly and collide. After each step the box is scaled so that they have their own diameters again, and the heat
/// that the swelling has made is taken out.
///
/// Near a jam, the compressibility factor Z is the inverse of the share by which the cores can still grow. A step that
/// grew them by more would never end, so none takes more than a fifth of that, by the Z of the step before.
///
/// Cores that swell faster than they move give a high Z in a fluid too, but only for a moment. So once Z has reached
/// that of a jam, the growth rests, and the jam counts only if Z stays there for 20 collisions for each atom.
class Compressor {
public:
    /// `system` must outlive this.
    explicit Compressor(const System& system) : system_(system) {}

    /// Takes one step of a stage that `is_compressing`. `kinetic` is the energy to leave the atoms with, if it is not
    /// the one that they have. Returns whether the compression has ended.
    bool take_step(Engine& engine, const ScheduledStage& scheduled, std::optional<double> kinetic, const Log& log);

    /// Cuts the stages whose compression has ended down to the steps that they took.
    [[nodiscard]] std::vector<Stage> as_taken(std::vector<Stage> stages) const;

    void save(ModuleStates& states) const;
    void restore(const ModuleStates& states);

private:
    const System& system_;
    double core_volume_ = system_.core_volume();
    double range_ = std::max(system_.force_field.range(), system_.largest_diameter());
    double compressibility_factor_ = 1;  ///< over the last step
    double jam_collisions_ = 0;          ///< in the last steps that have all had the Z of a jam

    /// For each compression that has ended, two numbers: its first step, and the steps that it took.
    std::vector<double> ended_;
};

}  // namespace quadrel::md
