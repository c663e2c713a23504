#include "md/output/exchange_record.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <numeric>

#include "quadrel/error.hpp"

namespace quadrel {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(FileMark, bytes, last_bytes)
}

namespace quadrel::md {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ExchangeRecord, walkers, attempts, accepted, turns)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ExchangeCheckpoint, step, earlier_step, rows, record)

std::optional<std::size_t> neighbour_in_round(std::size_t round, std::size_t state, std::size_t count) {
    const std::size_t first = count == 2 ? 0 : (round + 1) % 2;
    if (state < first) return {};
    const std::size_t partner = first + ((state - first) ^ 1U);
    return partner < count ? std::optional(partner) : std::nullopt;
}

ExchangeRecord::ExchangeRecord(std::size_t replicas)
    : walkers(replicas), attempts(replicas - 1), accepted(attempts), turns(replicas) {
    std::iota(walkers.begin(), walkers.end(), 0);
    turns.front() = 1;
}

void ExchangeRecord::count(std::size_t lower, bool is_accepted) {
    ++attempts[lower];
    if (!is_accepted) return;
    ++accepted[lower];
    std::swap(walkers[lower], walkers[lower + 1]);
    if (std::int64_t& at_bottom = turns[walkers.front()]; at_bottom % 2 == 0) ++at_bottom;
    if (std::int64_t& at_top = turns[walkers.back()]; at_top % 2 == 1) ++at_top;
}

std::vector<double> ExchangeRecord::acceptance() const {
    std::vector<double> shares(attempts.size());
    for (std::size_t pair = 0; pair < shares.size(); ++pair)
        shares[pair] = static_cast<double>(accepted[pair]) / std::max(1.0, static_cast<double>(attempts[pair]));
    return shares;
}

std::vector<std::int64_t> ExchangeRecord::round_trips() const {
    std::vector<std::int64_t> trips = turns;
    for (std::int64_t& each : trips) each = std::max<std::int64_t>(each - 1, 0) / 2;
    return trips;
}

std::string ExchangeCheckpoint::to_text() const {
    return nlohmann::json(*this).dump() + '\n';
}

ExchangeCheckpoint ExchangeCheckpoint::from_text(const std::string& text, std::size_t replicas,
                                                 const std::filesystem::path& source) {
    try {
        auto saved = nlohmann::json::parse(text).get<ExchangeCheckpoint>();
        const ExchangeRecord& record = saved.record;
        if (std::ranges::is_permutation(record.walkers, ExchangeRecord(replicas).walkers) &&
            record.turns.size() == replicas && record.attempts.size() + 1 == replicas &&
            record.accepted.size() + 1 == replicas)
            return saved;
    } catch (const nlohmann::json::exception&) {  // which is damage too
    }
    throw InputError(fmt::format("{}: the record of the exchanges is damaged", source.string()));
}

}  // namespace quadrel::md
