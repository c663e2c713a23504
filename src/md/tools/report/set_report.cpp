#include "md/tools/report/set_report.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "base/digits.hpp"
#include "base/text_file.hpp"
#include "md/input/keys/replica_table.hpp"
#include "md/output/exchange_record.hpp"
#include "md/output/results_folder.hpp"
#include "md/tools/report/free_energy_section.hpp"
#include "md/tools/report/thermo_sections.hpp"

namespace quadrel::md {
namespace {

/// A table for each stage, with a row for each replica that has got there.
void add_replica_means(Page& page, const SetRecord& set) {
    std::vector<std::pair<std::string, Page::Cells>> tables;
    for (std::size_t number = 0; number < set.replicas.size(); ++number) {
        if (!exists(set.replicas[number] / results::thermo)) continue;
        const RunRecord record(set.replicas[number]);
        const RunSeries series(record);
        if (series.find("total") == nullptr) continue;
        tables.resize(std::max(tables.size(), record.periods.size()));
        for (std::size_t stage = 0; stage < record.periods.size(); ++stage) {
            if (series.find("total")->settled_in(record.periods[stage]).size() < 2) continue;
            std::vector<std::string> headings{"Replica"};
            std::vector row{std::to_string(number)};
            for (const auto& [key, values] : set.varied) headings.push_back(key), row.push_back(values.at(number));
            for (const auto& [title, quantity] : quantities_of(record, series)) {
                const std::span<const double> values = quantity.settled_in(record.periods[stage]);
                headings.push_back(title);
                row.push_back(values.size() < 2 ? "" : with_error(block_average(values)));
            }
            auto& [name, cells] = tables[stage];
            name = record.periods[stage].name;
            if (cells.empty() || cells.back().size() != headings.size()) cells.push_back(headings);
            cells.push_back(row);
        }
    }
    page.add_heading("Means");
    page.add_text(
        "The first fifth of each stage is left out. ± is one standard error, and a * marks one that may be "
        "larger. Each replica's folder gives a report of its own.");
    for (const auto& [name, cells] : tables) {
        if (!cells.empty()) page.add_table("Stage " + name, cells);
    }
}

/// The rows of exchange.csv, played again. So a set that is still running has its figures too.
struct ExchangeHistory {
    ExchangeHistory(const Columns& rows, std::size_t count)
        : record(count), states(count, std::vector<double>(rows.rows())) {
        std::vector<std::span<const double>> walkers;
        for (std::size_t state = 0; state < count; ++state) walkers.push_back(rows[replica_folder_name(state)]);
        for (std::size_t row = 0; row < rows.rows(); ++row) {
            for (std::size_t lower = 0; row > 0 && lower + 1 < count; ++lower) {
                if (neighbour_in_round(row, lower, count) == lower + 1)
                    record.count(lower, walkers[lower][row] != walkers[lower][row - 1]);
            }
            for (std::size_t state = 0; state < count; ++state)
                states[record.walkers[state]][row] = static_cast<double>(state);
        }
    }

    ExchangeRecord record;
    std::vector<std::vector<double>> states;  ///< by walker, and then by row
};

void add_exchanges(Page& page, const SetRecord& set, const Columns& rows) {
    constexpr double least_acceptance = 0.1;
    constexpr std::size_t most_graphs = 8;
    const std::size_t count = set.replicas.size();
    const ExchangeHistory history(rows, count);
    page.add_heading("Exchanges");

    Page::Cells pairs{{"Replicas", "Attempts", "Accepted"}};
    for (std::size_t lower = 0; const double share : history.record.acceptance()) {
        const std::int64_t attempts = history.record.attempts[lower];
        const std::string name = fmt::format("{} and {}", lower, lower + 1);
        pairs.push_back({name, with_commas(attempts), attempts > 0 ? fmt::format("{:.1f}%", 100 * share) : ""});
        if (attempts >= 20 && share < least_acceptance)
            page.add_warning(fmt::format("Replicas {} seldom exchange; put another between them.", name));
        ++lower;
    }
    page.add_table("Acceptance", pairs);

    Page::Cells walkers{{"Walker", "Round trips", "Lowest replica", "Highest replica"}};
    std::vector<Graph> graphs;
    for (std::size_t walker = 0; const std::int64_t trips : history.record.round_trips()) {
        const std::vector<double>& states = history.states[walker];
        const auto [lowest, highest] = std::ranges::minmax(states);
        walkers.push_back(
            {std::to_string(walker), with_commas(trips), fmt::format("{}", lowest), fmt::format("{}", highest)});
        if (walker % ((count - 1) / most_graphs + 1) == 0)
            graphs.push_back(
                {"Step", fmt::format("Replica of walker {}", walker), rows.rising("step"), {{"", states}}});
        ++walker;
    }
    page.add_text(
        "A walker is a configuration, named by the replica that it started in. A round trip takes it from the "
        "first replica to the last and back.");
    page.add_table("Walkers", walkers);
    page.add_graphs(graphs);
}

}  // namespace

std::optional<SetRecord> SetRecord::of(const std::filesystem::path& folder) {
    const std::filesystem::path source = find_summary(folder);
    const auto summary = nlohmann::ordered_json::parse(read_whole(source), nullptr, false);
    if (!summary.is_object() || !summary.contains("replicas")) return {};
    try {
        const auto count = std::min(summary.at("replicas").get<std::size_t>(), max_replicas);
        SetRecord set{
            folder, {}, summary.at("state"), summary.at("failed"), {}, {}, summary.contains("exchange") && count > 1};
        for (std::size_t number = 0; number < count; ++number)
            set.replicas.push_back(folder / replica_folder_name(number));
        set.overview = {{"Replicas", std::to_string(count)},
                        {"Atoms in each", with_commas(summary.at("atoms").get<std::int64_t>())},
                        {"Device", summary.at("device_description")},
                        {"Precision", summary.at("precision")},
                        {"Seed", summary.at("seed").dump()}};
        if (const auto& speed = summary.at("speed"); speed.contains("us_per_step"))
            set.overview.emplace_back("A step of all", rounded(speed.at("us_per_step"), 3) + " µs");
        for (const auto& [key, values] : summary.at("varied").items()) {
            std::vector<std::string>& texts = set.varied.emplace_back(key, std::vector<std::string>{}).second;
            for (std::size_t number = 0; number < count; ++number)
                texts.push_back(values.at(number).is_string() ? values.at(number).get<std::string>()
                                                              : values.at(number).dump());
        }
        return set;
    } catch (const nlohmann::json::exception& error) {
        Place{source.string()}.fail(fmt::format("this is not what a run writes: {}", error.what()));
    }
}

std::string report_of_set(const SetRecord& set) {
    Page page("Quadrel replicas: " + std::filesystem::canonical(set.folder).filename().string());
    page.add_text(set.state == "finished" ? "The set has finished."
                                          : "The set has not finished. Its state is: " + set.state + '.');
    page.add_facts(set.overview);
    for (const std::size_t number : set.failed)
        page.add_warning(fmt::format("Replica {} has failed. The report of its own folder says why.", number));
    for (const std::filesystem::path& replica : set.replicas) {
        if (set.state == "finished" && !exists(replica))
            page.add_warning(fmt::format("The folder {} has gone.", replica.filename().string()));
    }
    add_free_energy_section(page, set.folder, set.varied);
    add_replica_means(page, set);
    if (const std::optional<Columns> rows = set.exchanges ? read_rows(set.folder / results::exchange) : std::nullopt)
        add_exchanges(page, set, *rows);
    return page.html();
}

}  // namespace quadrel::md
