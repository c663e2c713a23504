// The public function `run`: it reads the input, checks it against what the results folder holds, and hands the run to
// `md::run_stages` or `md::run_replicas`.
#include "quadrel/run.hpp"

#include <fmt/core.h>

#include "device/profile/profiler.hpp"
#include "md/run/preflight.hpp"
#include "md/run/replicas/set_runner.hpp"
#include "md/run/restart_policy.hpp"
#include "md/run/runner.hpp"
#include "md/run/workers.hpp"

namespace quadrel {

namespace {

/// Reads the input. If it has faults, the error also lists those that only the checks in md/run/preflight.hpp find.
md::RunSpec read_for_run(const Input& input, std::optional<std::uint64_t> drawn_seed, const Options& options) try {
    return md::read_on_all_ranks(input, {drawn_seed, options.assignments});
} catch (const md::FaultyInput& faulty) {
    md::report_all(faulty.findings(), options);
}

}  // namespace

RunResult run(const std::filesystem::path& run_file, const Options& options, const RunOptions& run_options) {
    return run(Input{run_file}, options, run_options);
}

RunResult run(const Input& input, const Options& options, const RunOptions& run_options) {
    const Stopwatch since_call;
    const std::filesystem::path& run_file = input.run_file;
    md::ResultsFolder folder(run_options.folder.empty() ? md::default_results_folder(run_file) : run_options.folder,
                             run_options.overwrite, md::log_of(options));
    md::RestartPolicy restart_policy(folder);
    md::RunSpec spec = read_for_run(input, restart_policy.seed(), options);
    if (spec.stages.empty()) {
        throw InputError(fmt::format("{}: nothing to run; add a [[stage]] with `steps` and `dt`", run_file.string()));
    }
    Ending ending = Ending::finished;
    const auto asked_ending = [&] {
        return ending = ending == Ending::finished ? md::ending_asked_for(run_options, since_call) : ending;
    };
    if (spec.replicas)
        return md::run_replicas({input, spec, folder, restart_policy, options, run_options, asked_ending});

    md::Platform platform(spec, options);
    if (run_options.profile) platform.start_profiling();
    auto identity = md::RunIdentity::of(spec, platform.device_name(), platform.precision_asked_for());
    if (input.atoms) identity.add(*input.atoms);
    folder.protect(spec.files, identity);

    if (const std::optional<std::string> summary =
            restart_policy.finished_summary(identity, !platform.device_was_named())) {
        tell(options,
             "this run has finished already; raise the last `steps` or append a stage to extend it, or give "
             "--overwrite");
        return {folder.path(), *summary};
    }
    md::check_host_memory(spec, platform);
    if (run_options.on_start) run_options.on_start();
    RunResult result = md::run_stages({spec, identity, platform, folder, options, run_options.overwrite, asked_ending},
                                      restart_policy.take_resumption(identity, spec, md::log_of(options)), run_options);
    if (run_options.profile) result.profile = platform.device()->profiler()->report("step");
    return result;
}

}  // namespace quadrel
