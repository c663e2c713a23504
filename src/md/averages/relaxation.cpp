// A multiple-tau scheme. Level l has a new origin every P = 4^(l + 1) samples, and measures from it the lags 3/8, 1/2,
// 3/4 and 1 times P; level 0 has 1, 2, 3 and 4. So n samples need at most log4(n) + 1 origins at a time, and the
// stretches that one lag is measured over do not overlap.

#include "md/averages/relaxation.hpp"

#include <fmt/format.h>

#include <cmath>
#include <map>
#include <numbers>
#include <numeric>

#include "md/averages/blocked_mean.hpp"

namespace quadrel::md {
namespace {

constexpr std::size_t lags_in_level = 4;

std::int64_t period_of(std::size_t level) {
    return std::int64_t{4} << (2 * level);
}

/// In samples, of a row of the table.
std::int64_t lag_of(std::size_t row) {
    constexpr std::array<std::int64_t, lags_in_level> eighths{3, 4, 6, 8};
    if (row < lags_in_level) return static_cast<std::int64_t>(row) + 1;
    return period_of(row / lags_in_level) / 8 * eighths[row % lags_in_level];
}

/// Six that are spread evenly: the axes of an icosahedron, or in two dimensions 30 degrees apart.
std::vector<Vec3> spread_wave_vectors(double k, int dimensions) {
    const double g = std::numbers::phi;
    std::vector<Vec3> vectors{{0, 1, g}, {0, -1, g}, {1, g, 0}, {-1, g, 0}, {g, 0, 1}, {g, 0, -1}};
    for (double angle = 0; Vec3 & vector : vectors) {
        vector = dimensions == 2 ? Vec3{k * std::cos(angle), k * std::sin(angle), 0} : k / norm(vector) * vector;
        angle += std::numbers::pi / 6;
    }
    return vectors;
}

class Relaxation final : public Average {
public:
    Relaxation(const System& system, const RelaxationRequest& request)
        : system_(system),
          every_(request.every),
          vectors_(spread_wave_vectors(request.k, system.dimensions)),
          sizes_(Components(system).sizes(system.types)),
          listed_(listed_components(system)),
          mass_(std::reduce(system.masses.begin(), system.masses.end())),
          has_frozen_atoms_(system.frozen_count() > 0) {}

    void sample(Stepper& stepper) override {
        if (!analysis_) analysis_ = stepper.engine().analyse(system_);
        for (std::size_t row = 0; lag_of(row) <= samples_; ++row) {
            const std::int64_t origin = samples_ - lag_of(row);
            if (origin % period_of(row / lags_in_level) == 0) measure(stepper, origins_.at(origin), row);
        }
        if (samples_ % period_of(0) == 0) {
            origins_[samples_] = {
                {static_cast<double>(samples_), stepper.schedule().time_at(stepper.step()), stepper.box().vectors},
                stepper.engine().capture_positions().get()};
        }
        std::erase_if(origins_, [&](const auto& entry) { return !is_needed(entry.first, samples_); });
        ++samples_;
    }

    [[nodiscard]] std::string to_csv() const override {
        CsvRow header{"steps", "time", "origins"};
        for (std::size_t part = 0; part <= listed_.size(); ++part) {
            const std::string ending = part == 0 ? "" : '_' + listed_[part - 1].name;
            add_names_with_error("msd" + ending, header);
            add_names_with_error("fs" + ending, header);
        }
        std::string text = csv_line(header);
        for (std::size_t row = 0; row * width() < means_.size(); ++row) {
            const std::span means = std::span(means_).subspan(row * width(), width());
            CsvRow cells{fmt::to_string(lag_of(row) * every_), rounded_cell(means.front().mean()),
                         fmt::to_string(means.front().samples())};
            for (const BlockedMean& mean : means.subspan(1)) mean.add_cells(cells);
            text += csv_line(cells);
        }
        return text;
    }

    void save(AtomArrays& arrays) const override {
        std::vector<Moment> moments;
        for (const auto& [sample, origin] : origins_) {
            moments.push_back(origin.moment);
            arrays[name_of_origin(sample)] = AtomArray::of(origin.positions);
        }
        arrays[means_name] = AtomArray::of(means_);
        arrays[moments_name] = AtomArray::of(moments);
    }

    /// Each sample after the first has measured one lag of the first level, so their counts give the number of samples.
    bool restore(const AtomArrays& arrays) override {
        std::vector<Moment> moments;
        if (!restore_records(arrays, means_name, means_, false) || means_.size() % width() != 0 ||
            !restore_records(arrays, moments_name, moments, false))
            return false;
        samples_ = moments.empty() ? 0 : 1;
        for (std::size_t row = 0; row < lags_in_level && row * width() < means_.size(); ++row)
            samples_ += std::llround(means_[row * width()].samples());
        for (const Moment& moment : moments) {
            const std::int64_t sample = std::llround(moment.sample);
            Origin& origin = origins_[sample] = {moment, std::vector<Vec3>(system_.size())};
            if (!restore_records(arrays, name_of_origin(sample), origin.positions, true)) return false;
        }
        return true;
    }

private:
    static constexpr const char* means_name = "relaxation";
    static constexpr const char* moments_name = "relaxation_origins";

    struct Moment {
        double sample;
        double time;
        Mat3 box;
    };

    struct Origin {
        Moment moment;
        std::vector<Vec3> positions;
    };

    static std::string name_of_origin(std::int64_t sample) { return fmt::format("relaxation_origin_{}", sample); }

    /// Whether `origin` is the latest origin of some level, at the sample `now`. The first serves all levels to come.
    static bool is_needed(std::int64_t origin, std::int64_t now) {
        for (std::size_t level = 0; origin > 0 && origin % period_of(level) == 0; ++level) {
            if (now - origin < period_of(level)) return true;
        }
        return origin == 0;
    }

    /// A row has the mean of the time, and then of the two functions for all atoms and for each listed component.
    [[nodiscard]] std::size_t width() const { return 3 + 2 * listed_.size(); }

    void measure(Stepper& stepper, const Origin& origin, std::size_t row) {
        analysis_->set_origins(scaled_with_box(origin.positions, origin.moment.box, stepper.box().vectors));
        const std::vector<Displacements> sums = analysis_->sum_displacements();
        const std::vector<std::complex<double>> waves = analysis_->sum_waves(vectors_, Analysis::Of::displacements);
        Vec3 centre;  // frozen atoms fix the frame of reference
        for (const Displacements& sum : sums) centre += has_frozen_atoms_ ? Vec3{} : sum.by_mass / mass_;

        // By component, the sums over its atoms.
        std::vector<double> squares;
        std::vector<double> cosines(sizes_.size());
        for (std::size_t component = 0; component < sizes_.size(); ++component) {
            squares.push_back(sums[component].squares_about(centre, sizes_[component]));
            for (std::size_t k = 0; k < vectors_.size(); ++k) {
                const std::complex<double> wave = waves[k * sizes_.size() + component];
                cosines[component] +=
                    std::real(wave * std::polar(1.0, -dot(vectors_[k], centre))) / static_cast<double>(vectors_.size());
            }
        }

        means_.resize(std::max(means_.size(), (row + 1) * width()));
        auto mean = means_.begin() + static_cast<std::ptrdiff_t>(row * width());
        (mean++)->add(stepper.schedule().time_at(stepper.step()) - origin.moment.time);
        for (const auto* sum : {&squares, &cosines})
            (mean++)->add(std::reduce(sum->begin(), sum->end()), static_cast<double>(system_.size()));
        for (const ListedComponent& component : listed_) {
            for (const auto* sum : {&squares, &cosines}) (mean++)->add((*sum)[component.index], component.atoms);
        }
    }

    const System& system_;
    std::int64_t every_;
    std::vector<Vec3> vectors_;
    std::vector<double> sizes_;
    std::vector<ListedComponent> listed_;
    double mass_;
    bool has_frozen_atoms_;
    std::unique_ptr<Analysis> analysis_;  ///< not the stepper's, whose origins are those of msd.csv

    std::int64_t samples_ = 0;
    std::map<std::int64_t, Origin> origins_;  ///< by their samples
    std::vector<BlockedMean> means_;
};

}  // namespace

std::unique_ptr<Average> make_relaxation(const System& system, const RelaxationRequest& request) {
    return std::make_unique<Relaxation>(system, request);
}

}  // namespace quadrel::md
