#include "md/free_energy/profiles.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/result_names.hpp"
#include "md/io/tables/csv_writer.hpp"
#include "md/output/sample_columns.hpp"
#include "md/physics/variables/variable_arrays.hpp"

namespace quadrel::md {
namespace {

/// -ln p by bin; none for a bin with too few samples.
using BinFigures = std::vector<std::optional<Figure>>;

/// The bins of all variables that have any, with those of the last running fastest.
class ProfileGrid {
public:
    explicit ProfileGrid(const Variables& variables) {
        for (const CollectiveVariable& variable : variables.list) {
            if (variable.bins.count == 0) continue;
            axes_.push_back(&variable);
            size_ *= variable.bins.count;
        }
    }

    [[nodiscard]] std::size_t size() const { return size_; }

    /// The bin of each row, or `size()` for one that lies outside.
    [[nodiscard]] std::vector<std::size_t> bins_of(const SampleRows& rows) const {
        std::vector<std::size_t> bins(rows.size());
        std::vector<bool> is_outside(rows.size());
        for (const CollectiveVariable* axis : axes_) {
            const std::span<const double> values = rows[axis->name];
            for (std::size_t row = 0; row < rows.size(); ++row) {
                const double place = (values[row] * axis->unit() - axis->bins.from) / axis->bins.width();
                is_outside[row] = is_outside[row] || place < 0 || place >= static_cast<double>(axis->bins.count);
                bins[row] = is_outside[row] ? size_ : bins[row] * axis->bins.count + static_cast<std::size_t>(place);
            }
        }
        return bins;
    }

    /// Writes the profile, with its lowest bin at zero, and starts the findings.
    [[nodiscard]] Findings write(const BinFigures& profile, double kt, const std::filesystem::path& folder) const {
        const std::filesystem::path csv = folder / results::profile;
        double lowest = no_cutoff;
        for (const std::optional<Figure>& figure : profile) lowest = figure ? std::min(lowest, figure->value) : lowest;
        if (lowest == no_cutoff) Place{csv.string()}.fail("no bin has samples enough; check the variable's `range`");

        Findings findings{{{"profile", results::profile}}, "the free energy is in " + csv.string(), {}};
        CsvRow header;
        for (const CollectiveVariable* axis : axes_) {
            header.push_back(axis->name);
            findings.figures["variables"].push_back({{"name", axis->name},
                                                     {"is_angle", axis->unit() != 1},
                                                     {"from", axis->bins.from / axis->unit()},
                                                     {"to", axis->bins.to / axis->unit()},
                                                     {"bins", axis->bins.count}});
        }
        header.insert(header.end(), {"free_energy", "error"});
        std::string text = csv_line(header);
        for (std::size_t bin = 0; bin < size_; ++bin) {
            if (!profile[bin]) continue;
            CsvRow row;
            for (std::size_t stride = size_; const CollectiveVariable* axis : axes_) {
                stride /= axis->bins.count;
                row.push_back(
                    fmt::format("{:.10g}", axis->bins.middle(bin / stride % axis->bins.count) / axis->unit()));
            }
            row.insert(row.end(), {fmt::format("{:.6g}", kt * (profile[bin]->value - lowest)),
                                   fmt::format("{:.3g}", kt * profile[bin]->error)});
            text += csv_line(row);
        }
        replace_file(csv, text);
        return findings;
    }

private:
    std::vector<const CollectiveVariable*> axes_;
    std::size_t size_ = 1;
};

/// The root mean square difference of two profiles, over the bins that both have, and apart from a constant.
double distance_between(const BinFigures& a, const BinFigures& b) {
    std::vector<double> gaps;
    for (std::size_t bin = 0; bin < a.size(); ++bin) {
        if (a[bin] && b[bin]) gaps.push_back(a[bin]->value - b[bin]->value);
    }
    const auto count = static_cast<double>(gaps.size());
    double mean = 0, mean_square = 0;
    for (const double gap : gaps) mean += gap / count;
    for (const double gap : gaps) mean_square += (gap - mean) * (gap - mean) / count;
    return std::sqrt(mean_square);
}

std::vector<const HarmonicBias*> windows_in(const Variables& variables) {
    std::vector<const HarmonicBias*> windows;
    for (const HarmonicBias& bias : variables.biases) {
        if (bias.purpose == HarmonicBias::Purpose::window) windows.push_back(&bias);
    }
    return windows;
}

double offset_from(const CollectiveVariable& variable, double centre, double value) {
    return variable.is_periodic() ? kernels::short_way_round(value - centre) : value - centre;
}

std::string window_between(const Variables& variables, std::size_t lower) {
    std::vector<std::string> parts;
    for (const HarmonicBias* bias : windows_in(variables)) {
        const CollectiveVariable& variable = variables.list[bias->variable];
        const double centre = bias->states[lower].centre;
        const double middle = centre + offset_from(variable, centre, bias->states[lower + 1].centre) / 2;
        parts.push_back(fmt::format("{} = {:.4g}", variable.name, middle / variable.unit()));
    }
    return fmt::format("a window between them, at {}", fmt::join(parts, ", "));
}

/// The rows of a window once its centres are at rest.
SampleRows rows_at_rest(const SampleSource& source, std::size_t state) {
    const Variables& variables = source.spec.system.variables;
    SampleRows rows(source.replicas[state] / results::variables, source.spec);
    rows.require_enough();
    for (const HarmonicBias* bias : windows_in(variables)) {
        const CollectiveVariable& variable = variables.list[bias->variable];
        const double centre = bias->states[state].centre / variable.unit();
        const std::span<const double> centres = rows[centre_column(variable)];
        const auto is_there = [&](double now) { return std::abs(now - centre) < 1e-9 * (1 + std::abs(centre)); };
        rows.leave_out(std::ranges::find_if(centres, is_there) - centres.begin());
    }
    rows.require_enough("the window is still being eased to its centre; raise `steps`, or lower `ease_steps`");
    return rows;
}

/// The samples of one walker of metadynamics.
struct WeightedSamples {
    std::vector<std::size_t> bins;
    std::vector<double> weights;
};

/// With no errors.
BinFigures reweighted_profile(const std::vector<WeightedSamples>& walkers, std::size_t bin_count, SeriesPart part) {
    std::vector<double> sums(bin_count + 1);
    for (const auto& [bins, weights] : walkers) {
        for (const std::size_t sample : part.indices(bins.size())) sums[bins[sample]] += weights[sample];
    }
    const double total = std::accumulate(sums.begin(), sums.end() - 1, 0.0);
    BinFigures profile(bin_count);
    for (std::size_t bin = 0; bin < bin_count; ++bin) {
        if (sums[bin] > 0) profile[bin] = {std::log(total / sums[bin]), 0};
    }
    return profile;
}

using ProfileOfPart = std::function<BinFigures(SeriesPart)>;

/// The profile of all samples. The jackknife gives each bin an error, from the spread of the profiles that each lack
/// one block of time. That also feels slow motions which the variable does not follow, so it replaces a smaller error.
/// A bin that is left with no error, as all its samples are from one block, is dropped.
BinFigures with_jackknife(const ProfileOfPart& estimate) {
    constexpr double blocks = SeriesPart::blocks;
    std::vector<BinFigures> parts;
    for (std::size_t block = 0; block < SeriesPart::blocks; ++block)
        parts.push_back(estimate(SeriesPart::all_but(block)));
    BinFigures whole = estimate(SeriesPart::first(SeriesPart::blocks));
    for (std::size_t bin = 0; bin < whole.size(); ++bin) {
        if (std::ranges::all_of(parts, [&](const BinFigures& part) { return part[bin].has_value(); })) {
            double mean = 0, squares = 0;
            for (const BinFigures& part : parts) mean += part[bin]->value / blocks;
            for (const BinFigures& part : parts) squares += std::pow(part[bin]->value - mean, 2);
            whole[bin]->error = std::max(whole[bin]->error, std::sqrt(squares * (blocks - 1) / blocks));
        } else if (whole[bin] && whole[bin]->error == 0) {
            whole[bin].reset();
        }
    }
    return whole;
}

Findings conclude_profile(const ProfileGrid& grid, const ProfileOfPart& estimate, const SampleSource& source) {
    const double kt = last_kt(source.spec);
    const BinFigures profile = with_jackknife(estimate);
    Findings findings = grid.write(profile, kt, source.folder);
    findings.figures["convergence"] =
        trace_convergence([&](SeriesPart part) { return Figure{kt * distance_between(estimate(part), profile)}; });

    constexpr std::size_t half = SeriesPart::blocks / 2;
    if (const double gap = distance_between(estimate(SeriesPart::first(half)), estimate(SeriesPart::last(half)));
        gap > 1) {
        findings.warnings.push_back(
            fmt::format("the profiles of the first and the second half of the samples differ by {:.2g} kT on average; "
                        "raise `steps`",
                        gap));
    }
    return findings;
}

}  // namespace

Findings analyse_windows(const SampleSource& source) {
    const Variables& variables = source.spec.system.variables;
    const double kt = last_kt(source.spec);
    const ProfileGrid grid(variables);
    StatePool pool(source.replicas.size());
    std::vector<std::size_t> bins;
    for (std::size_t state = 0; state < source.replicas.size(); ++state) {
        const SampleRows rows = rows_at_rest(source, state);
        std::vector<std::vector<double>> values(rows.size(), std::vector<double>(variables.list.size()));
        std::vector<std::vector<double>> offsets;
        for (const HarmonicBias* bias : windows_in(variables)) {
            const CollectiveVariable& variable = variables.list[bias->variable];
            std::vector<double>& series = offsets.emplace_back();
            for (const double value : rows[variable.name]) {
                values[series.size()][bias->variable] = value * variable.unit();
                series.push_back(offset_from(variable, bias->states[state].centre, value * variable.unit()));
            }
        }
        const std::vector<std::size_t> bins_of_rows = grid.bins_of(rows);
        const auto energy = [&](std::size_t row, std::size_t other) {
            return bias_in_state(variables, other, values[row]) / kt;
        };
        for (const std::size_t row : pool.add(rows, offsets, energy)) bins.push_back(bins_of_rows[row]);
    }
    pool.write(source.folder);

    const Mbar mbar(pool.samples());
    const auto estimate = [&](SeriesPart part) {
        std::vector<std::size_t> chosen = pool.indices_in(part);
        for (std::size_t& index : chosen) index = bins[index];
        const StateSamples samples = pool.samples_in(part);
        return Mbar(samples, &mbar).profile(chosen, grid.size());
    };
    Findings findings = conclude_profile(grid, estimate, source);
    pool.describe(
        mbar, kt, [&](std::size_t lower) { return window_between(variables, lower); }, findings);
    return findings;
}

Findings analyse_metadynamics(const SampleSource& source) {
    const ProfileGrid grid(source.spec.system.variables);
    std::vector<WeightedSamples> walkers;
    for (const std::filesystem::path& replica : source.replicas) {
        // At first the bias grows too fast for the system to keep up, and the weights do not hold.
        SampleRows rows(replica / results::variables, source.spec);
        rows.leave_out(rows.size() / 5);
        rows.require_enough();
        WeightedSamples& walker = walkers.emplace_back(WeightedSamples{grid.bins_of(rows), {}});
        for (const double logarithm : rows[log_weight_column]) walker.weights.push_back(std::exp(logarithm));
    }
    Findings findings = conclude_profile(
        grid, [&](SeriesPart part) { return reweighted_profile(walkers, grid.size(), part); }, source);
    if (std::ranges::all_of(walkers.front().weights, [](double weight) { return weight == 1; }))
        findings.warnings.emplace_back("the run has ended before its first hill; raise `steps`, or lower `hill_every`");
    return findings;
}

}  // namespace quadrel::md
