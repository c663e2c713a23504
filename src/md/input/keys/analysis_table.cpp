#include "md/input/keys/analysis_table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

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

double mean_spacing(const System& system) {
    return std::pow(system.box.volume() / static_cast<double>(system.size()), 1.0 / system.dimensions);
}

std::size_t read_count(const Setting& table, const char* key, std::size_t usual) {
    const Setting* count = table.find(key);
    return count != nullptr ? static_cast<std::size_t>(count->whole(1, max_bins)) : usual;
}

double read_range(const Setting& rdf, const System& system) {
    const double limit = system.box.narrowest_period() / 2;
    const Setting* range = rdf.find("range");
    if (range == nullptr)
        return std::min(limit, default_shells * std::max(mean_spacing(system), system.largest_diameter()));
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
    analysis.rdf_bins = read_count(rdf, "bins", default_bins);
}

/// A liquid's first peak lies near 2 pi over the mean spacing.
double wave_number_of_spacing(const System& system) {
    return 2 * std::numbers::pi / mean_spacing(system);
}

StructureFactorRequest read_structure_factor(const Setting& table, const System& system) {
    constexpr std::size_t most_vectors = 100'000;
    if (!system.box.any_periodic()) table.fail("needs a periodic axis, which gives the wave vectors");
    const Setting* range = table.find("range");
    const StructureFactorRequest request{table.at("every").whole(0),
                                         range != nullptr ? range->positive() : 3 * wave_number_of_spacing(system),
                                         read_count(table, "bins", 100), read_count(table, "vectors", 24)};
    if (request.bins * request.vectors > most_vectors)
        table.fail(fmt::format("has {} bins of {} vectors, and the limit is {} in all", request.bins, request.vectors,
                               most_vectors));
    const Vec3 widths = system.box.widths();
    double widest = 0;
    for (std::size_t axis = 0; axis < 3; ++axis)
        widest = std::max(widest, system.box.periodic[axis] ? widths[axis] : 0);
    if (const double least = 2 * std::numbers::pi / widest; request.range <= least)
        table.fail(fmt::format("needs a `range` over {:.4g}, the least wave number that fits the box", least));
    return request;
}

RelaxationRequest read_relaxation(const Setting& table, const System& system) {
    const Setting* k = table.find("k");
    if (k == nullptr && !system.box.has_cell()) table.fail("needs a wave number `k`, since the system has no box");
    return {table.at("every").whole(0), k != nullptr ? k->positive() : wave_number_of_spacing(system)};
}

ProfileRequest read_profile(const Setting& table, const System& system) {
    require_cell(table, system);
    const std::string axis = table.at("axis").choice(system.dimensions == 2 ? "x y" : "x y z");
    ProfileRequest request{table.at("every").whole(0), static_cast<std::size_t>(axis[0] - 'x'),
                           read_count(table, "bins", 100)};
    if (const Setting* range = table.find("range")) {
        if (system.box.periodic[request.axis])
            range->fail("is for an open axis; along a periodic one the slabs fill the box");
        request.range = {range->items(2)[0].real(), range->items(2)[1].real()};
        if (request.range->front() >= request.range->back())
            range->fail("must rise from its first number to its second");
    }
    return request;
}

void read_viscosity(const Setting& table, RunSpec& spec) {
    const System& system = spec.system;
    spec.analysis.viscosity_every = table.at("every").whole(0);
    if (std::ranges::count(system.box.periodic, true) < system.dimensions)
        table.fail("needs a box that is periodic along every axis");
    double longest_interval = 0;
    for (std::int64_t end = 0; const Stage& stage : spec.stages) {
        end += stage.steps;
        const bool is_sampled = end > spec.analysis.start && stage.steps > 0 && spec.analysis.viscosity_every > 0;
        if (!is_sampled) continue;
        longest_interval =
            std::max(longest_interval, stage.dynamics.dt * static_cast<double>(spec.analysis.viscosity_every));
        if (stage.dynamics.thermostat.value_or(Langevin{}).friction == 0) continue;
        table.fail(
            fmt::format("cannot be measured in the stage {}, whose Langevin thermostat has a friction of its own; "
                        R"(use kind = "rescale" or none, or a later `start`)",
                        stage.name));
    }

    // The stress of continuous forces first decays in some 15 steps of the usual size. The trapezoid rule takes it to
    // last from one sample to the next.
    constexpr double usual_steps_of_decay = 15;
    if (longest_interval > usual_steps_of_decay * spec.time_steps.usual) {
        spec.notes.push_back(
            table.at("every").place().say(fmt::format("the viscosity will be too high: the stress decays between "
                                                      "samples, which should be about {:.2g} apart in time",
                                                      usual_steps_of_decay / 3 * spec.time_steps.usual)));
    }
}

std::int64_t last_step_of(const std::vector<Stage>& stages) {
    std::int64_t last_step = 0;
    for (const Stage& stage : stages) last_step += stage.steps;
    return last_step;
}

void check_start(const Setting& start, const std::vector<Stage>& stages) {
    const std::int64_t last_step = last_step_of(stages);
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
    if (const Setting* asked = table.find("structure_factor"))
        analysis.structure_factor = read_structure_factor(*asked, spec.system);
    if (const Setting* asked = table.find("relaxation")) {
        analysis.relaxation = read_relaxation(*asked, spec.system);
        if (!spec.stages.empty() && analysis.relaxation.every > last_step_of(spec.stages) - analysis.start)
            spec.notes.push_back(
                asked->place().say("the run ends before the second sample, so relaxation.csv will have no rows"));
    }
    if (const Setting* asked = table.find("profile")) analysis.profile = read_profile(*asked, spec.system);
    if (const Setting* asked = table.find("viscosity")) read_viscosity(*asked, spec);
    if (const Setting* tensor = table.find("pressure_tensor")) {
        analysis.pressure_tensor = tensor->flag();
        if (analysis.pressure_tensor) require_cell(*tensor, spec.system);
    }
}

}  // namespace quadrel::md
