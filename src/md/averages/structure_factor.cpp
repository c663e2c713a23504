#include "md/averages/structure_factor.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numbers>
#include <numeric>
#include <set>

#include "md/averages/blocked_mean.hpp"
#include "md/physics/random.kernel.h"

namespace quadrel::md {
namespace {

/// The wave vector that has so many waves along each of the box's vectors.
Vec3 wave_vector(const Mat3& to_fractions, Vec3 waves) {
    return 2 * std::numbers::pi * combine(to_fractions, waves);
}

/// For each shell that has any, up to `request.vectors` of the wave vectors that fit the box, as numbers of waves.
///
/// A large box has far too many to list. So this tries points in all directions, with lengths that are spread evenly,
/// and takes the wave vector next to each. That finds all of the few in the inner shells, and a fair choice in the
/// others.
std::vector<std::vector<Vec3>> choose_waves(const Box& box, const StructureFactorRequest& request) {
    constexpr std::size_t tries_for_each = 16;
    const Mat3 to_fractions = Images(box).to_fractions();
    const auto shells_per_k = static_cast<double>(request.bins) / request.range;
    std::vector<std::vector<Vec3>> shells(request.bins);
    std::set<std::array<double, 3>> taken;
    for (std::uint32_t attempt = 0; attempt < tries_for_each * request.bins * request.vectors; ++attempt) {
        // A direction among the periodic box vectors, and a length that goes through the shells in turn.
        Vec3 direction = kernels::normal_noise(0, kernels::NOISE_FOR_VELOCITIES, 0, attempt);
        direction = combine(to_fractions, project(box.vectors, direction));
        const double place = kernels::uniform(kernels::philox({attempt, 0, 0, 0}, 1).x);
        const double length = (static_cast<double>(attempt % request.bins) + place) / shells_per_k;

        const Vec3 near = length / norm(direction) / (2 * std::numbers::pi) * project(box.vectors, direction);
        Vec3 waves;
        for (std::size_t axis = 0; axis < 3; ++axis) waves[axis] = box.periodic[axis] ? std::rint(near[axis]) : 0;
        const auto shell = static_cast<std::size_t>(shells_per_k * norm(wave_vector(to_fractions, waves)));
        if (waves == Vec3{} || shell >= request.bins || shells[shell].size() == request.vectors) continue;
        if (!taken.insert({waves.x, waves.y, waves.z}).second) continue;
        taken.insert({-waves.x, -waves.y, -waves.z});  // which has the same S
        shells[shell].push_back(waves);
    }
    std::erase_if(shells, [](const std::vector<Vec3>& shell) { return shell.empty(); });
    return shells;
}

class StructureFactor final : public Average {
public:
    StructureFactor(const System& system, const StructureFactorRequest& request)
        : atoms_(static_cast<double>(system.size())),
          component_count_(Components(system).count()),
          shells_(choose_waves(system.box, request)) {
        const std::vector<ListedComponent> listed = listed_components(system);
        for (auto a = listed.begin(); a != listed.end(); ++a) {
            for (auto b = a; b != listed.end(); ++b) partials_.emplace_back(*a, *b);
        }
        means_.resize(shells_.size() * width());
    }

    void sample(Stepper& stepper) override {
        const Mat3 to_fractions = Images(stepper.box()).to_fractions();
        std::vector<Vec3> vectors;
        for (const std::vector<Vec3>& shell : shells_) {
            for (const Vec3& waves : shell) vectors.push_back(wave_vector(to_fractions, waves));
        }
        if (vectors.empty()) return;
        const std::vector<std::complex<double>> waves = stepper.analysis().sum_waves(vectors, Analysis::Of::positions);

        std::size_t index = 0;
        for (auto mean = means_.begin(); const std::vector<Vec3>& shell : shells_) {
            std::vector<double> sums(width());
            for (const std::size_t end = index + shell.size(); index < end; ++index)
                add_vector(vectors[index], std::span(waves).subspan(index * component_count_, component_count_), sums);
            for (const double sum : sums) (mean++)->add(sum, static_cast<double>(shell.size()));
        }
    }

    [[nodiscard]] std::string to_csv() const override {
        CsvRow header{"k", "vectors"};
        add_names_with_error("s", header);
        for (const auto& [a, b] : partials_) add_names_with_error(fmt::format("s_{}_{}", a.name, b.name), header);
        std::string text = csv_line(header);
        for (std::size_t shell = 0; shell < shells_.size() && means_.front().samples() > 0; ++shell) {
            const std::span means = std::span(means_).subspan(shell * width(), width());
            CsvRow row{rounded_cell(means.front().mean()), fmt::to_string(shells_[shell].size())};
            for (const BlockedMean& mean : means.subspan(1)) mean.add_cells(row);
            text += csv_line(row);
        }
        return text;
    }

    void save(AtomArrays& arrays) const override { arrays[name] = AtomArray::of(means_); }
    bool restore(const AtomArrays& arrays) override { return restore_records(arrays, name, means_, true); }

private:
    static constexpr const char* name = "structure_factor";

    /// A shell has the means of k, of S and of the partial ones.
    [[nodiscard]] std::size_t width() const { return 2 + partials_.size(); }

    /// `waves` has rho(k) of each component.
    void add_vector(Vec3 k, std::span<const std::complex<double>> waves, std::vector<double>& sums) const {
        sums[0] += norm(k);
        sums[1] += std::norm(std::reduce(waves.begin(), waves.end())) / atoms_;
        for (std::size_t column = 2; const auto& [a, b] : partials_)
            sums[column++] += std::real(waves[a.index] * std::conj(waves[b.index])) / std::sqrt(a.atoms * b.atoms);
    }

    double atoms_;
    std::size_t component_count_;
    std::vector<std::vector<Vec3>> shells_;
    std::vector<std::pair<ListedComponent, ListedComponent>> partials_;
    std::vector<BlockedMean> means_;
};

}  // namespace

std::unique_ptr<Average> make_structure_factor(const System& system, const StructureFactorRequest& request) {
    return std::make_unique<StructureFactor>(system, request);
}

}  // namespace quadrel::md
