#include "md/output/set_summary.hpp"

#include <nlohmann/json.hpp>

namespace quadrel::md {

std::string summarize_set(const RunSpec& first, const SetStatus& status) {
    using Json = nlohmann::ordered_json;
    const ReplicaPlan& plan = *first.replicas;
    const RunLeg& leg = status.leg;
    Json varied = Json::object();
    for (const ReplicaPlan::Variation& variation : plan.variations) {
        for (const std::string& text : variation.values) {
            const Json value = Json::parse(text, nullptr, false);
            varied[variation.key].push_back(value.is_discarded() ? Json(text) : value);
        }
    }
    Json speed{{"steps", leg.last_step - leg.first_step}, {"seconds", status.seconds}};
    if (leg.last_step > leg.first_step)
        speed["us_per_step"] = 1e6 * status.seconds / static_cast<double>(leg.last_step - leg.first_step);

    Json summary{{"version", leg.version},
                 {"replicas", plan.count},
                 {"atoms", first.system.size()},
                 {"steps", leg.last_step},
                 {"last_step", status.last_step},
                 {"finished", status.state == "finished"},
                 {"state", status.state},
                 {"failed", status.failed},
                 {"seed", first.seed},
                 {"device", leg.device},
                 {"device_description", leg.device_description},
                 {"precision", leg.precision},
                 {"ranks", leg.ranks},
                 {"varied", varied},
                 {"speed", speed}};
    if (const ExchangeRecord* record = status.exchange) {
        summary["exchange"] = {{"every", plan.exchange_every},
                               {"attempts", record->attempts},
                               {"acceptance", record->acceptance()},
                               {"round_trips", record->round_trips()},
                               {"walkers", record->walkers}};
    }
    return summary.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace quadrel::md
