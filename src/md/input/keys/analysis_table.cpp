#include "md/input/keys/analysis_table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "md/input/selection/selection.hpp"
#include "md/model/wrapping.hpp"

namespace quadrel::md {
namespace {

constexpr std::size_t default_bins = 200;
constexpr std::int64_t max_bins = 4096;

/// A liquid has little structure left beyond so many shells of neighbours.
constexpr double default_shells = 4;

void require_cell(const Setting& setting, const System& system) {
    if (!system.box.has_cell()) setting.fail("needs a volume, but the system has no box");
}

double read_range(const Setting& rdf, const System& system) {
    const double limit = system.box.narrowest_period() / 2;
    const Setting* range = rdf.find("range");
    if (range == nullptr) {
        const double spacing =
            std::pow(system.box.volume() / static_cast<double>(system.size()), 1.0 / system.dimensions);
        return std::min(limit, default_shells * std::max(spacing, system.largest_diameter()));
    }
    constexpr double round_off = 1e-9;  // lets the limit pass as the message prints it
    if (range->positive() > limit * (1 + round_off)) {
        range->fail(fmt::format("must be at most half the box, {:.10g}, not {}", limit, range->real()));
    }
    return std::min(range->real(), limit);
}

void read_rdf(const Setting& rdf, const System& system, AnalysisRequest& analysis) {
    require_cell(rdf, system);
    analysis.rdf_every = rdf.at("every").whole(0);
    analysis.rdf_range = read_range(rdf, system);
    const Setting* bins = rdf.find("bins");
    analysis.rdf_bins = bins != nullptr ? static_cast<std::size_t>(bins->whole(1, max_bins)) : default_bins;
}

void check_start(const Setting& start, const std::vector<Stage>& stages) {
    std::int64_t last_step = 0;
    for (const Stage& stage : stages) last_step += stage.steps;
    if (stages.empty() || start.whole(0) <= last_step) return;
    start.fail(
        fmt::format("is {}, but the run ends at step {}, so nothing would be sampled", start.whole(0), last_step));
}

/// The atoms are put together once, as a frame would have them, and from then on are followed through the periodic
/// faces. So a complex is never torn apart, and a sample costs no search for contacts.
void read_shape(const Setting& table, const RunSpec& spec, ShapeRequest& shape) {
    shape.every = table.at("every").whole(0);
    const Box& box = spec.system.box;
    const std::vector<Vec3> laps = Wrapping(spec.system).laps(box, spec.state.positions);
    for (const std::uint32_t id : shape.atoms) {
        shape.input_positions.push_back(spec.state.positions[id] + combine(box.vectors, laps[id]));
        shape.laps.push_back(laps[id]);
    }
}

}  // namespace

void select_for_analysis(const Setting& run_file, const Hydrogens& hydrogens, Structure& structure,
                         AnalysisRequest& analysis) {
    const Setting* table = run_file.find("analysis");
    if (table == nullptr) return;
    if (const Setting* rmsd = table->find("rmsd"))
        analysis.rmsd.atoms = select_atoms(rmsd->at("atoms"), structure, hydrogens, Massless::included);
    if (const Setting* gyration = table->find("gyration"))
        analysis.gyration.atoms = select_atoms(gyration->at("atoms"), structure, hydrogens, Massless::left_out);
}

void read_analysis(const Setting& table, RunSpec& spec) {
    AnalysisRequest& analysis = spec.analysis;
    if (const Setting* start = table.find("start")) {
        analysis.start = start->whole(0);
        check_start(*start, spec.stages);
    }
    if (const Setting* rdf = table.find("rdf")) read_rdf(*rdf, spec.system, analysis);
    if (const Setting* msd = table.find("msd")) analysis.msd_every = msd->at("every").whole(0);
    if (const Setting* rmsd = table.find("rmsd")) read_shape(*rmsd, spec, analysis.rmsd);
    if (const Setting* gyration = table.find("gyration")) read_shape(*gyration, spec, analysis.gyration);
    if (const Setting* tensor = table.find("pressure_tensor")) {
        analysis.pressure_tensor = tensor->flag();
        if (analysis.pressure_tensor) require_cell(*tensor, spec.system);
    }
}

}  // namespace quadrel::md
