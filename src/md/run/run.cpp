#include "quadrel/run.hpp"

#include <fmt/core.h>

#include "base/memory.hpp"
#include "device/profile/profiler.hpp"
#include "md/io/structure.hpp"
#include "md/run/course.hpp"
#include "md/run/crew.hpp"
#include "md/run/outset.hpp"

namespace quadrel {

namespace {

/// Two states are kept to go back to after a blow-up. A third, and its image as a file, make a checkpoint.
void require_room_for_states(const md::System& system, const md::Platform& platform) {
    const double state_bytes = md::snapshot_bytes_per_atom(system.has_collisions());
    const double system_bytes = (platform.device_name() == "cpu" ? 2 : 1) * md::host_bytes_per_atom;
    const double needed = static_cast<double>(system.size()) * (system_bytes + 4 * state_bytes);
    const auto present = static_cast<double>(host_memory_bytes());
    if (needed <= present) return;
    throw InputError(
        fmt::format("the system is too large: a run of {} atoms needs about {} of host memory, and there is {}",
                    system.size(), describe_bytes(needed), describe_bytes(present)));
}

}  // namespace

RunResult run(const std::filesystem::path& run_file, const Options& options, const RunOptions& run_options) {
    return run(Input{run_file}, options, run_options);
}

RunResult run(const Input& input, const Options& options, const RunOptions& run_options) {
    const Stopwatch since_call;
    const std::filesystem::path& run_file = input.run_file;
    md::ResultsFolder folder(run_options.folder.empty() ? md::default_results_folder(run_file) : run_options.folder,
                             run_options.overwrite);
    md::Outset outset(folder);
    md::RunSpec spec = md::read_with_crew(input, outset.seed());
    if (spec.stages.empty()) {
        throw InputError(fmt::format("{}: nothing to run; add a [[stage]] with `steps` and `dt`", run_file.string()));
    }
    md::Platform platform(spec, options);
    if (run_options.profile) platform.start_profiling();
    auto identity = md::RunIdentity::of(spec, platform.device_name(), platform.precision_name());
    if (input.atoms) identity.add(*input.atoms);
    folder.protect(spec.files);

    if (const std::optional<std::string> summary =
            outset.finished_summary(identity, !platform.device_was_named(), md::log_of(options))) {
        tell(options, "this run has finished already; raise the last `steps` to extend it, or give --overwrite");
        return {folder.path(), *summary};
    }
    require_room_for_states(spec.system, platform);
    if (run_options.on_start) run_options.on_start();
    RunResult result = md::run_course({spec, identity, platform, folder, options, run_options, since_call},
                                      outset.take_checkpoint(identity, spec, md::log_of(options)));
    if (run_options.profile) result.profile = platform.device()->profiler()->report("step");
    return result;
}

}  // namespace quadrel
