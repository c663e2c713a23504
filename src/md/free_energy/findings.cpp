#include "md/free_energy/findings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "base/result_names.hpp"
#include "formats/npy.hpp"

namespace quadrel::md {
namespace {

using Json = nlohmann::ordered_json;

bool have_one_ensemble(const Stage& a, const Stage& b) {
    const auto barostat_of = [](const Stage& stage) {
        const Barostat barostat = stage.barostat.value_or(Barostat{});
        return std::tuple(stage.barostat.has_value(), barostat.pressure, barostat.surface_tension, barostat.coupling,
                          barostat.axes);
    };
    return !a.minimize && held_temperature(a) == held_temperature(b) && barostat_of(a) == barostat_of(b) &&
           a.dynamics.stiffnesses == b.dynamics.stiffnesses;
}

/// The step after which the run is in its last ensemble.
double start_of_last_ensemble(const std::vector<Stage>& stages) {
    const Stage& last = last_dynamics(stages);
    std::int64_t step = 0;
    std::int64_t start = 0;
    for (const Stage& stage : std::span(stages.data(), &last)) {
        step += stage.steps;
        if (!have_one_ensemble(stage, last)) start = step;
    }
    return static_cast<double>(start);
}

/// A number for each state, which is the same for all that good overlaps link, directly or through others. The limit
/// is that of Klimovich and others (J. Comput.-Aided Mol. Des. 29, 397), on whose scale like states have one half.
std::vector<std::size_t> find_islands(const Mbar& mbar, std::size_t states) {
    constexpr double least_overlap = 0.06;
    std::vector<std::size_t> islands(states);
    std::iota(islands.begin(), islands.end(), 0);
    for (std::size_t gap = 1; gap < states; ++gap) {
        for (std::size_t lower = 0; lower + gap < states; ++lower) {
            const auto [kept, merged] = std::pair(islands[lower], islands[lower + gap]);
            if (kept != merged && mbar.overlap(lower, lower + gap) >= least_overlap)
                std::ranges::replace(islands, merged, kept);
        }
    }
    return islands;
}

}  // namespace

Json as_json(Figure figure) {
    return {{"value", figure.value}, {"error", figure.error}};
}

SampleRows::SampleRows(const std::filesystem::path& csv, const RunSpec& spec) : place_{csv.string()}, columns_(csv) {
    const std::span<const double> steps = columns_.rising("step");
    first_ = std::ranges::upper_bound(steps, start_of_last_ensemble(spec.stages)) - steps.begin();

    // If a minimisation ends the run, the last row may be of its minimum.
    end_ = steps.size() - (spec.stages.back().minimize && first_ < steps.size() ? 1 : 0);
}

void SampleRows::require_enough(std::string_view cause) const {
    constexpr std::size_t fewest = 10;
    if (size() < fewest)
        place_.fail(fmt::format("it has {} samples that count, and {} are the least: {}", size(), fewest, cause));
}

std::vector<std::size_t> SeriesPart::indices(std::size_t length) const {
    std::vector<std::size_t> chosen;
    for (std::size_t index = 0; index < length; ++index) {
        if (mask_[index * blocks / length]) chosen.push_back(index);
    }
    return chosen.empty() ? std::vector{length - 1} : chosen;
}

Json trace_convergence(const std::function<Figure(SeriesPart)>& estimate) {
    Json trace;
    for (std::size_t count = 1; count <= SeriesPart::blocks; ++count) {
        trace["share"].push_back(static_cast<double>(count) / SeriesPart::blocks);
        trace["forward"].push_back(as_json(estimate(SeriesPart::first(count))));
        trace["backward"].push_back(as_json(estimate(SeriesPart::last(count))));
    }
    return trace;
}

std::vector<std::size_t> StatePool::add(const SampleRows& rows, const std::vector<std::vector<double>>& watched,
                                        const std::function<double(std::size_t, std::size_t)>& energy) {
    // MBAR holds every sample's energy in every state, so a vast run is thinned further.
    constexpr double most_energies = 2e7;
    Thinning thinning{0, std::max(1.0, static_cast<double>(rows.size() * states_ * states_) / most_energies)};
    for (const std::vector<double>& series : watched) {
        const Thinning own = find_thinning(series);
        thinning = {std::max(thinning.first, own.first), std::max(thinning.stride, own.stride)};
    }
    std::vector<std::size_t> kept = thinning.indices(rows.size());
    for (const std::size_t row : kept) {
        for (std::size_t state = 0; state < states_; ++state) samples_.energies.push_back(energy(row, state));
    }
    samples_.counts.push_back(kept.size());
    facts_.push_back({{"samples", rows.size()},
                      {"first_step", std::llround(rows["step"][thinning.first])},
                      {"independent_samples", kept.size()}});
    return kept;
}

std::vector<std::size_t> StatePool::indices_in(SeriesPart part) const {
    std::vector<std::size_t> indices;
    for (std::size_t start = 0; const std::size_t count : samples_.counts) {
        for (const std::size_t index : part.indices(count)) indices.push_back(start + index);
        start += count;
    }
    return indices;
}

StateSamples StatePool::samples_in(SeriesPart part) const {
    StateSamples chosen;
    for (const std::size_t count : samples_.counts) chosen.counts.push_back(part.indices(count).size());
    for (const std::size_t index : indices_in(part))
        std::ranges::copy(std::span(samples_.energies).subspan(index * states_, states_),
                          std::back_inserter(chosen.energies));
    return chosen;
}

void StatePool::describe(const Mbar& mbar, double kt, const std::function<std::string(std::size_t)>& between,
                         Findings& findings) const {
    const std::vector<std::size_t> islands = find_islands(mbar, states_);
    constexpr std::size_t fewest_samples = 20;
    std::vector<std::size_t> sparse;
    for (std::size_t state = 0; state < states_; ++state) {
        Json facts = facts_[state];
        facts["free_energy"] = as_json(mbar.difference(state, 0).times(kt));
        findings.figures["states"].push_back(std::move(facts));
        if (samples_.counts[state] < fewest_samples) sparse.push_back(state);
        if (state + 1 == states_) continue;

        const double overlap = mbar.overlap(state, state + 1);
        findings.figures["overlap"].push_back(overlap);
        if (islands[state] == islands[state + 1]) continue;
        findings.warnings.push_back(
            fmt::format("replicas {} and {} overlap by only {:.1f}%, so the free energy is not to be trusted; add {}",
                        state, state + 1, 100 * overlap, between(state)));
    }
    if (sparse.empty()) return;
    findings.warnings.push_back(
        fmt::format("the error may be larger than it seems, since these replicas have fewer than {} independent "
                    "samples: {}. Raise `steps`, and run again to go on",
                    fewest_samples, fmt::join(sparse, ", ")));
}

void StatePool::write(const std::filesystem::path& folder) const {
    const std::size_t count = samples_.size();
    std::vector<double> by_state(samples_.energies.size());
    for (std::size_t index = 0; index < by_state.size(); ++index)
        by_state[index] = samples_.energies[index % count * states_ + index / count];
    write_npy(folder / results::reduced_energies, by_state, {states_, count});
    write_npy(folder / results::sample_counts, std::vector<double>(samples_.counts.begin(), samples_.counts.end()),
              {states_});
}

}  // namespace quadrel::md
