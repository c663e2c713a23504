#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <utility>

#include "base/background_worker.hpp"
#include "md/output/records.hpp"
#include "md/output/results_folder.hpp"
#include "md/protocol/stepper.hpp"

namespace quadrel::md {

/// Writes one kind of output (thermo rows, trajectories, g(r) and so on) at some of a run's steps;
/// `Reporters` calls it. Rows and frames are written on another thread, so the device does not wait for the disk, and
/// they are written even if the reporter is destroyed without `finish`.
class Reporter {
public:
    virtual ~Reporter() = default;

    [[nodiscard]] virtual bool records_step_zero() const { return true; }

    /// The first step after `step` to record; `never` if there is none.
    [[nodiscard]] virtual std::int64_t next_step(std::int64_t step) const = 0;

    virtual void record(Stepper& stepper) = 0;

    /// If the reporter needs nothing but rows, the stepper can hand it those without stopping at their steps. `record`
    /// is then called only where the steps stop anyway.
    [[nodiscard]] virtual std::optional<Rows> rows_after(std::int64_t /*step*/) { return {}; }

    /// The first step after `step` at which the steps must stop for this reporter.
    [[nodiscard]] virtual std::int64_t next_stop(std::int64_t step) const { return next_step(step); }

    /// A compression has ended at `step` with `saved` steps to spare, so the later stages come that much sooner.
    virtual void bring_forward(std::int64_t /*step*/, std::int64_t /*saved*/) {}

    /// Whether recording a step after `step` will read the system's topology or labels. If no reporter will, a run may
    /// pack those away until `finish`.
    [[nodiscard]] virtual bool will_read_input(std::int64_t /*step*/) const { return false; }

    /// Throws RunError if a write has failed so far.
    virtual void check() {}

    /// Returns when all that was recorded is written.
    virtual void wait() {}

    /// Fills in this reporter's part of `records` for a checkpoint, and returns when that much of its file is on the
    /// disk.
    virtual void note_in(Records& records) = 0;

    /// Returns when everything is on the disk.
    virtual void finish(Stepper& stepper) = 0;
};

/// How many rows may wait for the disk.
inline constexpr std::size_t most_pending_rows = 4096;

/// One frame is being written while the next waits. Each holds device memory: 375 MiB at 16 million atoms.
inline constexpr std::size_t most_pending_frames = 2;

/// Has `worker` do a `job` that writes what an engine holds. With a `claim` on other ranks the job is done at once,
/// since no other thread may send them messages.
inline void write_held(const RanksClaim& claim, BackgroundWorker& worker, std::function<void()> job) {
    claim ? job() : worker.submit(std::move(job));
}

/// A reporter of one CSV file, which belongs to a worker thread.
template <typename Writer>
class TableReporter : public Reporter {
public:
    void check() override { worker_.check(); }
    void wait() override { worker_.wait(); }

    void note_in(Records& records) override {
        worker_.wait();
        records.files[name_] = writer_.mark();
    }

    void finish(Stepper& /*stepper*/) override {
        worker_.wait();
        writer_.close();
    }

protected:
    TableReporter(const std::filesystem::path& csv, const auto& columns, const Records& records,
                  std::size_t most_pending = most_pending_rows)
        : name_(csv.filename()), writer_(csv, columns, records.bytes_of(name_)), worker_(most_pending) {}

    template <typename Write>
    void write_later(Write job) {
        worker_.submit([job = std::move(job), &writer = writer_] { job(writer); });
    }

private:
    std::string name_;
    Writer writer_;
    BackgroundWorker worker_;  ///< declared after the writer, so that it finishes before the writer is destroyed
};

using ReporterList = std::vector<std::unique_ptr<Reporter>>;

// Each of these makes what `spec` asks for of its kind, set to go on from `records` at the stepper's step. The
// reporters must outlive neither `spec` nor `stepper`.
std::unique_ptr<Reporter> make_thermo_reporter(const ResultsFolder& folder, const RunSpec& spec, const Stepper& stepper,
                                               const Records& records);
std::unique_ptr<Reporter> make_trajectory_reporter(const ResultsFolder& folder, const RunSpec& spec,
                                                   const Stepper& stepper, const Records& records);
ReporterList make_sample_reporters(const ResultsFolder& folder, const Stepper& stepper, const Records& records);
ReporterList make_analysis_reporters(const ResultsFolder& folder, const RunSpec& spec, const Stepper& stepper,
                                     const Records& records);

}  // namespace quadrel::md
