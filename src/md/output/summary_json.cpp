#include "md/output/summary_json.hpp"

namespace quadrel::md {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Checksum, bytes, crc32)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RowsChecksum, file, step, checksum)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CutoffEnergy, value, error)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(EnergyReading, step, total, kinetic, ripple, round_off, at_cutoff)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(EnergyBaseline, stage, reading, has_warned)

namespace {

using nlohmann::ordered_json;

/// A summary has these keys for its last leg, and each of its "legs" has them too.
RunLeg leg_in(const ordered_json& object, std::int64_t first_step, std::int64_t last_step) {
    const std::vector<std::string> none;
    return {first_step,
            last_step,
            object.at("version"),
            object.at("device"),
            object.at("device_description"),
            object.at("precision"),
            object.value("ranks", 1),
            object.value("notes", none),
            object.value("warnings", none)};
}

}  // namespace

ordered_json parse_summary(const std::string& text) {
    // Deeper nesting than a summary has would overflow the stack when a part is copied.
    constexpr int max_depth = 16;
    return ordered_json::parse(text, [](int depth, ordered_json::parse_event_t /*event*/, ordered_json& /*part*/) {
        if (depth > max_depth) throw ordered_json::other_error::create(0, "it is nested too deep", nullptr);
        return true;
    });
}

void add_history(ordered_json& summary, const History& history) {
    for (const RunLeg& leg : history.legs) {
        summary["legs"].push_back({{"first_step", leg.first_step},
                                   {"last_step", leg.last_step},
                                   {"version", leg.version},
                                   {"device", leg.device},
                                   {"device_description", leg.device_description},
                                   {"precision", leg.precision},
                                   {"ranks", leg.ranks},
                                   {"notes", leg.notes},
                                   {"warnings", leg.warnings}});
    }
    summary["for_resuming"] = nlohmann::json{{"had_checkpoint", history.had_checkpoint},
                                             {"checksums", history.checksums},
                                             {"energy_baselines", history.baselines}};
}

History history_in(const ordered_json& summary) {
    History history;
    if (!summary.contains("legs")) {
        const std::int64_t last_step = summary.at("steps");
        const std::int64_t first_step = last_step - summary.at("speed").value("steps", std::int64_t{0});
        history.legs = {leg_in(summary, first_step, last_step)};
        history.had_checkpoint = first_step > 0 || summary.value("state", "") == "stopped";
        return history;
    }
    for (const ordered_json& leg : summary.at("legs")) {
        history.legs.push_back(leg_in(leg, leg.at("first_step"), leg.at("last_step")));
    }
    const nlohmann::json memory = summary.at("for_resuming");
    memory.at("had_checkpoint").get_to(history.had_checkpoint);
    memory.at("checksums").get_to(history.checksums);
    memory.at("energy_baselines").get_to(history.baselines);
    return history;
}

}  // namespace quadrel::md
