#include "md/run/recording.hpp"

#include "md/output/output_plan.hpp"
#include "md/output/summary.hpp"
#include "md/run/runner.hpp"
#include "quadrel/error.hpp"

namespace quadrel::md {

Recording::Recording(const std::filesystem::path& folder, bool overwrite, const RunSpec& spec, const Platform& platform,
                     Stepper& stepper, const Log& log)
    : folder_(folder, overwrite, log),
      spec_(spec),
      stepper_(stepper),
      history_{{new_leg(spec, platform, stepper.step())}} {
    RunIdentity identity{spec.settings,
                         {},
                         spec.seed,
                         spec.stages.size(),
                         platform.device_name(),
                         platform.precision_asked_for(),
                         optional_results(spec)};
    identity.settings["written_by"] = "a Simulation";  // so that no run takes these results for its own
    folder_.protect(spec.files, identity);
    if (folder_.has_earlier(results::identity))
        throw InputError(folder.string() + " holds results already; choose another folder, or ask to overwrite them");
    folder_.refuse_strangers();
    folder_.protect_users_files(identity);

    folder_.start(identity);
    replace_file(folder_ / results::progress, summarize_progress(spec, stepper, history_, 0, "running"));
    reporters_.emplace(folder_, spec, stepper, Records{}).record_start();
}

void Recording::finish() {
    write_final_state(folder_, spec_, stepper_);
    reporters_->finish();
    history_.legs.back().last_step = stepper_.step();
    folder_.finish(summarize(spec_, stepper_, history_, clock_.seconds()));
}

}  // namespace quadrel::md
