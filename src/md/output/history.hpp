#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "md/output/checksum.hpp"
#include "md/output/records.hpp"
#include "md/protocol/drift_watch.hpp"

namespace quadrel::md {

/// A leg of a run: one call of `run`, from the start or from a checkpoint.
struct RunLeg {
    std::int64_t first_step = 0;
    std::int64_t last_step = 0;
    std::string version{};  ///< of Quadrel
    std::string device{};
    std::string device_description{};
    std::string precision{};  ///< as used
    int ranks = 1;
    std::vector<std::string> notes{};
    std::vector<std::string> warnings{};
};

/// The checksum of the rows that a CSV file had at the step of a checkpoint. A later leg detects edits with it.
struct RowsChecksum {
    std::string file;
    std::int64_t step = 0;
    Checksum checksum;
};

/// What a run remembers from one leg to the next beside its checkpoint. It is a part of progress.json and summary.json.
/// No step depends on it, so a run goes on with the same bits if it is lost.
struct History {
    std::vector<RunLeg> legs;     ///< the present one is the last
    bool had_checkpoint = false;  ///< if true and the folder has no checkpoint, someone has removed it
    std::vector<RowsChecksum> checksums{};
    std::vector<EnergyBaseline> baselines{};

    // The notes and the warnings of all legs in order, without those that repeat an earlier leg's.
    [[nodiscard]] std::vector<std::string> notes() const;
    [[nodiscard]] std::vector<std::string> warnings() const;

    /// Forgets the steps after `step`, the step of a checkpoint, since a resumed run takes them again. Their notes and
    /// warnings stay.
    void cut_back_to(std::int64_t step);

    /// Records the checksum of the first `bytes` of a CSV file, for a checkpoint that is about to be written. The
    /// checksum for the checkpoint before is kept, since a kill may leave that checkpoint in force.
    void note_rows(const std::filesystem::path& file, std::int64_t step, std::uint64_t bytes);

    /// Drops the checksums of the files that are no longer as long as they were: one that starts anew, or has gained
    /// columns.
    void keep_checksums_of(const Records& records);

    /// True if the first `bytes` of the file were noted for this step, and are different now.
    [[nodiscard]] bool rows_were_edited(const std::filesystem::path& file, std::int64_t step,
                                        std::uint64_t bytes) const;
};

}  // namespace quadrel::md
