#include "md/tools/verify/term_sizes.hpp"

#include <algorithm>
#include <numeric>

namespace quadrel::md {

namespace {

/// A prime, so that the sample does not fall into step with a crystal's basis.
constexpr std::size_t sample_size = 509;

/// The sizes for one pair at distance `r`, of the terms for which `counts(cutoff)` holds.
/// Shifts, switches and reaction fields do not change their order of magnitude.
TermSizes pair_sizes(const System& system, std::size_t i, std::size_t j, double r, const auto& counts) {
    TermSizes sizes;
    const auto [low, high] = std::minmax({static_cast<std::uint32_t>(i), static_cast<std::uint32_t>(j)});
    if (std::ranges::binary_search(system.topology.exclusions, AtomIds<2>{low, high})) return sizes;
    const LennardJones& pair = system.force_field.pair(system.types[i], system.types[j]);
    if (pair.acts() && counts(pair.cutoff)) {
        const double s6 = std::pow(pair.sigma / r, 6);
        sizes.lennard_jones = 4 * std::abs(pair.epsilon) * (s6 * s6 + s6);
        sizes.virial = 4 * std::abs(pair.epsilon) * (12 * s6 * s6 + 6 * s6);
    }
    const PairSpline* spline = system.force_field.spline(system.types[i], system.types[j]);
    if (spline != nullptr && counts(spline->cutoff)) {
        // A spline has no parts that cancel, but round-off in r shows through the next derivative. That is weighed as
        // it is in r^-12, so that a stiff potential is held to the same standard as Lennard-Jones.
        const auto [energy, slope, curvature] = spline->at(r);
        sizes.lennard_jones = std::max(std::abs(energy), r * std::abs(slope) / 12);
        sizes.virial = r * std::max(std::abs(slope), r * std::abs(curvature) / 13);
    }
    const Coulomb& coulomb = system.force_field.coulomb;
    if (coulomb.method != CoulombMethod::none && counts(coulomb.cutoff)) {
        sizes.coulomb = std::abs(coulomb.constant * system.charges[i] * system.charges[j]) / r;
        sizes.virial += sizes.coulomb;
    }
    sizes.force = sizes.virial / r;
    return sizes;
}

}  // namespace

void TermSizes::add(const TermSizes& other, double weight) {
    force += weight * other.force;
    lennard_jones += weight * other.lennard_jones;
    coulomb += weight * other.coulomb;
    virial += weight * other.virial;
}

TermSizes estimate_term_sizes(const System& system, const std::vector<Vec3>& positions) {
    const Images images(system.box);
    const double range = system.force_field.range();
    const std::size_t samples = std::min(sample_size, system.size());
    const double pair_weight = 0.5 * static_cast<double>(system.size()) / static_cast<double>(samples);

    TermSizes total;
    double force_squares = 0;
    for (std::size_t sample = 0; sample < samples; ++sample) {
        const std::size_t i = sample * system.size() / samples;
        for (std::size_t j = 0; j < system.size(); ++j) {
            const double r = norm(images.nearest(positions[i] - positions[j]));
            if (r == 0 || r >= range) continue;
            const TermSizes pair = pair_sizes(system, i, j, r, [r](double cutoff) { return r < cutoff; });
            force_squares += pair.force * pair.force;
            total.add(pair, pair_weight);
        }
    }
    total.force = std::sqrt(force_squares / static_cast<double>(samples));
    return total;
}

double ewald_self_size(const System& system) {
    const Coulomb& coulomb = system.force_field.coulomb;
    if (coulomb.method != CoulombMethod::pme) return 0;
    const auto& charges = system.charges;
    return coulomb.constant * std::inner_product(charges.begin(), charges.end(), charges.begin(), 0.0) / coulomb.cutoff;
}

std::vector<TermSizes> terms_on_the_cutoff(const System& system, const std::vector<Vec3>& positions, double blur) {
    const Images images(system.box);
    const double reach = (1 + 2 * blur) * system.force_field.range();
    std::vector<TermSizes> atoms(system.size());
    for (std::size_t i = 0; i < system.size(); ++i) {
        for (std::size_t j = 0; j < i; ++j) {
            const double r = norm(images.nearest(positions[i] - positions[j]));
            if (r == 0 || r > reach) continue;
            const TermSizes pair =
                pair_sizes(system, i, j, r, [=](double cutoff) { return std::abs(r - cutoff) < blur * r; });
            atoms[i].add(pair, 1);
            atoms[j].add(pair, 1);
        }
    }
    return atoms;
}

}  // namespace quadrel::md
