#pragma once

#include <filesystem>
#include <functional>
#include <optional>

#include "comm/communicator.hpp"
#include "md/input/run_spec.hpp"
#include "md/output/exchange_record.hpp"

namespace quadrel::md {

/// exchange.csv and exchange.json, and the rule that keeps the checkpoints of a coupled set at one step. Walkers of
/// metadynamics that do not exchange have only the second file.
///
/// A kill may come when only some replicas have written a checkpoint. So each first sets its last one aside, under a
/// name with its step. Once all have written, exchange.json names the new step, and only then do the old ones go.
///
/// Every rank has one of these, and makes the same calls. Only the first writes the two files.
class ExchangeFiles {
public:
    /// Reads exchange.json if `resumes`. Throws InputError if that or exchange.csv is not as the set left it.
    ExchangeFiles(std::filesystem::path folder, const ReplicaPlan& plan, bool resumes, comm::Communicator& ranks);

    /// The step of the set's checkpoint; none if it has had none.
    [[nodiscard]] std::optional<std::int64_t> saved_step() const;

    ExchangeRecord& record() { return record_; }

    /// Gives one of this rank's replicas its checkpoint of `saved_step` back, after a kill within `save`.
    void recover(std::size_t number) const;

    /// Cuts exchange.csv back to the checkpoint, or starts it.
    void open();

    /// Adds a row with the present walkers.
    void add_row(std::int64_t step);

    /// Calls `save_replicas`, which must return when this rank's replicas have checkpoints of `step` on the disk.
    void save(std::int64_t step, const std::function<void()>& save_replicas);

    void close();

private:
    [[nodiscard]] std::filesystem::path checkpoint_of(std::size_t number) const;
    [[nodiscard]] std::filesystem::path set_aside(std::size_t number, std::int64_t step) const;

    std::filesystem::path folder_;
    comm::Communicator& ranks_;
    comm::Share share_;
    bool has_rows_;
    ExchangeCheckpoint saved_;
    ExchangeRecord record_;
    std::optional<OutputFile> rows_;
};

}  // namespace quadrel::md
