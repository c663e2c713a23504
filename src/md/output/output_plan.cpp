#include "md/output/output_plan.hpp"

#include <algorithm>

#include "base/result_names.hpp"
#include "md/averages/average.hpp"

namespace quadrel::md {

std::int64_t next_output_step(const std::vector<OutputSpan>& spans, std::int64_t step) {
    for (auto span = std::ranges::upper_bound(spans, step, {}, &OutputSpan::end_step); span != spans.end(); ++span) {
        const std::int64_t next = next_multiple(std::max(step, span->first_step), span->every);
        if (next <= span->end_step) return next;
    }
    return never;
}

void bring_forward(std::vector<OutputSpan>& spans, std::int64_t step, std::int64_t saved) {
    for (OutputSpan& span : spans) {
        span.first_step = brought_forward(span.first_step, step, saved);
        span.end_step = brought_forward(span.end_step, step, saved);
    }
}

std::vector<OutputSpan> plan_rows(const RunSpec& spec) {
    std::vector<OutputSpan> spans;
    const Schedule schedule(spec.stages);
    for (const auto& [stage, first_step, end_step, start_time] : schedule.dynamics_stages()) {
        const std::int64_t every = stage.output ? stage.output->thermo_every : spec.output.thermo_every;
        if (spans.empty() || spans.back().every != every) spans.push_back({first_step, end_step, every});
        spans.back().end_step = end_step;
    }
    if (spans.empty()) spans.emplace_back();
    return spans;
}

bool TrajectoryPlan::needs_topology() const {
    return request->trajectory_format == TrajectoryFormat::dcd || request->trajectory_format == TrajectoryFormat::xtc;
}

bool TrajectoryPlan::is_evenly_spaced() const {
    const auto breaks = [](const OutputSpan& a, const OutputSpan& b) {
        return a.dt != b.dt || a.end_step != b.first_step;
    };
    return std::ranges::adjacent_find(spans, breaks) == spans.end();
}

std::vector<TrajectoryPlan> plan_trajectories(const RunSpec& spec, const Records& records) {
    const Schedule schedule(spec.stages);
    const std::vector<ScheduledStage>& all = schedule.dynamics_stages();
    std::vector<TrajectoryPlan> plans{{results::trajectory_stem, &spec.output, {}, all.empty()}};

    auto scheduled = all.begin();
    for (const Stage& stage : spec.stages) {
        if (stage.minimize) continue;
        const ScheduledStage& at = *scheduled++;
        if (at.first_step < records.frames_from_step) continue;

        const OutputRequest& request = stage.output ? *stage.output : spec.output;
        const bool has_own_file = stage.output || records.main_trajectory_is_complete != 0;
        if (has_own_file) plans.push_back({plans.front().stem + '-' + stage.name, &request});
        TrajectoryPlan& plan = has_own_file ? plans.back() : plans.front();
        plan.spans.push_back({at.first_step, at.end_step, request.trajectory_every, stage.dynamics.dt});
        plan.has_step_zero = plan.has_step_zero || &at == &schedule.stage_after(0);
    }
    std::erase_if(plans, [&](const TrajectoryPlan& plan) {
        // The main trajectory stays even if no stage is left for it, since it may have frames to cut off.
        const bool may_have_frames = records.bytes_of(plan.name()) > 0 && records.main_trajectory_is_complete == 0;
        return plan.request->trajectory_every == 0 || (plan.spans.empty() && !plan.has_step_zero && !may_have_frames);
    });
    return plans;
}

bool may_grow(const TrajectoryPlan& plan, std::int64_t step) {
    return plan.stem == results::trajectory_stem || plan.spans.back().end_step >= step;
}

std::string final_name(FinalFormat format) {
    return format == FinalFormat::gro ? results::final_gro : format == FinalFormat::rst7 ? results::final_rst7 : "";
}

std::set<std::string> optional_results(const RunSpec& spec, const Records& records) {
    std::set<std::string> names;
    for (const TrajectoryPlan& plan : plan_trajectories(spec, records)) {
        names.insert(plan.name());
        if (plan.needs_topology()) names.insert({plan.stem + ".psf", plan.stem + ".pdb"});
    }
    if (spec.analysis.rmsd.every > 0) names.insert(results::rmsd);
    if (spec.analysis.gyration.every > 0) names.insert(results::gyration);
    for (const AskedAverage& asked : make_averages(spec)) names.insert(asked.file);
    if (!spec.system.variables.list.empty()) names.insert(results::variables);
    if (spec.system.variables.metadynamics) names.insert(results::profile);
    if (spec.system.alchemy) names.insert({results::alchemy, results::derivatives});
    if (spec.final_format != FinalFormat::none) names.insert(final_name(spec.final_format));
    return names;
}

}  // namespace quadrel::md
