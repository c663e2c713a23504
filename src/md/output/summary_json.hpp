// The parts of summary.json and progress.json that are read back, by a later leg or by the report.
#pragma once

#include <nlohmann/json.hpp>
#include <string>

#include "md/output/history.hpp"

namespace quadrel::md {

// `parse_summary` and `history_in` throw a `nlohmann::json::exception` if what they read is not what a run writes.

nlohmann::ordered_json parse_summary(const std::string& text);

void add_history(nlohmann::ordered_json& summary, const History& history);

/// A summary that has no "legs" tells of its last leg alone.
History history_in(const nlohmann::ordered_json& summary);

}  // namespace quadrel::md
