#include "md/run/course.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/progress.hpp"
#include "md/io/pdb_writer.hpp"
#include "md/io/xyz_writer.hpp"
#include "md/run/diagnosis.hpp"
#include "md/run/pacer.hpp"
#include "md/run/preflight.hpp"
#include "md/run/recorder.hpp"
#include "md/run/rewind.hpp"
#include "md/run/summary.hpp"

namespace quadrel::md {

namespace {

constexpr double seconds_between_progress = 0.1;

/// progress.json is written after the first, and then at twice the time so far, up to the second.
constexpr double first_news_seconds = 1;
constexpr double most_seconds_between_news = 30;

/// Thrown through a minimisation, which has no state worth saving.
struct Abandoned {};

class Course {
public:
    Course(const Job& job, bool is_new)
        : job_(job),
          options_(noting_warnings(job.options)),
          stepper_(start_checked(job.spec, job.platform, options_, is_new)) {
        job.spec.state = {};  // the engine has it now
        warn_of_idle_baths(stepper_.schedule(), options_.log);
        stepper_.watch_minimizer([this] {
            if (must_stop()) throw Abandoned{};
        });
    }

    RunResult run(std::optional<Checkpoint> checkpoint) try {
        checkpoint ? resume(*checkpoint) : start();
        checkpoint.reset();
        take_steps();
        return ending_ == Ending::finished ? finish() : stop();
    } catch (const Abandoned&) {
        if (recorder_) {
            recorder_->wait();
            write_news("stopped");
        }
        say(fmt::format("stopped while minimising; {} starts that minimisation again", same_command()));
        // The step before a minimisation is taken again with it. More legs of this length would get no further.
        const bool is_in_vain = ending_ == Ending::time_limit && stepper_.step() <= first_step_ + 1;
        if (is_in_vain) throw RunError("the time limit is too short for this minimisation, which has no checkpoints");
        return {job_.folder.path(), summarize_stop(stepper_), ending_};
    }

private:
    void say(const std::string& line) const { tell(options_, line); }

    Options noting_warnings(Options options) {
        options.log = [this](const std::string& line) {
            constexpr std::string_view mark = "warning: ";
            if (line.starts_with(mark)) warnings_.push_back(line.substr(mark.size()));
            tell(job_.options, line);
        };
        return options;
    }

    [[nodiscard]] Leg leg() const {
        Leg so_far = leg_since(first_step_, stepper_, seconds_);
        so_far.warnings = warnings_;
        return so_far;
    }

    void write_news(std::string_view state) {
        replace_file(job_.folder / results::progress,
                     summarize_progress(job_.spec, job_.platform, stepper_, leg(), state));
        next_news_ = seconds_ + std::clamp(seconds_, first_news_seconds, most_seconds_between_news);
    }

    /// The failure is what the user must hear of, even if the disk has no room for it.
    [[noreturn]] void fail(const std::string& message) {
        warnings_.push_back(message);
        try {
            write_news("failed");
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

    /// A system that does not fit the device, or has no finite energy, leaves the folder as it is.
    void start() {
        if (stepper_.begin()) check_for_clashes(job_.spec, stepper_, options_.log);  // that a minimisation has left
        stepper_.energy();
        const std::vector<Period>& periods = stepper_.schedule().periods();
        const auto dt_differs = [](const Period& a, const Period& b) {
            return a.stage.dynamics.dt != b.stage.dynamics.dt;
        };
        if (job_.spec.output.trajectory_every > 0 && std::ranges::adjacent_find(periods, dt_differs) != periods.end()) {
            say("note: a DCD file holds one time step, the first stage's; thermo.csv has the true times");
        }

        job_.folder.start(job_.identity);
        recorder_.emplace(job_.folder, job_.spec, job_.identity, stepper_, Records{});
        recorder_->record_start();
    }

    void resume(const Checkpoint& checkpoint) {
        say(fmt::format("resuming from the checkpoint of step {}", checkpoint.step()));
        stepper_.restore(checkpoint.stepper);
        first_step_ = checkpoint.step();
        job_.folder.resume(job_.identity);
        recorder_.emplace(job_.folder, job_.spec, job_.identity, stepper_, checkpoint.records);
    }

    /// Takes some before it stops, so that a job that is submitted again and again gets to its end.
    void take_steps() {
        const std::int64_t last_step = stepper_.schedule().last_step();
        Rewind rewind(stepper_);
        Pacer pacer(stepper_);
        write_news("running");
        const Stopwatch clock;
        try {
            stepper_.advance(0);  // a minimisation may be due
            while (stepper_.step() < last_step) {
                pacer.advance_towards(std::min(last_step, recorder_->next_step()));
                recorder_->record();
                seconds_ = clock.seconds();
                show_progress(seconds_);
                if (seconds_ > next_news_) write_news("running");
                if (stepper_.step() == last_step || must_stop()) break;
                rewind.keep_up();
            }
            stepper_.energy();
        } catch (const BlowUp& blow_up) {
            fail(look_into(blow_up, rewind));
        } catch (const BoxTooNarrow& error) {
            recorder_->record();
            recorder_->save();
            write_the_end();
            fail(fmt::format("{}. The last state is in {}", error.what(),
                             (job_.folder / results::final_state).string()));
        }
        seconds_ = clock.seconds();
    }

    void show_progress(double now) {
        const std::int64_t last_step = stepper_.schedule().last_step();
        const bool is_due = now - last_progress_ > seconds_between_progress || stepper_.step() == last_step;
        if (!job_.run_options.on_progress || !is_due) return;
        job_.run_options.on_progress({stepper_.step(), last_step, now, first_step_});
        last_progress_ = now;
    }

    /// Goes over the last steps again, to save a state from before the trouble and to see the forces at its end.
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
        return report + saved;
    }

    void write_the_end() {
        const System& system = job_.spec.system;
        State state = stepper_.engine().state();
        if (suits_pdb(system)) write_pdb(job_.folder / results::final_pdb, system, stepper_.box(), state.positions);
        write_xyz(job_.folder / results::final_state, system, stepper_.box(), std::move(state));
        recorder_->finish();
    }

    RunResult finish() {
        recorder_->wait();
        const bool has_earlier_one = std::filesystem::exists(job_.folder / results::checkpoint);
        if (job_.spec.output.checkpoint_every != 0 || has_earlier_one) recorder_->save();
        write_the_end();
        const Leg last = leg();
        const std::string summary = summarize(job_.spec, job_.platform, stepper_, last);
        std::error_code ignored;
        std::filesystem::remove(job_.folder / results::progress, ignored);
        replace_file(job_.folder / results::summary, summary);
        const std::optional<double> speed = ns_per_day(job_.spec.system.units, last.time, last.seconds);
        say(fmt::format("took {} steps in {}{}", last.steps, describe_duration(last.seconds),
                        speed ? fmt::format(": {:.4g} ns/day", *speed) : ""));
        return {job_.folder.path(), summary};
    }

    RunResult stop() {
        recorder_->save();
        recorder_->finish();
        write_news("stopped");
        say(fmt::format("stopped{} at step {} of {}, with a checkpoint; {} goes on from there",
                        ending_ == Ending::time_limit ? " for the time limit" : "", stepper_.step(),
                        stepper_.schedule().last_step(), same_command()));
        return {job_.folder.path(), summarize_stop(stepper_), ending_};
    }

    const Job& job_;
    std::vector<std::string> warnings_;
    Options options_;
    Stepper stepper_;
    std::optional<Recorder> recorder_;
    std::int64_t first_step_ = 0;
    Ending ending_ = Ending::finished;
    double seconds_ = 0;  ///< that the steps took
    double last_progress_ = 0;
    double next_news_ = 0;
};

}  // namespace

RunResult run_course(const Job& job, std::optional<Checkpoint> checkpoint) {
    Course course(job, !checkpoint);
    return course.run(std::move(checkpoint));
}

}  // namespace quadrel::md
