#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "md/io/common/velocity_command.hpp"
#include "md/io/lammps/computes.hpp"
#include "md/io/lammps/fixes.hpp"
#include "md/io/lammps/groups.hpp"
#include "md/io/lammps/protocol.hpp"
#include "md/io/lammps/script.hpp"

namespace quadrel::md {

inline constexpr std::string_view advice_on_changes = "a system stays the same through all its stages";

/// Follows the commands about running, for two ends. They say which atoms move, which is part of the system; and they
/// make the protocol. What would drive the system from equilibrium, or hold a part of it, is refused.
class LammpsRunning {
public:
    LammpsRunning(LammpsScript& script, const LammpsGroups& groups) : script_(script), groups_(groups) {}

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
    [[nodiscard]] bool has_moved_atoms() const { return moving_.has_value(); }

    /// At the end of the input. Freezes the atoms that no fix integrates, unless none is integrated at all.
    LammpsProtocol finish(Structure& structure) &&;

private:
    using Arguments = std::span<const std::string_view>;
    using Members = LammpsGroups::Members;

    void set_time_step(std::optional<double> step);
    void set_run_style(Arguments words);
    void modify_fix(Arguments words);
    void minimize(Arguments words);
    void run(Arguments words);
    void add_stage(std::optional<std::int64_t> steps);

    [[nodiscard]] Members members_of_integrator(const LammpsFix& fix) const;

    /// None if no fix integrates.
    [[nodiscard]] std::optional<Members> integrated_atoms(LammpsStage& stage) const;
    void refuse_holding(const LammpsFix& fix, const Members& moving) const;
    [[nodiscard]] LammpsThermostat thermostat_of(const LammpsFix& fix, const Members& moving) const;
    void choose_thermostat(const Members& moving, LammpsStage& stage) const;
    [[nodiscard]] LammpsTimeStep time_step() const;

    LammpsScript& script_;
    const LammpsGroups& groups_;
    LammpsComputes computes_;
    LammpsProtocol protocol_;
    std::map<std::string, LammpsFix, std::less<>> fixes_;
    std::optional<Stated<Members>> moving_;  ///< in every run so far

    LammpsTimeStep time_step_;
    double inner_steps_ = 1;                 ///< in each outer one of rRESPA; zero if that is not known
    std::optional<std::int64_t> clock_ = 0;  ///< LAMMPS's count of steps
    bool velocities_were_reset_ = false;     ///< since the last run
    std::optional<Place> late_push_;         ///< a `velocity` since then that sets atoms on a course
};

}  // namespace quadrel::md
