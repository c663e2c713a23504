#include "md/input/keys/starts/mixture.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "base/words.hpp"
#include "md/input/keys/type_tables.hpp"
#include "md/physics/random.kernel.h"

namespace quadrel::md {
namespace {

/// With more, a normal distribution that is cut at three deviations would have spheres of next to no size.
constexpr double most_polydispersity = 0.3;

void add_species(const Setting& entry, std::size_t count, Mixture& mixture) {
    mixture.types.resize(mixture.types.size() + count, static_cast<std::uint32_t>(mixture.species.size()));
    mixture.species.push_back({entry.key(), entry.place(), std::nullopt});
}

/// Numbers with the shape of a type's distribution, but not yet its mean or its width.
std::vector<double> draw_shape(const Setting& type, std::size_t count, std::uint64_t key) {
    const Setting* stated = type.find("distribution");
    const std::string shape = stated != nullptr ? stated->choice("normal uniform log-normal") : "normal";
    const double log_deviation = std::sqrt(std::log1p(std::pow(type.at("polydispersity").real(), 2)));
    std::vector<double> numbers;
    for (std::uint32_t draw = 0; numbers.size() < count; ++draw) {
        const double normal = kernels::normal_noise(key, kernels::NOISE_FOR_VELOCITIES, 0, draw).x;
        if (shape == "uniform") {
            numbers.push_back(std::erf(normal / std::sqrt(2.0)));
        } else if (std::abs(normal) < 3) {
            numbers.push_back(shape == "normal" ? normal : std::exp(log_deviation * normal));
        }
    }
    return numbers;
}

std::vector<double> diameters_of_one(const Setting& type, std::size_t count, std::uint64_t key) {
    const Setting* diameter = type.find("diameter");
    const double mean = diameter != nullptr ? diameter->non_negative() : 0;
    const Setting* spread = type.find("polydispersity");
    if (spread != nullptr && mean == 0) spread->fail("needs a `diameter` to go with");
    if (spread != nullptr && spread->non_negative() > most_polydispersity) {
        spread->fail(fmt::format("is the standard deviation over the mean, and must be at most {}, not {}",
                                 most_polydispersity, spread->real()));
    }
    if (spread == nullptr || spread->real() == 0 || count < 2) return std::vector(count, mean);

    std::vector<double> numbers = draw_shape(type, count, key);
    const double centre = std::reduce(numbers.begin(), numbers.end()) / static_cast<double>(count);
    for (double& number : numbers) number -= centre;
    const double deviation = std::sqrt(std::inner_product(numbers.begin(), numbers.end(), numbers.begin(), 0.0) /
                                       static_cast<double>(count));
    for (double& number : numbers) number = mean * (1 + spread->real() * number / deviation);
    if (std::ranges::min(numbers) <= 0) spread->fail(fmt::format("is too much for only {} spheres", count));
    return numbers;
}

}  // namespace

Mixture mixture_by_counts(const Setting& counts) {
    double total = 0;
    for (const Setting& count : counts.entries()) total += static_cast<double>(count.whole(0));
    if (total == 0) counts.fail("must ask for at least 1 sphere, as in { A = 1000 }");
    require_room_for(total, counts.place());
    Mixture mixture;
    for (const Setting& count : counts.entries()) add_species(count, static_cast<std::size_t>(count.whole(0)), mixture);
    return mixture;
}

/// Rounding the running total keeps the sum right, and leaves each count under one atom off.
Mixture mixture_by_fractions(const Setting& fractions, std::size_t atoms) {
    constexpr double slack = 2e-3;  // lets 0.333 pass for a third
    double total = 0;
    for (const Setting& fraction : fractions.entries()) total += fraction.non_negative();
    if (std::abs(total - 1) > slack) fractions.fail(fmt::format("must add up to 1, not {:g}", total));

    Mixture mixture;
    double so_far = 0;
    for (const Setting& fraction : fractions.entries()) {
        so_far += fraction.real();
        const std::size_t count = std::llround(so_far / total * static_cast<double>(atoms)) - mixture.types.size();
        if (count == 0 && fraction.real() > 0)
            fraction.fail(fmt::format("= {} comes to no atom among {}", fraction.real(), atoms));
        add_species(fraction, count, mixture);
    }
    return mixture;
}

/// Fisher and Yates's shuffle, since that of the standard library is not the same everywhere.
void shuffle_atoms(Mixture& mixture) {
    std::mt19937_64 bits(mixture.types.size());
    for (std::size_t left = mixture.types.size(); left > 1; --left)
        std::swap(mixture.types[left - 1], mixture.types[bits() % left]);
}

std::vector<double> draw_diameters(const Setting& run_file, const Mixture& mixture) {
    std::vector<std::size_t> counts(mixture.species.size());
    for (const std::uint32_t type : mixture.types) ++counts[type];
    std::vector<std::vector<double>> by_species;
    for (std::size_t index = 0; index < counts.size(); ++index) {
        const Setting* type = table_of_type(run_file, mixture.species[index].name);
        by_species.push_back(type != nullptr ? diameters_of_one(*type, counts[index], index)
                                             : std::vector<double>(counts[index]));
    }
    std::vector<double> diameters;
    diameters.reserve(mixture.types.size());
    for (const std::uint32_t type : mixture.types) diameters.push_back(by_species[type][--counts[type]]);
    return diameters;
}

void require_diameters(const Setting& run_file, const Mixture& mixture, const Place& needed_at) {
    for (const Species& species : mixture.species) {
        const Setting* type = table_of_type(run_file, species.name);
        const Setting* diameter = type != nullptr ? type->find("diameter") : nullptr;
        if (diameter != nullptr && diameter->non_negative() > 0) continue;
        needed_at.fail(
            fmt::format("a packing fraction needs a [[type]] with name = {} and a diameter", quote(species.name)));
    }
}

}  // namespace quadrel::md
