#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "md/io/common/velocity_command.hpp"
#include "md/io/lammps/building/groups.hpp"
#include "md/io/lammps/protocol.hpp"
#include "md/io/lammps/running/computes.hpp"
#include "md/io/lammps/running/fixes.hpp"
#include "md/io/lammps/running/force_fixes.hpp"
#include "md/io/lammps/running/thermostats.hpp"
#include "md/io/lammps/script.hpp"

namespace quadrel::md {

/// Follows the commands about running, for two ends. They say which atoms move, which is part of the system; and they
/// make the protocol. What a stage has no counterpart of is refused.
class LammpsRunning {
public:
    LammpsRunning(LammpsScript& script, const LammpsGroups& groups, LammpsForceFixes& force_fixes)
        : script_(script), groups_(groups), force_fixes_(force_fixes) {}

    /// As the command `units` does, this also resets the time step.
    void set_units(const LammpsUnits& units);

    /// For the `fix` at which the script stands. It replaces any that has its id.
    const LammpsFix& add_fix();
    void remove_fix(std::string_view id);

    /// For any other command at which the script stands. Most mean nothing here.
    void follow();

    /// For a `velocity` that comes too late to give the first velocities.
    void add_late_velocity(const VelocityCommand& command);

    [[nodiscard]] const LammpsComputes& computes() const { return computes_; }
    [[nodiscard]] std::optional<double> timestep() const { return time_step_.value; }
    [[nodiscard]] bool has_moved_atoms() const { return moving_.has_value(); }

    /// At the end of the input. Freezes the atoms that no fix integrates, unless none is integrated at all, and
    /// finishes the force fixes. `units` are those that the system was built in.
    LammpsProtocol finish(const LammpsUnits& units, Structure& structure) &&;

private:
    using Arguments = std::span<const std::string_view>;
    using Members = LammpsGroups::Members;

    void set_time_step(std::optional<double> step);
    void set_run_style(Arguments words);
    void modify_fix(Arguments words);
    void minimize(Arguments words);
    void run(Arguments words);
    void follow_output(Arguments words);

    /// False if no fix integrates, so that the run moves nothing.
    bool add_stage(std::optional<std::int64_t> steps);

    void settle_spins(Structure& structure);
    void settle_drag(const Structure& structure);

    [[nodiscard]] Members members_of_integrator(const LammpsFix& fix) const;

    /// None if no fix integrates.
    [[nodiscard]] std::optional<Members> integrated_atoms(LammpsStage& stage) const;
    void refuse_holding(const LammpsFix& fix, const Members& moving) const;
    [[nodiscard]] LammpsTimeStep time_step() const;

    LammpsScript& script_;
    const LammpsGroups& groups_;
    LammpsForceFixes& force_fixes_;
    LammpsComputes computes_;
    LammpsThermostats thermostats_{script_, groups_, computes_};
    LammpsProtocol protocol_;
    std::map<std::string, LammpsFix, std::less<>> fixes_;
    std::optional<Stated<Members>> moving_;  ///< in every run so far
    std::vector<LammpsFix> integrators_;     ///< of the last of those runs
    std::string dump_id_;                    ///< of the dump in `protocol_.output`

    LammpsTimeStep time_step_;
    double inner_steps_ = 1;                 ///< in each outer one of rRESPA; zero if that is not known
    std::optional<std::int64_t> clock_ = 0;  ///< LAMMPS's count of steps
    bool velocities_were_reset_ = false;     ///< since the last run
    std::optional<Place> late_push_;         ///< a `velocity` since then that sets atoms on a course
};

}  // namespace quadrel::md
