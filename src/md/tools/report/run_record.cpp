#include "md/tools/report/run_record.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <nlohmann/json.hpp>

#include "base/digits.hpp"
#include "base/progress.hpp"
#include "base/text_file.hpp"
#include "md/io/common/atom_lines.hpp"
#include "md/output/results_folder.hpp"
#include "md/output/summary_json.hpp"

namespace quadrel::md {
namespace {

namespace fs = std::filesystem;
using json = nlohmann::ordered_json;

std::string count_in(const json& object, const char* key) {
    return with_commas(object.at(key).get<std::int64_t>());
}

std::string describe_status(const json& summary, const fs::path& source) {
    if (summary.at("finished").get<bool>()) return fmt::format("Finished after {} steps.", count_in(summary, "steps"));
    const std::string reach = fmt::format("step {} of {}", count_in(summary, "steps"), count_in(summary, "last_step"));
    if (summary.at("state") == "failed") return fmt::format("Failed near {}.", reach);
    if (summary.at("state") == "stopped")
        return fmt::format("Stopped at {}; the same command goes on from there.", reach);

    // A run writes the file twice a minute.
    std::error_code ignored;
    const std::chrono::duration<double> age = fs::file_time_type::clock::now() - fs::last_write_time(source, ignored);
    if (ignored || age < std::chrono::minutes(2)) return fmt::format("Not finished: it has just passed {}.", reach);
    return fmt::format("Not finished, and perhaps killed: it passed {}, and has been silent for {}.", reach,
                       describe_duration(age.count()));
}

std::string describe_pace(const json& speed) {
    if (!speed.contains("us_per_step")) return "not yet known";
    const std::string daily =
        speed.value("ns_per_day", json()).is_number() ? rounded(speed.at("ns_per_day"), 4) + " ns/day, " : "";
    return fmt::format("{}{} µs a step, over {} steps in {}", daily, rounded(speed.at("us_per_step"), 4),
                       count_in(speed, "steps"), describe_duration(speed.at("seconds")));
}

/// What `describe` says of the legs; if that is not the same for all, with the steps that each text holds for.
std::string across_legs(const std::vector<RunLeg>& legs, std::string (*describe)(const RunLeg&)) {
    struct Span {
        std::string text;
        std::int64_t first_step;
        std::int64_t last_step;
    };
    std::vector<Span> spans;
    for (const RunLeg& leg : legs) {
        std::string text = describe(leg);
        if (text.empty()) continue;
        if (spans.empty() || spans.back().text != text) spans.push_back({std::move(text), leg.first_step, 0});
        spans.back().last_step = leg.last_step;
    }
    if (spans.size() == 1) return spans.front().text;
    std::vector<std::string> parts;
    parts.reserve(spans.size());
    for (const auto& [text, first, last] : spans)
        parts.push_back(fmt::format("{} for steps {} to {}", text, with_commas(first), with_commas(last)));
    return fmt::format("{}", fmt::join(parts, "; "));
}

std::string device_of(const RunLeg& leg) {
    return leg.device_description.empty() ? leg.device : fmt::format("{} ({})", leg.device, leg.device_description);
}

/// Warnings, then notes. A warning that the last leg did not repeat may have been cured since, so it is marked.
std::vector<std::string> remarks_of(const History& history) {
    std::vector<std::string> lines;
    for (const std::string& warning : history.warnings()) {
        const bool is_present = std::ranges::count(history.legs.back().warnings, warning) > 0;
        lines.push_back(is_present ? warning : "From an earlier leg of the run: " + warning);
    }
    std::ranges::move(history.notes(), std::back_inserter(lines));
    return lines;
}

RunRecord::Facts overview_of(const json& summary, const std::vector<RunLeg>& legs, const Units& units) {
    RunRecord::Facts facts{
        {"Atoms", count_in(summary, "atoms")},
        {"Simulated time", rounded(summary.at("time"), 6) + (units == md_units ? " ps" : ", in reduced units")},
        {"Speed", describe_pace(summary.at("speed"))},
        {"Device", across_legs(legs, device_of)},
        {"Precision", across_legs(legs, [](const RunLeg& leg) { return leg.precision; })},
        {"Seed", std::to_string(summary.at("seed").get<std::uint64_t>())},
        {"Quadrel", across_legs(legs, [](const RunLeg& leg) { return leg.version; })}};
    if (const std::string ranks = across_legs(legs, [](const RunLeg& leg) { return std::to_string(leg.ranks); });
        ranks != "1")
        facts.emplace_back("Ranks", ranks);
    if (const json barostat = summary.value("barostat", json()); !barostat.is_null()) {
        facts.emplace_back("Barostat", fmt::format("{} of {} moves accepted", count_in(barostat, "accepted"),
                                                   count_in(barostat, "trials")));
    }
    return facts;
}

/// A `Simulation` may go on past the end of the stages, to `last_step`, under the last one that has a time step.
std::vector<RunRecord::ScheduledStage> periods_of(const json& settings, double last_step) {
    const auto is_elastic = [](const json& body) { return body.is_null() || body.value("restitution", 1.0) == 1; };
    const json& walls = settings.at("walls");
    const bool loses_nothing =
        !settings.value("biases_do_work", false) && settings.value("collisions_conserve_energy", true) &&
        is_elastic(settings.at("collisions")) && std::all_of(walls.begin(), walls.end(), is_elastic);

    std::vector<RunRecord::ScheduledStage> periods;
    RunRecord::ScheduledStage period;
    const json& stages = settings.at("stages");
    const auto open_ended =
        std::find_if(stages.rbegin(), stages.rend(), [](const json& s) { return s.contains("dt"); });
    for (const json& stage : stages) {
        double steps = std::max(0.0, stage.value("steps", 0.0));
        if (open_ended != stages.rend() && &stage == &*open_ended)
            steps = std::max(steps, last_step - period.last_step);
        const json stiffnesses = stage.value("restraints", json::object());
        const bool ramps =
            std::any_of(stiffnesses.begin(), stiffnesses.end(), [](const json& each) { return each.is_object(); });
        period.name = stage.value("name", std::to_string(periods.size() + 1));
        period.first_step = period.last_step;
        period.last_step += steps;
        if (steps > 0) period.end_time += steps * stage.at("dt").get<double>();
        period.conserves_energy =
            loses_nothing && !stage.contains("thermostat") && !stage.contains("compress") && !ramps;
        periods.push_back(period);
    }
    return periods;
}

/// The forces are given as they came out, since an input may have set them. All else is as the run file has it.
RunRecord::Facts settings_of(const json& settings, const fs::path& identity) {
    RunRecord::Facts facts;
    for (const json& file : settings.at("files")) facts.emplace_back("input", file);
    for (const auto& [key, value] : settings.at("forces").items()) {
        if (value.is_primitive() && !value.is_null()) facts.emplace_back("forces." + key, value.dump());
    }
    if (!fs::exists(identity)) return facts;
    for (const auto& [key, value] : RunIdentity::from_text(read_whole(identity), identity).settings) {
        if (!key.starts_with("forces.")) facts.emplace_back(key, value);
    }
    return facts;
}

}  // namespace

fs::path find_summary(const fs::path& folder) {
    const Place place{folder.string()};
    std::error_code ignored;
    if (!fs::is_directory(folder, ignored)) {
        place.fail(fs::exists(folder, ignored) ? "this is a file; name the folder of a run's results, such as RUN.out"
                                               : "there is no such folder");
    }
    for (const char* name : {results::summary, results::progress}) {
        if (fs::exists(folder / name, ignored)) return folder / name;
    }
    place.fail(fmt::format("this folder holds no run: it has neither {} nor {}", results::summary, results::progress));
}

RunRecord::RunRecord(const fs::path& results_folder) : folder(results_folder) {
    const fs::path source = find_summary(folder);
    try {
        const json summary = parse_summary(read_whole(source));
        const json& given = summary.at("settings");
        units = given.at("units") == "md" ? md_units : reduced_units;
        dimensions = given.at("dimensions") == 2 ? 2 : 3;
        periodic = given.value("periodic", periodic);
        mass = given.value("mass", 0.0);
        const json analysis = given.value("analysis", json::object());
        for (const auto& [key, value] : analysis.items()) {
            if (key.ends_with("_every") && value > 0) analyses.insert(key.substr(0, key.rfind('_')));
        }
        relaxation_k = analysis.value("relaxation_k", 0.0);
        has_variables = !given.value("variables", json::array()).empty();
        lipids = given.value("lipids", 0.0);
        degrees_of_freedom = summary.value("degrees_of_freedom", 0.0);
        for (std::size_t type = 0; const json& size : given.value("sizes", json::array()))
            sizes[as_column(given.at("types").at(type++).get<std::string>())] = size;
        periods = periods_of(given, summary.at("steps"));
        const json& forces = given.at("forces");
        has_bare_cutoff = forces.at("cutoff").is_number() && forces.at("cutoff") != 0 && forces.at("shift") == false &&
                          forces.at("switch").is_null();

        status = describe_status(summary, source);
        const History history = history_in(summary);
        warnings = remarks_of(history);
        overview = overview_of(summary, history.legs, units);
        for (const json& file : given.at("files")) inputs.emplace_back(file.get<std::string>());
        settings = settings_of(given, folder / results::identity);
    } catch (const json::exception& error) {
        Place{source.string()}.fail(fmt::format("this is not what a run writes: {}", error.what()));
    }
}

std::string RunRecord::with_unit(const std::string& name, const char* unit) const {
    return units == md_units && *unit != 0 ? fmt::format("{} ({})", name, unit) : name;
}

}  // namespace quadrel::md
