#pragma once

#include <string>
#include <vector>

#include "md/input/run_spec.hpp"
#include "md/output/exchange_record.hpp"
#include "md/output/history.hpp"

namespace quadrel::md {

/// Where a set of replicas stands.
struct SetStatus {
    std::string state;  ///< "running", "stopped", "failed" or "finished"
    RunLeg leg;
    std::int64_t last_step = 0;
    double seconds = 0;  ///< of this leg's steps
    const ExchangeRecord* exchange = nullptr;
    std::vector<std::size_t> failed{};  ///< the numbers of the replicas
};

/// The text of the set's summary.json, or until it has finished, of its progress.json. `first` is its first replica.
std::string summarize_set(const RunSpec& first, const SetStatus& status);

}  // namespace quadrel::md
