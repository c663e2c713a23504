#include "md/output/radial_distribution.hpp"

#include <fmt/format.h>

#include <numbers>
#include <utility>

#include "md/io/tables/csv_writer.hpp"

namespace quadrel::md {

namespace {

double pairs_among(double atoms) {
    return atoms * (atoms - 1) / 2;
}

}  // namespace

RadialDistribution::RadialDistribution(const System& system, Shells shells, Sums earlier)
    : system_(system), shells_(shells), sums_(std::move(earlier)) {
    sums_.counts.resize(Components(system).pair_count() * shells.count);
    sums_.samples.resize(shells.count);
    sums_.inverse_volumes.resize(shells.count);
}

void RadialDistribution::sample(Analysis& analysis, const Box& box) {
    Shells fitting = shells_;
    while (fitting.range > box.narrowest_period() / 2) {
        --fitting.count;
        fitting.range = shells_.range * static_cast<double>(fitting.count) / static_cast<double>(shells_.count);
    }
    if (fitting.count == 0) return;

    const std::vector<std::uint64_t> found = analysis.count_pairs(fitting);
    for (std::size_t k = 0; k < found.size(); ++k) {
        sums_.counts[k / fitting.count * shells_.count + k % fitting.count] += found[k];
    }
    for (std::size_t shell = 0; shell < fitting.count; ++shell) {
        ++sums_.samples[shell];
        sums_.inverse_volumes[shell] += 1 / box.volume();
    }
}

std::string RadialDistribution::to_csv() const {
    const std::vector<Partial> columns = partials();
    CsvRow header{"r", "g", "neighbours"};
    for (const Partial& partial : columns) header.push_back(partial.name);
    std::string text = csv_line(header);

    const auto atoms = static_cast<double>(system_.size());
    const double width = shells_.range / static_cast<double>(shells_.count);
    double pairs_so_far = 0;
    for (std::size_t shell = 0; shell < shells_.count && sums_.samples[shell] > 0; ++shell) {
        const double samples = sums_.samples[shell];
        const auto mean_count = [&](std::size_t index) {
            return static_cast<double>(sums_.counts[index * shells_.count + shell]) / samples;
        };
        const double share = (volume_within(shell + 1) - volume_within(shell)) * sums_.inverse_volumes[shell] / samples;
        double all = 0;
        for (std::size_t index = 0; index < sums_.counts.size() / shells_.count; ++index) all += mean_count(index);
        pairs_so_far += all;

        CsvRow row{rounded_cell((static_cast<double>(shell) + 0.5) * width),
                   fmt::to_string(all == 0 ? 0 : all / (share * pairs_among(atoms))),
                   fmt::to_string(2 * pairs_so_far / atoms)};
        for (const Partial& partial : columns) {
            row.push_back(fmt::to_string(mean_count(partial.index) / (share * partial.pairs)));
        }
        text += csv_line(row);
    }
    return text;
}

std::vector<RadialDistribution::Partial> RadialDistribution::partials() const {
    const std::vector<double> sizes = Components(system_).sizes(system_.types);
    if (sizes.size() == 1) return {};
    const std::vector<std::string>& names = system_.force_field.type_names;
    std::vector<Partial> found;
    for (std::size_t a = 0; a < sizes.size(); ++a) {
        for (std::size_t b = a; b < sizes.size(); ++b) {
            const double pairs = a == b ? pairs_among(sizes[a]) : sizes[a] * sizes[b];
            if (pairs > 0)
                found.push_back({fmt::format("g_{}_{}", names[a], names[b]), Components::pair_of(a, b), pairs});
        }
    }
    return found;
}

double RadialDistribution::volume_within(std::size_t shell_count) const {
    const double r = shells_.range * static_cast<double>(shell_count) / static_cast<double>(shells_.count);
    return std::numbers::pi * r * r * (system_.dimensions == 2 ? 1 : 4 * r / 3);
}

}  // namespace quadrel::md
