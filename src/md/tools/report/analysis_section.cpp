#include "md/tools/report/analysis_section.hpp"

#include <fmt/core.h>

#include <list>

#include "base/digits.hpp"
#include "base/result_names.hpp"
#include "md/io/tables/columns.hpp"

namespace quadrel::md {
namespace {

Graph::Curve curve_of(const Columns& columns, const std::string& name) {
    const std::string error = name + "_error";
    return {name, columns[name], columns.has(error) ? columns[error] : std::span<const double>{}};
}

/// The column `main`, and those named after it. Only as many as there are colours.
std::vector<Graph::Curve> family_of(const Columns& columns, const std::string& main) {
    constexpr std::size_t most_curves = 8;
    std::vector<Graph::Curve> curves{curve_of(columns, main)};
    for (const std::string& name : columns.names()) {
        if (name.starts_with(main + '_') && !name.ends_with("_error") && curves.size() < most_curves)
            curves.push_back(curve_of(columns, name));
    }
    if (curves.size() == 1) curves.front().name.clear();
    return curves;
}

class AnalysisGraphs {
public:
    explicit AnalysisGraphs(const RunRecord& record) : record_(record) {
        if (const Columns* rows = read(results::rdf, "rdf")) add_rdf(*rows);
        if (const Columns* rows = read(results::structure_factor, "structure_factor"))
            graphs_.push_back({record.with_unit("k", "1/nm"), "S(k)", rows->rising("k"), family_of(*rows, "s")});
        if (const Columns* rows = read(results::msd, "msd")) {
            graphs_.push_back(
                {record.with_unit("Elapsed time", "ps"), msd_name(), rows->rising("elapsed"), family_of(*rows, "msd")});
        }
        if (const Columns* rows = read(results::relaxation, "relaxation")) add_relaxation(*rows);
        if (const Columns* rows = read(results::axis_profile, "profile")) add_profiles(*rows);
        if (const Columns* rows = read(results::viscosity, "viscosity"))
            add_over_lags(*rows, record.with_unit("Viscosity", "mPa s"), "viscosity");
    }

    [[nodiscard]] const std::vector<Graph>& all() const { return graphs_; }

private:
    /// Null if the run did not ask for `key`, or has no row of it.
    const Columns* read(const char* file, const char* key) {
        if (!record_.analyses.contains(key)) return nullptr;
        std::optional<Columns> rows = read_rows(record_.folder / file, Columns::Gaps::allowed);
        return rows ? &tables_.emplace_back(std::move(*rows)) : nullptr;
    }

    [[nodiscard]] std::string msd_name() const { return record_.with_unit("Mean squared displacement", "nm²"); }

    void add_rdf(const Columns& rows) {
        graphs_.push_back({record_.with_unit("r", "nm"), "g(r)", rows.rising("r"), family_of(rows, "g")});
        if (!std::filesystem::exists(record_.folder / results::final_pdb)) return;
        graphs_.back().ceiling = 5;
        graphs_.back().y_name += ", with the peaks of bonds cut off";
    }

    Graph& add_over_lags(const Columns& rows, const std::string& title, const std::string& column) {
        graphs_.push_back({record_.with_unit("Lag", "ps"), title, rows["time"], family_of(rows, column)});
        graphs_.back().is_logarithmic_in_x = true;
        return graphs_.back();
    }

    void add_relaxation(const Columns& rows) {
        add_over_lags(rows, msd_name() + ", over all origins", "msd").is_logarithmic_in_y = true;
        add_over_lags(rows, record_.with_unit("Fs(k, t) at k = " + rounded(record_.relaxation_k, 4), "1/nm"), "fs");
    }

    void add_profiles(const Columns& rows) {
        const auto add = [&](const std::string& title, const char* unit, std::vector<Graph::Curve> curves) {
            graphs_.push_back({record_.with_unit("Position", "nm"), record_.with_unit(title, unit),
                               rows.rising("position"), std::move(curves)});
        };
        add("Number density", record_.dimensions == 3 ? "1/nm³" : "1/nm²", family_of(rows, "density"));
        add("Temperature", "K", family_of(rows, "temperature"));
        std::vector<Graph::Curve> velocities;
        velocities.reserve(record_.dimensions);
        for (int axis = 0; axis < record_.dimensions; ++axis)
            velocities.push_back(curve_of(rows, fmt::format("v{}", "xyz"[axis])));
        add("Flow velocity", "nm/ps", std::move(velocities));
    }

    const RunRecord& record_;
    std::list<Columns> tables_;  ///< which the graphs point into
    std::vector<Graph> graphs_;
};

}  // namespace

void add_analysis_section(Page& page, const RunRecord& record) {
    const AnalysisGraphs graphs(record);
    if (graphs.all().empty()) return;
    page.add_heading("Structure and motion");
    page.add_graphs(graphs.all());
}

}  // namespace quadrel::md
