#include "html/page.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "quadrel/probe.hpp"

namespace quadrel::probe {
namespace {

Page::Cells cells_of(const Table& table) {
    Page::Cells cells{{table.row_name}};
    for (const Column& column : table.columns) cells[0].push_back(fmt::format("{} ({})", column.name, column.unit));
    for (const Row& row : table.rows) {
        cells.push_back({row.label});
        for (const std::optional<Figure>& figure : row.figures) cells.back().push_back(figure ? as_text(*figure) : "");
    }
    return cells;
}

/// One for each unit, of the figures that were timed.
std::vector<Plot> plots_of(const Table& table) {
    std::vector<Plot> plots;
    for (std::size_t column = 0; column < table.columns.size(); ++column) {
        const auto& [name, unit] = table.columns[column];
        Plot::Series series{name, {}};
        std::vector<std::string> labels;
        for (const Row& row : table.rows) {
            const std::optional<Figure>& figure = row.figures[column];
            if (figure && figure->spread)
                series.points.push_back({labels.size(), figure->value, figure->value * *figure->spread});
            labels.push_back(row.label);
        }
        if (series.points.empty()) continue;
        auto plot = std::ranges::find(plots, unit, &Plot::y_name);
        if (plot == plots.end()) plot = plots.insert(plot, {table.row_name, unit, labels, {}});
        plot->series.push_back(series);
    }
    return plots;
}

}  // namespace

std::string as_html(const Findings& findings) {
    Page page("Quadrel probe");
    page.add_text(
        fmt::format("{} ({}). Each figure is the median of seven timings; ± is half the range of the middle five.",
                    findings.device, findings.device_description));
    if (!findings.caveat.empty()) page.add_warning(findings.caveat);
    for (const Experiment& experiment : findings.experiments) {
        page.add_heading(experiment.question);
        page.add_text(experiment.conclusion);
        for (const Table& table : experiment.tables) page.add_table(table.title, cells_of(table), plots_of(table));
    }
    return page.html();
}

}  // namespace quadrel::probe
