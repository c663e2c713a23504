#include "md/run/runner.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/progress.hpp"
#include "md/free_energy/conclusion.hpp"
#include "md/io/xyz/writer.hpp"
#include "md/output/output_plan.hpp"
#include "md/output/summary.hpp"
#include "md/physics/integrate/barostat.hpp"
#include "md/physics/variables/variable_arrays.hpp"
#include "md/protocol/pacer.hpp"
#include "md/run/diagnosis.hpp"
#include "md/run/preflight.hpp"
#include "md/run/workers.hpp"
#include "quadrel/version.hpp"

namespace quadrel::md {

namespace {

constexpr double seconds_between_progress = 0.1;

/// The wait until progress.json is next written equals the time that the steps have taken so far, within these limits.
constexpr double first_update_seconds = 1;
constexpr double most_seconds_between_updates = 30;

/// The history of the legs before, if there were any, with one more for this job.
History with_new_leg(const Job& job, const std::optional<Resumption>& resumption) {
    History history = resumption ? resumption->history : History{};
    history.legs.push_back(new_leg(job.spec, job.platform, resumption ? resumption->checkpoint.step() : 0));
    return history;
}

/// Notes for the user on differences between two legs that change the round-off, and that `RunIdentity` does not cover.
std::vector<std::string> changes_of_round_off(const RunLeg& before, const RunLeg& now) {
    std::vector<std::string> notes;
    const auto compare = [&](const std::string& what, const auto& was, const auto& is) {
        if (was == is) return;
        notes.push_back(fmt::format("{} was {} and is now {}, so the round-off may differ", what, was, is));
    };
    if (before.version.empty()) return notes;  // the record of the earlier leg is lost
    if (before.device == now.device)
        compare("the device " + now.device, before.device_description, now.device_description);
    compare("the number of ranks", before.ranks, now.ranks);
    if (before.version != now.version) {
        notes.push_back(fmt::format("Quadrel was {} and is now {}; its changelog says which results differ",
                                    before.version, now.version));
    }
    return notes;
}

}  // namespace

Runner::Runner(const Job& job, std::optional<Resumption> resumption)
    : job_(job),
      resumption_(std::move(resumption)),
      history_(with_new_leg(job, resumption_)),
      options_(noting_warnings(job.options)),
      stepper_(start_checked(job.spec, job.platform, options_, !resumption_)),
      drift_watch_(job.spec.stages, stepper_, history_.baselines, options_.log) {
    job.spec.state = {};  // the engine has it now
    warn_of_idle_thermostat(stepper_.schedule(), options_.log);
    stepper_.watch_minimizer([this] {
        if (job_.asked_ending() != Ending::finished) throw Abandoned{};
    });
}

void Runner::begin() {
    resumption_ ? resume(*resumption_) : start();
    resumption_.reset();
    rewind_.emplace(stepper_);
    clock_ = {};
    explaining_failures([&] {
        stepper_.advance(0);  // a minimisation may be due
        drift_watch_.look();
    });
}

std::int64_t Runner::next_stop() const {
    return std::min({stepper_.schedule().last_step(), recorder_->next_step(), drift_watch_.next_step()});
}

void Runner::advance(std::int64_t steps) {
    explaining_failures([&] {
        stepper_.advance(steps, recorder_->rows());
        drift_watch_.look();
        seconds_ = clock_.seconds();
        recorder_->record();
        if (seconds_ > next_update_ || first_checkpoint_has_appeared()) write_progress("running");
        if (is_at_end()) return;
        rewind_->keep_up();
        pack_input_if_idle();
    });
}

/// On several ranks, the first should need little more memory than the others. So it packs the input away once nothing
/// before the end will read it. One rank alone does not, since its engine and its writers' threads may read at any
/// time.
void Runner::pack_input_if_idle() {
    if (packed_input_ || all_ranks().is_alone()) return;
    if (stepper_.next_minimization() == never && !recorder_->will_read_input()) packed_input_.emplace(job_.spec.system);
}

void Runner::unpack_input() {
    if (packed_input_) packed_input_->unpack();
}

void Runner::intervene(std::function<void(Stepper&)> change) {
    explaining_failures([&] { rewind_->intervene(std::move(change)); });
}

void Runner::explaining_failures(const std::function<void()>& work) try { work(); } catch (const BlowUp& blow_up) {
    fail(look_into(blow_up));
} catch (const BoxTooNarrow& error) {
    // A checkpoint here would lie beyond the trial, so the same command would go on as if it had been rejected.
    recorder_->wait();
    write_the_end();
    fail(fmt::format("{}. The last state is in {}", error.what(), (job_.folder / results::final_state).string()));
} catch (const BoxTooWide& error) {
    recorder_->wait();
    fail(error.what());
} catch (const VariableOutOfRange& error) {
    recorder_->wait();
    fail(error.what());
}

RunResult Runner::end(Ending ending) {
    explaining_failures([&] { stepper_.energy(); });
    seconds_ = clock_.seconds();
    return is_at_end() ? finish() : stop(ending);
}

void Runner::leave_off() {
    if (!recorder_) return;
    recorder_->wait();
    write_progress("stopped");
}

RunResult Runner::abandon(Ending ending) {
    leave_off();
    say(fmt::format("stopped while minimising; {} starts that minimisation again", same_command()));
    // The checkpoint before a minimisation is one step short of it. So if this leg has taken at most that step, more
    // legs with the same time limit would get no further.
    const bool is_in_vain = ending == Ending::time_limit && stepper_.step() <= leg().first_step + 1;
    if (is_in_vain) throw RunError("the time limit is too short for this minimisation, which has no checkpoints");
    return {job_.folder.path(), summarize_stop(stepper_), ending};
}

/// `options` with a log that also records each warning in the leg's history.
Options Runner::noting_warnings(Options options) {
    options.log = [this](const std::string& line) {
        constexpr std::string_view mark = "warning: ";
        if (line.starts_with(mark)) {
            leg().warnings.push_back(line.substr(mark.size()));
            next_update_ = 0;  // progress.json is due at once, so that a kill does not lose the warning
        }
        tell(job_.options, line);
    };
    return options;
}

bool Runner::has_checkpoint() const {
    return std::filesystem::exists(job_.folder / results::checkpoint);
}

/// Whether the first checkpoint, which is written in the background, is on the disk and not yet in the history. The
/// file system is asked only once the writing has begun, which a checksum in the history shows.
bool Runner::first_checkpoint_has_appeared() const {
    return !history_.had_checkpoint && !history_.checksums.empty() && has_checkpoint();
}

void Runner::update_history() {
    leg().last_step = stepper_.step();
    history_.had_checkpoint = history_.had_checkpoint || has_checkpoint();
}

void Runner::write_progress(std::string_view state) {
    const Stopwatch writing;
    update_history();
    replace_file(job_.folder / results::progress, summarize_progress(job_.spec, stepper_, history_, seconds_, state));

    // The steps wait meanwhile, which is long on a slow file system, or when hundreds of replicas write at once.
    constexpr double most_share_of_time = 0.005;
    const double wanted = std::max(seconds_, writing.seconds() / most_share_of_time);
    next_update_ = seconds_ + std::clamp(wanted, first_update_seconds, most_seconds_between_updates);
}

/// Records the failure in progress.json and throws it. The user must hear of this failure, and not of a full disk
/// that prevents the record.
void Runner::fail(const std::string& message) {
    leg().warnings.push_back(message);
    try {
        write_progress("failed");
    } catch (const RunError& error) {
        say(fmt::format("warning: {}", error.what()));
    }
    throw RunError(message);
}

const char* Runner::same_command() const {
    return job_.overwrite ? "the same command without --overwrite" : "the same command";
}

/// Starts a new run. The folder is touched only after the checks, so a system that does not fit the device, or has
/// no finite energy, leaves it as it is.
void Runner::start() {
    // `start_checked` has put off the check for clashes if a minimisation comes first, so it is made here.
    if (stepper_.begin()) check_for_clashes(job_.spec, stepper_, options_.log);
    stepper_.energy();
    job_.folder.start(job_.identity);
    write_progress("running");
    start_recorder({});
    recorder_->record_start();
}

void Runner::resume(const Resumption& resumption) {
    const Checkpoint& checkpoint = resumption.checkpoint;
    const RunLeg before = history_.legs.size() > 1 ? history_.legs.end()[-2] : RunLeg{};
    for (const std::vector<std::string>& notes : {resumption.notes, changes_of_round_off(before, leg())}) {
        for (const std::string& note : notes) {
            say("note: " + note);
            leg().notes.push_back(note);
        }
    }
    say(fmt::format("resuming from the checkpoint of step {}", checkpoint.step()));
    stepper_.restore(checkpoint.stepper);

    // The history goes into progress.json before the summary that had it is removed.
    job_.folder.claim();
    write_progress("running");
    job_.folder.resume(job_.identity, checkpoint.records);
    start_recorder(checkpoint.records);
}

/// The history goes to the disk before each checkpoint. So whichever checkpoint a kill leaves, the next leg finds
/// the whole history that led to it.
void Runner::start_recorder(const Records& from) {
    for (const TrajectoryPlan& plan : plan_trajectories(job_.spec, from)) {
        const bool has_frames = plan.has_step_zero || from.bytes_of(plan.name()) > 0 ||
                                next_output_step(plan.spans, stepper_.step()) <= stepper_.schedule().last_step();
        if (!has_frames && stepper_.step() == 0) {
            say(fmt::format("note: there will be no {}, since no step of its stages is a multiple of {}", plan.name(),
                            plan.request->trajectory_every));
        }
        if (plan.request->trajectory_format != TrajectoryFormat::dcd || plan.is_evenly_spaced()) continue;
        say(R"(note: a DCD file holds one time step, the first stage's, and no gaps; thermo.csv has the true times, and so has trajectory_format = "xtc")");
    }
    recorder_.emplace(job_.folder, job_.spec, job_.identity, stepper_, from, [this](const Records& records) {
        for (const auto& [name, mark] : records.files) {
            if (name.ends_with(".csv")) history_.note_rows(job_.folder / name, stepper_.step(), mark.bytes);
        }
        write_progress("running");
    });
}

/// Replays the steps before a blow-up, to save a state from before the trouble and to see the forces at the step
/// that failed. Returns the message for the user.
std::string Runner::look_into(const BlowUp& blow_up) {
    say(blow_up.symptom + "; looking for the cause");
    const std::filesystem::path file = job_.folder / results::last_good;
    std::string report = blow_up.what();
    std::string saved;
    unpack_input();
    try {
        recorder_->wait();
        rewind_->go_to(blow_up.step - Rewind::steps_in_reach);
        write_xyz(file, job_.spec.system, stepper_.box(), stepper_.engine().state());
        saved = fmt::format(
            "\n  The last good state, of step {}, is in {}. To go on from it, name it as `state` in [system], and "
            "choose another folder with --out",
            stepper_.step(), file.string());
        stepper_.approach(blow_up.step);
        report = blow_up.symptom + '\n' + diagnose(blow_up, job_.spec, stepper_);
    } catch (const RunError& error) {
        say(fmt::format("warning: the search for the cause ended early: {}", error.what()));
    }
    if (has_checkpoint()) {
        saved += fmt::format(
            "\n  The checkpoint is kept. Stages that had not begun by then may be changed, and {} goes on from it",
            same_command());
    }
    return report + saved;
}

void Runner::write_the_end() {
    unpack_input();
    write_final_state(job_.folder, job_.spec, stepper_);
    recorder_->finish();
}

RunResult Runner::finish() {
    recorder_->wait();
    if (job_.spec.checkpoint_every != 0 || has_checkpoint()) recorder_->save();
    write_the_end();
    update_history();
    history_.cut_back_to(stepper_.step());
    const std::string summary = with_free_energy_of_run(summarize(job_.spec, stepper_, history_, seconds_), job_.spec,
                                                        job_.folder.path(), log_of(job_.options));
    job_.folder.finish(summary);
    const Schedule& schedule = stepper_.schedule();
    const double time = schedule.time_at(leg().last_step) - schedule.time_at(leg().first_step);
    const std::optional<double> speed = ns_per_day(job_.spec.system.units, time, seconds_);
    say(fmt::format("took {} steps in {}{}", leg().last_step - leg().first_step, describe_duration(seconds_),
                    speed ? fmt::format(": {:.4g} ns/day", *speed) : ""));
    return {job_.folder.path(), summary};
}

RunResult Runner::stop(Ending ending) {
    recorder_->save();
    recorder_->finish();
    write_progress("stopped");
    say(fmt::format("stopped{} at step {} of {}, with a checkpoint; {} goes on from there",
                    ending == Ending::time_limit ? " for the time limit" : "", stepper_.step(),
                    stepper_.schedule().last_step(), same_command()));
    return {job_.folder.path(), summarize_stop(stepper_), ending};
}

Ending ending_asked_for(const RunOptions& options, const Stopwatch& since_call) {
    if (options.should_stop && options.should_stop()) return Ending::stopped;
    return options.time_limit && since_call.seconds() >= *options.time_limit ? Ending::time_limit : Ending::finished;
}

void ProgressTeller::tell(std::int64_t step, std::int64_t last_step) {
    const double now = clock_.seconds();
    if (!options_.on_progress || (now - last_time_ <= seconds_between_progress && step != last_step)) return;
    options_.on_progress({step, last_step, now, first_step_});
    last_time_ = now;
}

RunLeg new_leg(const RunSpec& spec, const Platform& platform, std::int64_t step) {
    return {step,
            step,
            version(),
            platform.device_name(),
            platform.device_description(),
            platform.precision_name(),
            all_ranks().size(),
            spec.notes};
}

/// It takes at least one chunk of steps before it heeds a request to stop or the time limit, so that a job that is
/// submitted again and again gets to its end.
RunResult run_stages(const Job& job, std::optional<Resumption> resumption, const RunOptions& run_options) {
    RunResult result;
    job.platform.keeping_threads([&] {
        Runner runner(job, std::move(resumption));
        const Stepper& stepper = runner.stepper();
        const auto save_if_due = [&] {
            if (runner.recorder().is_checkpoint_due()) runner.recorder().start_checkpoint();
        };
        try {
            runner.begin();
            save_if_due();
            ProgressTeller progress(run_options, stepper.step());
            Pacer pacer;
            Ending ending = Ending::finished;
            while (!runner.is_at_end() && ending == Ending::finished) {
                pacer.take_chunk(runner.next_stop() - stepper.step(),
                                 [&](std::int64_t steps) { runner.advance(steps); });
                save_if_due();
                progress.tell(stepper.step(), stepper.schedule().last_step());
                if (!runner.is_at_end()) ending = job.asked_ending();
            }
            result = runner.end(ending);
        } catch (const Abandoned&) {
            result = runner.abandon(job.asked_ending());
        }
    });
    return result;
}

}  // namespace quadrel::md
