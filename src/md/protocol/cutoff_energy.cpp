#include "md/protocol/cutoff_energy.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <vector>

#include "md/model/sphere_grid.hpp"
#include "md/physics/pair/pair_terms.hpp"

namespace quadrel::md {

namespace {

/// The sample has `least_sample_size` atoms (or all, in a smaller system), or one atom in `atoms_per_sampled_one` if
/// that is more. This holds the cost to some hundreds of a GPU's steps.
constexpr std::size_t least_sample_size = 8192;
constexpr std::size_t atoms_per_sampled_one = 16;

bool pair_energy_jumps(const ForceField& force_field) {
    return !force_field.shift && !force_field.switch_distance;
}

/// Under PME the jump is that of the real-space term, which is small, but adds up over the shells of an ionic crystal.
bool coulomb_energy_jumps(const Coulomb& coulomb) {
    return coulomb.method == CoulombMethod::plain || coulomb.method == CoulombMethod::pme;
}

/// The energy that two atoms would have just inside each cutoff that they are within.
class Jumps {
public:
    explicit Jumps(const System& system)
        : system_(system),
          rules_(pair_rules(system.force_field)),
          table_(lennard_jones_table(system.force_field)),
          of_unit_charges_(coulomb_jump()) {}

    [[nodiscard]] double of(std::uint32_t i, std::uint32_t j, double distance) const {
        const ForceField& field = system_.force_field;
        double jump = distance < field.coulomb.cutoff ? of_unit_charges_ * system_.charges[i] * system_.charges[j] : 0;
        const std::uint32_t a = system_.types[i];
        const std::uint32_t b = system_.types[j];
        const PairSpline* spline = field.spline(a, b);
        const double cutoff = spline != nullptr ? spline->cutoff : field.pair(a, b).cutoff;
        if (pair_energy_jumps(field) && distance < cutoff && std::isfinite(cutoff)) {
            const kernels::LennardJonesTerms& terms = table_[a * field.type_count() + b];
            jump += kernels::interact_with_splines(rules_, table_.data(), terms, 0, just_inside(cutoff)).lennard_jones;
        }
        return jump;
    }

private:
    /// The square of a distance just inside `cutoff`.
    static double just_inside(double cutoff) { return (1 - 1e-9) * cutoff * cutoff; }

    [[nodiscard]] double coulomb_jump() const {
        const Coulomb& coulomb = system_.force_field.coulomb;
        if (!coulomb_energy_jumps(coulomb) || std::isinf(coulomb.cutoff)) return 0;
        return kernels::interact(rules_, {}, coulomb.constant, just_inside(coulomb.cutoff)).coulomb;
    }

    const System& system_;
    kernels::PairRules rules_;
    std::vector<kernels::LennardJonesTerms> table_;
    double of_unit_charges_;
};

/// The ids of a random sample, in rising order. Every n-th atom would not do, since the order of atoms in a lattice or
/// in molecules has periods of its own.
std::vector<std::uint32_t> sample_of_atoms(std::size_t atoms) {
    std::vector<std::uint32_t> ids(atoms);
    std::iota(ids.begin(), ids.end(), 0);
    std::vector<std::uint32_t> sample;
    std::sample(ids.begin(), ids.end(), std::back_inserter(sample),
                std::max(least_sample_size, atoms / atoms_per_sampled_one), std::mt19937_64());
    return sample;
}

}  // namespace

bool jumps_at_cutoff(const ForceField& force_field) {
    const double range = force_field.range();
    return range > 0 && std::isfinite(range) &&
           (pair_energy_jumps(force_field) || coulomb_energy_jumps(force_field.coulomb));
}

CutoffSample::CutoffSample(const System& system) : system_(system), ids_(sample_of_atoms(system.size())) {
    std::vector<bool> is_sampled(system.size());
    for (const std::uint32_t id : ids_) is_sampled[id] = true;
    for (const AtomIds<2>& pair : system.topology.exclusions) {
        if (is_sampled[pair[0]] && is_sampled[pair[1]]) exclusions_.push_back(ordered(pair));
    }
    std::ranges::sort(exclusions_);
}

CutoffEnergy CutoffSample::energy(const Box& box, const PositionSource& positions) const {
    if (!jumps_at_cutoff(system_.force_field) || system_.size() < 2) return {};
    std::vector<Vec3> places;
    for (const IdRange ids : pieces_of(system_.size())) {
        const std::vector<Vec3> piece = positions(ids);
        for (const std::uint32_t id : ids_within(ids, ids_)) places.push_back(piece[id - ids.first]);
    }

    // Two spheres whose diameter is the range touch where their atoms come into range.
    const Jumps jumps(system_);
    std::vector<double> by_atom(ids_.size());
    visit_close_spheres(box, places, std::vector(ids_.size(), system_.force_field.range()), 0, [&](SpherePair pair) {
        const AtomIds<2> atoms{ids_[pair.first], ids_[pair.second]};
        if (std::ranges::binary_search(exclusions_, atoms)) return true;
        const double jump = jumps.of(atoms[0], atoms[1], pair.distance);
        by_atom[pair.first] += jump;
        by_atom[pair.second] += jump;
        return true;
    });

    // The sum over the sample's pairs is scaled up to all pairs. Its error comes from the scatter of the atoms' sums.
    const auto sampled = static_cast<double>(ids_.size());
    const auto all = static_cast<double>(system_.size());
    const double share_of_pairs = sampled * (sampled - 1) / (all * (all - 1));
    const double mean = std::reduce(by_atom.begin(), by_atom.end()) / sampled;
    double scatter = 0;
    for (const double sum : by_atom) scatter += (sum - mean) * (sum - mean);
    return {sampled * mean / 2 / share_of_pairs, std::sqrt((1 - share_of_pairs) * scatter) / share_of_pairs};
}

}  // namespace quadrel::md
