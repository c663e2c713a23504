#pragma once

#include <functional>

#include "base/background_worker.hpp"
#include "base/stopwatch.hpp"
#include "md/output/identity.hpp"
#include "md/output/reporters.hpp"

namespace quadrel::md {

inline constexpr double default_seconds_between_checkpoints = 600;

/// Writes what a run leaves in its folder while it goes: rows and frames through the reporters, and checkpoints. The
/// runner takes steps up to `next_step` at most, and then calls `record`.
class Recorder {
public:
    /// Called with the marks of the output files, when their rows and frames are on the disk and the checkpoint that
    /// refers to them is not yet.
    using BeforeCheckpoint = std::function<void(const Records&)>;

    /// Goes on from `records` at the stepper's step. The arguments before `records` must outlive this.
    Recorder(const ResultsFolder& folder, const RunSpec& spec, const RunIdentity& identity, Stepper& stepper,
             const Records& records, BeforeCheckpoint before_checkpoint);

    /// Records step 0. A run that resumes does not call this.
    void record_start();

    /// The first step after the present one at which the steps must stop for something to be written.
    [[nodiscard]] std::int64_t next_step() const;

    /// What is written on the way there. The runner must pass this to `Stepper::advance`.
    [[nodiscard]] std::optional<Rows> rows() const { return reporters_.rows(); }

    /// Writes the rows and frames that are due at the present step. Call this after each series of steps, which must
    /// not have passed `next_step`. Throws RunError if a write has failed.
    void record();

    /// See `Reporter::will_read_input`.
    [[nodiscard]] bool will_read_input() const { return reporters_.will_read_input(); }

    /// Whether the step that was recorded last should get a checkpoint. Step 0 does if a minimisation has led to it.
    [[nodiscard]] bool is_checkpoint_due() const { return is_checkpoint_due_; }

    /// On one rank, the checkpoint is written in the background.
    void start_checkpoint();

    /// Returns when all that is under way is on the disk.
    void wait();

    /// Returns when a checkpoint of the present step is on the disk.
    void save();

    /// Completes and closes all the files. What this adds, such as a last row between two intervals, is not in a
    /// checkpoint, and is removed again if the run is extended.
    void finish() { reporters_.finish(); }

private:
    [[nodiscard]] std::int64_t next_checkpoint() const;

    const ResultsFolder& folder_;
    const RunIdentity& identity_;
    Stepper& stepper_;
    BeforeCheckpoint before_checkpoint_;
    std::optional<std::int64_t> checkpoint_every_;
    Reporters reporters_;
    std::int64_t recorded_step_;
    std::int64_t saved_step_ = -1;
    bool is_checkpoint_due_ = false;
    Stopwatch since_checkpoint_;
    BackgroundWorker checkpoint_writer_{1};
};

}  // namespace quadrel::md
