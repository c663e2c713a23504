#pragma once

#include "md/io/trajectory/frame.hpp"
#include "md/output/reporter.hpp"

namespace quadrel::md {

/// All the reporters of a run, as one. Their driver takes steps up to `next_stop` at most, and then calls `record`.
class Reporters {
public:
    /// Goes on from `records` at the stepper's step. `spec` and `stepper` must outlive this.
    Reporters(const ResultsFolder& folder, const RunSpec& spec, Stepper& stepper, const Records& records);

    /// Writes what is due at the step where the output starts. A run that resumes does not call this.
    void record_start();

    /// The first step after the present one at which the steps must stop for something to be written.
    [[nodiscard]] std::int64_t next_stop() const;

    /// What is written on the way there. The driver must pass this to `Stepper::advance`.
    [[nodiscard]] std::optional<Rows> rows() const;

    /// Writes whatever is due at the present step, unless that was done. Throws RunError if a write has failed.
    void record();

    /// See `Reporter::will_read_input`.
    [[nodiscard]] bool will_read_input() const;

    /// Returns when all that was recorded is written.
    void wait();

    /// How far each has come. Returns when that much is on the disk.
    Records records();

    /// Completes and closes all the files.
    void finish();

private:
    [[nodiscard]] bool is_due(const Reporter& reporter) const;

    Stepper& stepper_;
    Records earlier_;  ///< with the files that are complete, which no reporter knows of
    ReporterList reporters_;
    std::int64_t recorded_step_;
    std::int64_t planned_last_step_;  ///< that the reporters' plans go by
};

/// Writes the present state as final.xyz, and in the other formats that the run has.
void write_final_state(const ResultsFolder& folder, const RunSpec& spec, Stepper& stepper);

/// The positions and velocities of the present step.
Frame frame_of(Stepper& stepper);

}  // namespace quadrel::md
