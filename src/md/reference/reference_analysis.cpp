#include "md/reference/reference_analysis.hpp"

namespace quadrel::md {
namespace {

class ReferenceAnalysis final : public Analysis {
public:
    ReferenceAnalysis(const System& system, const State& state) : system_(system), state_(state), components_(system) {}

    std::vector<std::uint64_t> count_pairs(Shells shells) override {
        const Images images(system_.box);
        const double shells_per_length = static_cast<double>(shells.count) / shells.range;
        std::vector<std::uint64_t> counts(components_.pair_count() * shells.count);
        for (std::size_t i = 0; i < system_.size(); ++i) {
            for (std::size_t j = 0; j < i; ++j) {
                const double shell =
                    shells_per_length * norm(images.nearest(state_.positions[i] - state_.positions[j]));
                if (shell >= static_cast<double>(shells.count)) continue;
                ++counts[Components::pair_of(component_of(i), component_of(j)) * shells.count +
                         static_cast<std::size_t>(shell)];
            }
        }
        return counts;
    }

    void set_origins(const std::vector<Vec3>& origins) override { origins_ = origins; }

    std::vector<Displacements> sum_displacements() override {
        std::vector<Displacements> sums(components_.count());
        for (std::size_t id = 0; id < system_.size(); ++id) {
            const Vec3 displacement = state_.positions[id] - origins_[id];
            Displacements& sum = sums[component_of(id)];
            sum.squares += dot(displacement, displacement);
            sum.plain += displacement;
            sum.by_mass += system_.masses[id] * displacement;
        }
        return sums;
    }

    std::vector<std::complex<double>> sum_waves(const std::vector<Vec3>& wave_vectors, Of of) override {
        std::vector<std::complex<double>> sums(wave_vectors.size() * components_.count());
        for (std::size_t k = 0; k < wave_vectors.size(); ++k) {
            for (std::size_t id = 0; id < system_.size(); ++id) {
                const Vec3 way = state_.positions[id] - (of == Of::displacements ? origins_[id] : Vec3{});
                sums[k * components_.count() + component_of(id)] += std::polar(1.0, dot(wave_vectors[k], way));
            }
        }
        return sums;
    }

    Mat3 kinetic_tensor() override {
        Mat3 tensor{};
        for (std::size_t id = 0; id < system_.size(); ++id) {
            const Vec3 velocity = state_.velocities[id];
            for (std::size_t row = 0; row < 3; ++row) tensor[row] += system_.masses[id] * (velocity[row] * velocity);
        }
        return tensor;
    }

private:
    [[nodiscard]] std::size_t component_of(std::size_t id) const { return components_.of_type(system_.types[id]); }

    const System& system_;
    const State& state_;
    Components components_;
    std::vector<Vec3> origins_;
};

}  // namespace

std::unique_ptr<Analysis> make_reference_analysis(const System& system, const State& state) {
    return std::make_unique<ReferenceAnalysis>(system, state);
}

}  // namespace quadrel::md
