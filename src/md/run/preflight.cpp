#include "md/run/preflight.hpp"

#include <fmt/core.h>

#include "base/memory.hpp"
#include "md/io/common/structure.hpp"
#include "md/run/diagnosis.hpp"

namespace quadrel::md {

namespace {

void require_room_for_states(const System& system, const Platform& platform) {
    const double needed = host_bytes_for_run(system, platform);
    const auto present = static_cast<double>(host_memory_bytes());
    if (needed <= present) return;
    throw InputError(
        fmt::format("the system is too large: a run of {} atoms needs about {} of host memory, and there is {}",
                    system.size(), describe_bytes(needed), describe_bytes(present)));
}

void check_first_forces(const RunSpec& spec, Stepper& stepper, const Log& log) {
    if (stepper.next_minimization() == stepper.step()) return;
    stepper.begin();
    check_for_clashes(spec, stepper, log);
}

}  // namespace

/// Allows for four copies of the state on the host. `Rewind` keeps two to go back to after a blow-up, a checkpoint
/// takes a third, and the fourth is for the frames, and for the copy that an engine restores from.
double host_bytes_for_run(const System& system, const Platform& platform) {
    const double state_bytes = snapshot_bytes_per_atom(system.has_collisions());
    const double system_bytes = (platform.device_name() == "cpu" ? 2 : 1) * host_bytes_per_atom;
    return static_cast<double>(system.size()) * (system_bytes + 4 * state_bytes);
}

void check_host_memory(const RunSpec& spec, const Platform& platform) {
    Problems problems;
    problems.look_for([&] { require_room_for_states(spec.system, platform); });
    problems.report(spec.notes);
}

Stepper start_checked(const RunSpec& spec, const Platform& platform, const Options& options, bool is_new) {
    platform.introduce(spec, options);
    std::optional<Stepper> stepper;
    Problems problems;
    problems.look_for([&] {
        stepper.emplace(platform.load(spec, options));
        if (is_new) check_first_forces(spec, *stepper, log_of(options));
    });
    problems.report(spec.notes);
    tell_notes(spec, options);
    return std::move(*stepper);
}

void report_all(const FaultyInput::Findings& findings, Options options) {
    const RunSpec& spec = findings.spec;
    Problems problems = findings.problems;
    std::vector<std::string> notes = spec.notes;
    options.log = [&](const std::string& line) { notes.push_back(line); };
    try {
        problems.look_for([&] {
            const Platform platform(spec, options);
            require_room_for_states(spec.system, platform);
            if (!findings.atoms_fit) return;
            Stepper stepper = platform.load(spec, options);
            check_first_forces(spec, stepper, options.log);
        });
    } catch (const RunError& error) {  // a failure here must not hide the faults of the input
        notes.push_back(fmt::format("the search for more faults ended early: {}", error.what()));
    }
    throw InputError(problems.describe(notes));
}

void warn_of_idle_thermostat(const Schedule& schedule, const Log& log) {
    if (schedule.dynamics_stages().empty()) return;
    const Stage& last = schedule.dynamics_stages().back().stage;
    const std::optional<Rescaling>& bath = last.dynamics.updates.rescaling;
    if (!bath || last.steps == 0 || last.steps >= bath->every) return;
    log(
        fmt::format("warning: the thermostat acts every {} steps, so never in the last stage's {}; raise `steps`, or "
                    "lower its `time`",
                    bath->every, last.steps));
}

}  // namespace quadrel::md
