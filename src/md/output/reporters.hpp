#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "base/output_file.hpp"
#include "md/output/radial_distribution.hpp"
#include "md/output/results_folder.hpp"
#include "md/protocol/stepper.hpp"

namespace quadrel::md {

/// How far the reporters of a run have come, as a checkpoint keeps it. A resumed run cuts each file back to its mark,
/// and a file with a mark of no bytes starts anew.
struct Records {
    FileMark thermo;
    FileMark trajectory;
    std::int64_t first_frame_step = 0;
    RadialDistribution::Sums rdf;
    FileMark msd;
    std::vector<Vec3> origins;  ///< the positions that msd.csv measures from; empty until its first sample
    Mat3 box_at_origins{};
};

/// Writes one kind of output (thermo rows, trajectory, g(r) or mean squared displacement) at some of a run's steps; the
/// `Recorder` calls it. Rows and frames are written on another thread, so the device does not wait for the disk, and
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
    [[nodiscard]] virtual std::optional<Rows> rows() { return {}; }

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

/// The reporters that `spec` asks for, set to go on from `records`. They must outlive neither `spec` nor `stepper`.
std::vector<std::unique_ptr<Reporter>> make_reporters(const ResultsFolder& folder, const RunSpec& spec,
                                                      const Stepper& stepper, const Records& records);

}  // namespace quadrel::md
