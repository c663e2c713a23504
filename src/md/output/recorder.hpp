#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "base/background_worker.hpp"
#include "base/stopwatch.hpp"
#include "md/output/identity.hpp"
#include "md/output/reporters.hpp"

namespace quadrel::md {

inline constexpr double default_seconds_between_checkpoints = 600;

/// Writes what a run leaves in its folder while it goes: rows, frames and checkpoints.
class Recorder {
public:
    /// Is told how far the files have come, when they are on the disk and the checkpoint for them is not yet.
    using BeforeCheckpoint = std::function<void(const Records&)>;

    /// Goes on from `records` at the stepper's step. The arguments before `records` must outlive this.
    Recorder(const ResultsFolder& folder, const RunSpec& spec, const RunIdentity& identity, Stepper& stepper,
             const Records& records, BeforeCheckpoint before_checkpoint);

    /// For a run that does not resume.
    void record_start();

    /// The first step after the present one at which something is to be written.
    [[nodiscard]] std::int64_t next_step() const;

    /// Call this after steps, which must not have passed `next_step`. Throws RunError if a write has failed.
    void record();

    /// Returns when all that is under way is on the disk.
    void wait();

    /// Returns when a checkpoint of the present step is on the disk.
    void save();

    /// Ends all the files. What it adds to them is not in a checkpoint, and goes again if the run is extended.
    void finish();

private:
    [[nodiscard]] std::int64_t next_checkpoint() const;
    void start_checkpoint();

    const ResultsFolder& folder_;
    const RunIdentity& identity_;
    Stepper& stepper_;
    BeforeCheckpoint before_checkpoint_;
    std::optional<std::int64_t> checkpoint_every_;
    std::vector<std::unique_ptr<Reporter>> reporters_;
    std::int64_t recorded_step_;
    std::int64_t saved_step_ = -1;
    Stopwatch since_checkpoint_;
    BackgroundWorker checkpoint_writer_{1};
};

}  // namespace quadrel::md
