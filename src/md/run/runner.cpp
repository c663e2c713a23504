#include "md/run/runner.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/progress.hpp"
#include "md/io/xyz/writer.hpp"
#include "md/output/output_plan.hpp"
#include "md/output/recorder.hpp"
#include "md/output/summary.hpp"
#include "md/physics/integrate/barostat.hpp"
#include "md/protocol/drift_watch.hpp"
#include "md/protocol/pacer.hpp"
#include "md/protocol/rewind.hpp"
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

/// Thrown through a minimisation to stop it. A minimisation has no state worth saving.
struct Abandoned {};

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

/// One leg of a run. It drives the stepper, stops it wherever the recorder or the watch on energy drift has work, keeps
/// progress.json up to date, and handles a request to stop, the time limit and a blow-up.
class Runner {
public:
    Runner(const Job& job, const std::optional<Resumption>& resumption)
        : job_(job),
          history_(with_new_leg(job, resumption)),
          options_(noting_warnings(job.options)),
          stepper_(start_checked(job.spec, job.platform, options_, !resumption)),
          drift_watch_(job.spec.stages, stepper_, history_.baselines, options_.log) {
        job.spec.state = {};  // the engine has it now
        warn_of_idle_thermostat(stepper_.schedule(), options_.log);
        stepper_.watch_minimizer([this] {
            if (must_stop()) throw Abandoned{};
        });
    }

    RunResult run(std::optional<Resumption> resumption) try {
        resumption ? resume(*resumption) : start();
        resumption.reset();
        take_steps();
        return ending_ == Ending::finished ? finish() : stop();
    } catch (const Abandoned&) {
        if (recorder_) {
            recorder_->wait();
            write_progress("stopped");
        }
        say(fmt::format("stopped while minimising; {} starts that minimisation again", same_command()));
        // The checkpoint before a minimisation is one step short of it. So if this leg has taken at most that step,
        // more legs with the same time limit would get no further.
        const bool is_in_vain = ending_ == Ending::time_limit && stepper_.step() <= leg().first_step + 1;
        if (is_in_vain) throw RunError("the time limit is too short for this minimisation, which has no checkpoints");
        return {job_.folder.path(), summarize_stop(stepper_), ending_};
    }

private:
    void say(const std::string& line) const { tell(options_, line); }

    /// `options` with a log that also records each warning in the leg's history.
    Options noting_warnings(Options options) {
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

    RunLeg& leg() { return history_.legs.back(); }

    [[nodiscard]] bool has_checkpoint() const { return std::filesystem::exists(job_.folder / results::checkpoint); }

    /// Whether the first checkpoint, which is written in the background, is on the disk and not yet in the history. The
    /// file system is asked only once the writing has begun, which a checksum in the history shows.
    [[nodiscard]] bool first_checkpoint_has_appeared() const {
        return !history_.had_checkpoint && !history_.checksums.empty() && has_checkpoint();
    }

    void update_history() {
        leg().last_step = stepper_.step();
        history_.had_checkpoint = history_.had_checkpoint || has_checkpoint();
    }

    void write_progress(std::string_view state) {
        update_history();
        replace_file(job_.folder / results::progress,
                     summarize_progress(job_.spec, stepper_, history_, seconds_, state));
        next_update_ = seconds_ + std::clamp(seconds_, first_update_seconds, most_seconds_between_updates);
    }

    /// Records the failure in progress.json and throws it. The user must hear of this failure, and not of a full disk
    /// that prevents the record.
    [[noreturn]] void fail(const std::string& message) {
        leg().warnings.push_back(message);
        try {
            write_progress("failed");
        } catch (const RunError& error) {
            say(fmt::format("warning: {}", error.what()));
        }
        throw RunError(message);
    }

    [[nodiscard]] const char* same_command() const {
        return job_.run_options.overwrite ? "the same command without --overwrite" : "the same command";
    }

    bool must_stop() {
        const RunOptions& options = job_.run_options;
        if (options.time_limit && job_.since_call.seconds() >= *options.time_limit) ending_ = Ending::time_limit;
        if (options.should_stop && options.should_stop()) ending_ = Ending::stopped;
        return ending_ != Ending::finished;
    }

    /// Starts a new run. The folder is touched only after the checks, so a system that does not fit the device, or has
    /// no finite energy, leaves it as it is.
    void start() {
        // `start_checked` has put off the check for clashes if a minimisation comes first, so it is made here.
        if (stepper_.begin()) check_for_clashes(job_.spec, stepper_, options_.log);
        stepper_.energy();
        job_.folder.start(job_.identity);
        write_progress("running");
        start_recorder({});
        recorder_->record_start();
    }

    void resume(const Resumption& resumption) {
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
    void start_recorder(const Records& from) {
        for (const TrajectoryPlan& plan : plan_trajectories(job_.spec, from)) {
            const bool has_frames = plan.has_step_zero || from.bytes_of(plan.name()) > 0 ||
                                    next_output_step(plan.spans, stepper_.step()) <= stepper_.schedule().last_step();
            if (!has_frames && stepper_.step() == 0) {
                say(fmt::format("note: there will be no {}, since no step of its stages is a multiple of {}",
                                plan.name(), plan.request->trajectory_every));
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

    /// The loop over steps. It takes at least one chunk of steps before it heeds a request to stop or the time limit,
    /// so that a job that is submitted again and again gets to its end.
    void take_steps() {
        const std::int64_t last_step = stepper_.schedule().last_step();
        Rewind rewind(stepper_);
        Pacer pacer(stepper_);
        const Stopwatch clock;
        try {
            stepper_.advance(0);  // a minimisation may be due
            drift_watch_.look();
            while (stepper_.step() < last_step) {
                pacer.advance_towards(std::min({last_step, recorder_->next_step(), drift_watch_.next_step()}),
                                      recorder_->rows());
                drift_watch_.look();
                seconds_ = clock.seconds();
                recorder_->record();
                if (seconds_ > next_update_ || first_checkpoint_has_appeared()) write_progress("running");
                show_progress(seconds_);
                if (stepper_.step() == last_step || must_stop()) break;
                rewind.keep_up();
            }
            stepper_.energy();
        } catch (const BlowUp& blow_up) {
            fail(look_into(blow_up, rewind));
        } catch (const BoxTooNarrow& error) {
            // A checkpoint here would lie beyond the trial, so the same command would go on as if it had been rejected.
            recorder_->wait();
            write_the_end();
            fail(fmt::format("{}. The last state is in {}", error.what(),
                             (job_.folder / results::final_state).string()));
        } catch (const BoxTooWide& error) {
            recorder_->wait();
            fail(error.what());
        }
        seconds_ = clock.seconds();
    }

    void show_progress(double now) {
        const std::int64_t last_step = stepper_.schedule().last_step();
        const bool is_due = now - last_progress_ > seconds_between_progress || stepper_.step() == last_step;
        if (!job_.run_options.on_progress || !is_due) return;
        job_.run_options.on_progress({stepper_.step(), last_step, now, leg().first_step});
        last_progress_ = now;
    }

    /// Replays the steps before a blow-up, to save a state from before the trouble and to see the forces at the step
    /// that failed. Returns the message for the user.
    std::string look_into(const BlowUp& blow_up, Rewind& rewind) {
        say(blow_up.symptom + "; looking for the cause");
        const std::filesystem::path file = job_.folder / results::last_good;
        std::string report = blow_up.what();
        std::string saved;
        try {
            recorder_->wait();
            rewind.go_to(blow_up.step - Rewind::steps_in_reach);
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

    void write_the_end() {
        write_final_state(job_.folder, job_.spec, stepper_);
        recorder_->finish();
    }

    RunResult finish() {
        recorder_->wait();
        if (job_.spec.checkpoint_every != 0 || has_checkpoint()) recorder_->save();
        write_the_end();
        update_history();
        history_.cut_back_to(stepper_.step());
        const std::string summary = summarize(job_.spec, stepper_, history_, seconds_);
        job_.folder.finish(summary);
        const Schedule& schedule = stepper_.schedule();
        const double time = schedule.time_at(leg().last_step) - schedule.time_at(leg().first_step);
        const std::optional<double> speed = ns_per_day(job_.spec.system.units, time, seconds_);
        say(fmt::format("took {} steps in {}{}", leg().last_step - leg().first_step, describe_duration(seconds_),
                        speed ? fmt::format(": {:.4g} ns/day", *speed) : ""));
        return {job_.folder.path(), summary};
    }

    RunResult stop() {
        recorder_->save();
        recorder_->finish();
        write_progress("stopped");
        say(fmt::format("stopped{} at step {} of {}, with a checkpoint; {} goes on from there",
                        ending_ == Ending::time_limit ? " for the time limit" : "", stepper_.step(),
                        stepper_.schedule().last_step(), same_command()));
        return {job_.folder.path(), summarize_stop(stepper_), ending_};
    }

    const Job& job_;
    History history_;
    Options options_;
    Stepper stepper_;
    DriftWatch drift_watch_;
    std::optional<Recorder> recorder_;
    Ending ending_ = Ending::finished;
    double seconds_ = 0;  ///< the wall-clock time of this leg's steps
    double last_progress_ = 0;
    double next_update_ = 0;
};

}  // namespace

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

RunResult run_stages(const Job& job, std::optional<Resumption> resumption) {
    RunResult result;
    job.platform.keeping_threads([&] {
        Runner runner(job, resumption);
        result = runner.run(std::move(resumption));
    });
    return result;
}

}  // namespace quadrel::md
