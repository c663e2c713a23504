#pragma once

#include "base/stopwatch.hpp"
#include "md/output/recorder.hpp"
#include "md/physics/integrate/integrator.hpp"
#include "md/protocol/drift_watch.hpp"
#include "md/protocol/rewind.hpp"
#include "md/run/packed_input.hpp"
#include "md/run/platform.hpp"
#include "md/run/restart_policy.hpp"
#include "quadrel/run.hpp"

namespace quadrel::md {

/// All that a Runner needs of a run whose input and results folder have been accepted.
struct Job {
    RunSpec& spec;
    const RunIdentity& identity;
    const Platform& platform;
    ResultsFolder& folder;
    const Options& options;
    bool overwrite;

    /// How the caller wants the run to end now; `Ending::finished` to let it go on. Once it says otherwise, it stays
    /// so.
    std::function<Ending()> asked_ending;
};

/// Thrown through a minimisation to stop it. A minimisation has no state worth saving.
struct Abandoned {};

/// One leg of a run. It drives the stepper, has the recorder write what is due, keeps progress.json up to date, and
/// explains a blow-up. Its caller has the loop: `run_stages` for a single run, and `run_replicas` for many in step.
///
/// `begin` and `advance` throw Abandoned if an ending is asked for within a minimisation, and RunError if the run
/// fails.
class Runner {
public:
    /// Puts the system on the device, and writes nothing. `job` must outlive this.
    Runner(const Job& job, std::optional<Resumption> resumption);

    /// Starts the run, or goes to its checkpoint.
    void begin();

    [[nodiscard]] bool is_at_end() const { return stepper_.step() == stepper_.schedule().last_step(); }

    /// The step that the next `advance` must not pass.
    [[nodiscard]] std::int64_t next_stop() const;

    /// Afterwards the caller must see to a checkpoint, if the recorder has one due.
    void advance(std::int64_t steps);

    /// Changes the state between steps, in a way that the search for the cause of a blow-up can repeat.
    void intervene(std::function<void(Stepper&)> change);

    /// Writes the last results, or before the last step a checkpoint.
    RunResult end(Ending ending);

    /// Ends the leg with no checkpoint of the present step. `abandon` does so after Abandoned.
    void leave_off();
    RunResult abandon(Ending ending);

    Stepper& stepper() { return stepper_; }
    Recorder& recorder() { return *recorder_; }

private:
    void say(const std::string& line) const { tell(options_, line); }
    RunLeg& leg() { return history_.legs.back(); }
    Options noting_warnings(Options options);
    [[nodiscard]] bool has_checkpoint() const;
    [[nodiscard]] bool first_checkpoint_has_appeared() const;
    void update_history();
    void write_progress(std::string_view state);
    [[noreturn]] void fail(const std::string& message);
    [[nodiscard]] const char* same_command() const;

    void start();
    void resume(const Resumption& resumption);
    void start_recorder(const Records& from);
    void pack_input_if_idle();
    void unpack_input();
    void explaining_failures(const std::function<void()>& work);
    std::string look_into(const BlowUp& blow_up);
    void write_the_end();
    RunResult finish();
    RunResult stop(Ending ending);

    const Job& job_;
    std::optional<Resumption> resumption_;  ///< until `begin`
    History history_;
    Options options_;
    Stepper stepper_;
    DriftWatch drift_watch_;
    std::optional<Recorder> recorder_;
    std::optional<Rewind> rewind_;
    std::optional<PackedInput> packed_input_;
    Stopwatch clock_;     ///< since this leg's steps began
    double seconds_ = 0;  ///< on that clock, at the last step
    double next_update_ = 0;
};

/// `since_call` is the clock for the time limit.
Ending ending_asked_for(const RunOptions& options, const Stopwatch& since_call);

/// Calls `RunOptions::on_progress` a few times a second, and at the last step.
class ProgressTeller {
public:
    ProgressTeller(const RunOptions& options, std::int64_t first_step) : options_(options), first_step_(first_step) {}

    void tell(std::int64_t step, std::int64_t last_step);

private:
    const RunOptions& options_;
    std::int64_t first_step_;
    Stopwatch clock_;
    double last_time_ = 0;
};

/// The record of a leg that starts at `step`.
RunLeg new_leg(const RunSpec& spec, const Platform& platform, std::int64_t step);

/// The run loop. Takes one leg of a run from its start, or from a checkpoint, to its end, a stop or a failure, and
/// writes the results on the way.
RunResult run_stages(const Job& job, std::optional<Resumption> resumption, const RunOptions& run_options);

}  // namespace quadrel::md
