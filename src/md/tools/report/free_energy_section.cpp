#include "md/tools/report/free_energy_section.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <deque>
#include <nlohmann/json.hpp>
#include <numeric>

#include "base/digits.hpp"
#include "base/result_names.hpp"
#include "base/text_file.hpp"
#include "md/io/tables/columns.hpp"
#include "md/tools/report/run_record.hpp"
#include "md/tools/report/thermo_sections.hpp"

namespace quadrel::md {
namespace {

class FreeEnergySection {
public:
    using Json = nlohmann::ordered_json;

    FreeEnergySection(Page& page, const std::filesystem::path& folder, const Json& found,
                      const SetRecord::Varied& varied)
        : page_(page), folder_(folder), found_(found), varied_(varied), is_md_(found_.at("units") == "md") {}

    void add() {
        page_.add_heading("Free energy");
        for (std::string warning : found_.at("warnings")) {
            if (warning.starts_with("the") || warning.starts_with("replicas"))
                warning.front() = static_cast<char>(std::toupper(warning.front()));
            page_.add_warning(warning + '.');
        }
        if (found_.contains("value")) add_total();
        if (found_.contains("profile")) add_profile();
        if (found_.contains("overlap")) add_overlap();
        if (found_.contains("convergence")) add_convergence();
        page_.add_graphs(graphs_);
        if (found_.contains("states")) add_states();
    }

private:
    [[nodiscard]] std::string energy(const std::string& name) const { return name + (is_md_ ? " (kJ/mol)" : ""); }

    [[nodiscard]] std::string title_of(const Json& variable) const {
        return variable.at("name").get<std::string>() + (variable.at("is_angle").get<bool>() ? " (degrees)"
                                                         : is_md_                            ? " (nm)"
                                                                                             : "");
    }

    static std::string text_of(const Json& figure) {
        return with_error({figure.at("value"), figure.at("error"), true});
    }

    /// A graph only looks at its numbers, so they are kept here.
    std::span<const double> keep(std::vector<double> numbers) { return numbers_.emplace_back(std::move(numbers)); }

    std::span<const double> keep_each(const Json& items, const std::string& pointer) {
        std::vector<double> numbers;
        for (const Json& item : items) numbers.push_back(item.at(Json::json_pointer(pointer)));
        return keep(std::move(numbers));
    }

    std::span<const double> counting(std::size_t count, double first) {
        std::vector<double> numbers(count);
        std::iota(numbers.begin(), numbers.end(), first);
        return keep(std::move(numbers));
    }

    void add_graph(std::string x_name, std::string y_name, std::span<const double> x,
                   std::vector<Graph::Curve> curves) {
        const auto fits = [&](const Graph::Curve& curve) {
            return curve.values.size() == x.size() && (curve.errors.empty() || curve.errors.size() == x.size());
        };
        if (!x.empty() && std::ranges::is_sorted(x) && std::ranges::all_of(curves, fits))
            graphs_.push_back({std::move(x_name), std::move(y_name), x, std::move(curves)});
    }

    void add_total() {
        std::vector<std::pair<std::string, std::string>> facts{
            {energy("First state less last, by MBAR"), text_of(found_)},
            {"The same by integration", text_of(found_.at("integration"))}};
        if (found_.contains("standard_state"))
            facts.emplace_back("From the standard state", text_of(found_.at("standard_state")));
        page_.add_facts(facts);
        page_.add_text(
            "± is one standard error. Integration also errs where the states lie far apart, so it is only a check.");
        const Json& states = found_.at("states");
        add_graph("Replica", energy("Free energy from the first state"), counting(states.size(), 0),
                  {{"", keep_each(states, "/free_energy/value"), keep_each(states, "/free_energy/error")}});
    }

    void add_profile() {
        const Json& variables = found_.at("variables");
        const std::optional<Columns>& rows = profile_ = read_rows(folder_ / results::profile);
        if (!rows) return page_.add_warning(fmt::format("The file {} has gone.", results::profile));
        if (variables.size() == 2) return add_map(variables.at(0), variables.at(1), *rows);
        page_.add_text(
            fmt::format("The numbers are in {}. The pale lines are one standard error away.", results::profile));
        add_graph(title_of(variables.at(0)), energy("Free energy"),
                  (*rows)[variables.at(0).at("name").get<std::string>()],
                  {{"", (*rows)["free_energy"], (*rows)["error"]}});
    }

    /// A profile over two variables, in bands of colour as on a relief map.
    void add_map(const Json& across, const Json& upwards, const Columns& rows) {
        constexpr std::size_t side = 480;
        constexpr std::array<Rgb, 8> colours{{{40, 30, 100},
                                              {45, 80, 150},
                                              {40, 125, 160},
                                              {50, 160, 140},
                                              {110, 190, 110},
                                              {180, 210, 90},
                                              {235, 220, 100},
                                              {250, 240, 190}}};
        constexpr Rgb unsampled{225, 225, 225};
        const std::span<const double> energies = rows["free_energy"];
        const double band = std::max(1e-9, std::ranges::max(energies) / colours.size());
        const auto pixels_of = [&](const Json& variable, double middle) {
            const double length = variable.at("to").get<double>() - variable.at("from").get<double>();
            const double share = (middle - variable.at("from").get<double>()) / length;
            const auto pixel = [&](double offset) {
                const double place = std::round(side * (share + offset / variable.at("bins").get<double>()));
                return place > 0 ? static_cast<std::size_t>(std::min<double>(place, side)) : 0;
            };
            return std::pair{pixel(-0.5), pixel(0.5)};
        };

        Picture picture{side, side, std::vector(side * side, unsampled)};
        const std::span<const double> xs = rows[across.at("name").get<std::string>()];
        const std::span<const double> ys = rows[upwards.at("name").get<std::string>()];
        for (std::size_t row = 0; row < rows.rows(); ++row) {
            const auto [left, right] = pixels_of(across, xs[row]);
            const auto [bottom, top] = pixels_of(upwards, ys[row]);
            const Rgb colour =
                colours[static_cast<std::size_t>(std::clamp<double>(energies[row] / band, 0, colours.size() - 1))];
            for (std::size_t y = bottom; y < top; ++y) {
                for (std::size_t x = left; x < right; ++x) picture.pixels[(side - 1 - y) * side + x] = colour;
            }
        }
        std::vector<Page::Swatch> legend;
        legend.reserve(colours.size() + 1);
        for (const Rgb& colour : colours)
            legend.push_back({"up to " + rounded(band * static_cast<double>(legend.size() + 1), 2), colour});
        legend.push_back({"too few samples", unsampled});
        const auto extent = [&](const Json& variable) {
            return fmt::format("{} from {:.4g} to {:.4g}", title_of(variable), variable.at("from").get<double>(),
                               variable.at("to").get<double>());
        };
        page_.add_picture(
            picture,
            fmt::format("{}. Across is {}, and upwards {}.", energy("Free energy"), extent(across), extent(upwards)),
            legend);
    }

    void add_overlap() {
        const Json& overlaps = found_.at("overlap");
        add_graph("Between replicas", "Overlap of neighbours", counting(overlaps.size(), 0.5),
                  {{"", keep_each(overlaps, "")}});
    }

    void add_convergence() {
        const Json& trace = found_.at("convergence");
        const bool is_total = found_.contains("value");
        const auto curve = [&](const char* name, const char* key) {
            return Graph::Curve{name, keep_each(trace.at(key), "/value"),
                                is_total ? keep_each(trace.at(key), "/error") : std::span<const double>{}};
        };
        add_graph("Share of the samples", energy(is_total ? "Free energy" : "RMS distance from the last profile"),
                  keep_each(trace.at("share"), ""), {curve("Forwards", "forward"), curve("Backwards", "backward")});
    }

    void add_states() {
        Page::Cells cells{{"Replica"}};
        for (const auto& [key, values] : varied_) cells.front().push_back(key);
        cells.front().insert(cells.front().end(),
                             {energy("Free energy"), "Overlap with next", "First step used", "Independent samples"});
        for (std::size_t number = 0; const Json& state : found_.at("states")) {
            std::vector<std::string>& row = cells.emplace_back(std::vector{std::to_string(number)});
            for (const auto& [key, values] : varied_) {
                if (number == values.size())
                    Place{find_summary(folder_).string()}.fail(
                        "this is not what a run writes: it has more states than replicas");
                row.push_back(values[number]);
            }
            const Json& overlaps = found_.at("overlap");
            row.insert(row.end(),
                       {text_of(state.at("free_energy")),
                        number < overlaps.size() ? fmt::format("{:.0f}%", 100 * overlaps.at(number).get<double>()) : "",
                        with_commas(state.at("first_step")), with_commas(state.at("independent_samples"))});
            ++number;
        }
        page_.add_table("States", cells);
    }

    Page& page_;
    const std::filesystem::path& folder_;
    const Json& found_;
    const SetRecord::Varied& varied_;
    bool is_md_;
    std::optional<Columns> profile_;
    std::deque<std::vector<double>> numbers_;
    std::vector<Graph> graphs_;
};

}  // namespace

void add_free_energy_section(Page& page, const std::filesystem::path& folder, const SetRecord::Varied& varied) {
    const std::filesystem::path source = find_summary(folder);
    const auto summary = nlohmann::ordered_json::parse(read_whole(source), nullptr, false);
    try {
        if (summary.contains("free_energy")) FreeEnergySection(page, folder, summary.at("free_energy"), varied).add();
    } catch (const nlohmann::json::exception& error) {
        Place{source.string()}.fail(fmt::format("this is not what a run writes: {}", error.what()));
    }
}

}  // namespace quadrel::md
