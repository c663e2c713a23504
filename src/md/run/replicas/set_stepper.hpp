#pragma once

#include <deque>
#include <optional>

#include "md/output/exchange_record.hpp"
#include "md/run/replicas/replica_set.hpp"

namespace quadrel::md {

/// Takes a set of replicas through their steps and exchanges on one rank, and writes no files. It is to a set what a
/// Stepper is to one simulation.
class SetStepper {
public:
    /// The arguments are those of a ReplicaSet. Throws InputError on several ranks.
    SetStepper(const RunSpec& first, const ReplicaSet::Reader& read, const Options& options, bool profiles = false);

    [[nodiscard]] ReplicaSet& set() { return set_; }
    [[nodiscard]] Stepper& operator[](std::size_t index) { return *steppers_[index]; }
    [[nodiscard]] std::int64_t step() const { return steppers_.front()->step(); }
    [[nodiscard]] const ExchangeRecord& record() const { return record_; }

    /// Calls `job` with each replica's index and stepper, as `ReplicaSet::for_each` does.
    void for_each(const std::function<void(std::size_t, Stepper&)>& job);

    void advance(std::int64_t steps);

private:
    ReplicaSet set_;
    std::deque<std::optional<Stepper>> steppers_;
    ExchangeRecord record_;
};

}  // namespace quadrel::md
