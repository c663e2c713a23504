#include "quadrel/report.hpp"

#include <fmt/core.h>

#include "base/output_check.hpp"
#include "base/output_file.hpp"
#include "base/words.hpp"
#include "html/page.hpp"
#include "md/io/tables/columns.hpp"
#include "md/output/results_folder.hpp"
#include "md/tools/report/analysis_section.hpp"
#include "md/tools/report/frame_section.hpp"
#include "md/tools/report/free_energy_section.hpp"
#include "md/tools/report/run_record.hpp"
#include "md/tools/report/set_report.hpp"
#include "md/tools/report/thermo_sections.hpp"

namespace quadrel::md {
namespace {

void add_variables_section(Page& page, const RunRecord& record) {
    const std::optional<Columns> rows =
        record.has_variables ? read_rows(record.folder / results::variables) : std::nullopt;
    if (!rows) return;
    std::vector<Graph> graphs;
    for (const std::string& name : rows->names()) {
        if (is_one_of(name, "step time log_weight") || name.ends_with("_centre")) continue;
        Graph& graph = graphs.emplace_back(
            Graph{record.with_unit("Time", "ps"), name, rows->rising("time"), {{"", (*rows)[name]}}});
        if (rows->has(name + "_centre"))
            graph.curves = {{name, (*rows)[name]}, {"centre of the bias", (*rows)[name + "_centre"]}};
    }
    page.add_heading("Variables");
    page.add_graphs(graphs);
}

std::string report_of(const RunRecord& record) {
    Page page("Quadrel run: " + std::filesystem::canonical(record.folder).filename().string());
    page.add_text(record.status);
    page.add_facts(record.overview);
    if (!record.warnings.empty()) page.add_heading("Warnings and notes");
    for (const std::string& warning : record.warnings) page.add_warning(warning);
    add_free_energy_section(page, record.folder);

    if (const RunSeries series(record); series.find("total") != nullptr) {
        add_thermo_sections(page, record, series);
    } else {
        page.add_warning(
            fmt::format("There is no row in {}, so there are no plots over time and no means.", results::thermo));
    }
    add_variables_section(page, record);
    add_analysis_section(page, record);
    add_frame_section(page, record);
    page.add_heading("Settings");
    page.add_facts(record.settings);
    return page.html();
}

}  // namespace
}  // namespace quadrel::md

namespace quadrel {

std::filesystem::path write_report(const std::filesystem::path& folder, const std::filesystem::path& page) {
    if (const std::string ending = lower_case(page.extension().string());
        !page.empty() && !is_one_of(ending, ".html .htm"))
        Place{page.string()}.fail("the name of the page must end in .html");
    const std::optional<md::SetRecord> set = md::SetRecord::of(folder);
    const std::optional<md::RunRecord> record = set ? std::nullopt : std::optional(md::RunRecord(folder));
    std::filesystem::path path = page.empty() ? folder / results::report : page;
    std::error_code ignored;
    const bool is_the_runs_own =
        path.filename() == results::report && equivalent(absolute(path).parent_path(), folder, ignored);
    if (!is_the_runs_own)
        check_output(path, html_format, record ? record->inputs : std::vector<std::filesystem::path>{});
    replace_file(path, set ? md::report_of_set(*set) : md::report_of(*record));
    return path;
}

std::vector<StageMeans> stage_means(const std::filesystem::path& folder) {
    std::vector<StageMeans> stages;
    if (const std::optional<md::SetRecord> set = md::SetRecord::of(folder)) {
        for (std::size_t number = 0; number < set->replicas.size(); ++number) {
            if (!exists(set->replicas[number] / results::thermo)) continue;
            for (StageMeans& stage : stage_means(set->replicas[number]))
                stages.emplace_back(std::move(stage)).replica = number;
        }
        return stages;
    }
    const md::RunRecord record(folder);
    const md::RunSeries all_series(record);
    for (const md::RunRecord::ScheduledStage& period : record.periods) {
        StageMeans& stage = stages.emplace_back(StageMeans{period.name, {}});
        for (const md::TimeSeries& series : all_series.all()) {
            const std::span<const double> values = series.settled_in(period);
            if (values.size() == 1) stage.means[series.name] = {values.front(), std::nullopt};
            if (values.size() < 2) continue;
            const md::Estimate estimate = md::block_average(values);
            stage.means[series.name] = {estimate.mean, estimate.error};
        }
    }
    return stages;
}

}  // namespace quadrel
