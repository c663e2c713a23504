#pragma once

#include <filesystem>

#include "md/output/identity.hpp"
#include "md/output/records.hpp"
#include "md/protocol/stepper.hpp"

namespace quadrel::md {

/// All that a run needs to go on, beside its inputs. docs/checkpoint-format.md describes the file.
struct Checkpoint {
    RunIdentity identity;
    double time = 0;
    StepperState stepper;
    Records records;

    [[nodiscard]] std::int64_t step() const { return stepper.engine.step(); }
};

/// Writes the checkpoint as an HDF5 file, with the per-atom arrays a piece at a time. Whatever goes wrong, `path` is
/// either as it was or complete. Throws RunError.
void write_checkpoint(const std::filesystem::path& path, const Checkpoint& checkpoint);

/// Throws InputError if the file is not a checkpoint, is damaged, or has a newer format than this release reads. The
/// snapshot's per-atom arrays are checked and left in the file, which stays open for as long as the result has them.
Checkpoint read_checkpoint(const std::filesystem::path& path);

/// Throws InputError, naming `path`, unless the checkpoint's sizes and values are such as a run of `spec` could have
/// left. Call it before an engine restores the checkpoint.
void check_fit(const Checkpoint& checkpoint, const RunSpec& spec, const std::filesystem::path& path);

}  // namespace quadrel::md
