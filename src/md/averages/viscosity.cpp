// Green and Kubo's relation in Helfand's form. With G the integral over time of a shear stress times the volume, the
// mean square M(t) of G's change in the time t grows by 2 V kT eta in each unit of time. This takes that slope between
// t and 2 t, so the value for t is the mean of Green and Kubo's integral over upper limits from t to 2 t. Collisions,
// whose stress has no value at an instant, simply add their impulses to G.
//
// The lags grow geometrically, in a multiple-tau scheme: level l keeps G at the last few multiples of 2^l samples.

#include "md/averages/viscosity.hpp"

#include <fmt/format.h>

#include <cmath>

#include "md/averages/blocked_mean.hpp"

namespace quadrel::md {
namespace {

/// The shear components of a symmetric tensor. In an isotropic fluid they are independent, and all fluctuate alike. Two
/// dimensions have only the first two.
using Shears = std::array<double, 5>;

Shears shears_of(const Mat3& t) {
    return {(t[0].y + t[1].x) / 2, (t[0].x - t[1].y) / 2, (t[0].z + t[2].x) / 2, (t[1].z + t[2].y) / 2,
            (t[0].x + t[1].y - 2 * t[2].z) / std::sqrt(12.0)};
}

class Viscosity final : public Average {
public:
    explicit Viscosity(const System& system) : system_(system) {}

    void sample(Stepper& stepper) override {
        const double time = stepper.schedule().time_at(stepper.step());
        const Shears stress = shears_of(stepper.stress_without_collisions());
        const Shears impulses = shears_of(stepper.engine().measure().impulse_virial);
        Progress& progress = progress_.front();
        Point point{time, {}};
        for (std::size_t k = 0; k < stress.size(); ++k) {
            if (progress.samples > 0)
                progress.integral[k] += (time - progress.time) * (progress.stress[k] + stress[k]) / 2;
            point.moment[k] = progress.integral[k] + impulses[k];
        }
        progress.time = time;
        progress.stress = stress;

        const double volume_kt = stepper.box().volume() * system_.units.boltzmann * stepper.temperature();
        const std::int64_t sample = std::llround(progress.samples++);
        if (sample == 0) progress.first = point;
        for (std::size_t level = 0; sample > 0 && sample % (std::int64_t{1} << level) == 0; ++level)
            add_point(level, sample >> level, point, volume_kt);
    }

    [[nodiscard]] std::string to_csv() const override {
        // Under "md", 1 bar ps is 1e-4 mPa s.
        const double unit = system_.units.pressure * (system_.units == md_units ? 1e-4 : 1);
        std::string text = csv_line({"time", "viscosity", "viscosity_error"});
        for (std::size_t level = 0; level < levels_.size(); ++level) {
            for (std::size_t index = first_lag_of(level); index < lags.size(); ++index) {
                const auto& [time, viscosity] = levels_[level].rows[index];
                if (!std::isfinite(viscosity.error())) continue;
                text += csv_line({rounded_cell(time.mean()), fmt::to_string(unit * viscosity.mean()),
                                  fmt::to_string(unit * viscosity.error())});
            }
        }
        return text;
    }

    void save(AtomArrays& arrays) const override {
        arrays[levels_name] = AtomArray::of(levels_);
        arrays[progress_name] = AtomArray::of(progress_);
    }

    bool restore(const AtomArrays& arrays) override {
        return restore_records(arrays, levels_name, levels_, false) &&
               restore_records(arrays, progress_name, progress_, true);
    }

private:
    static constexpr const char* levels_name = "viscosity";
    static constexpr const char* progress_name = "viscosity_progress";

    /// In a level's own spacing. The shorter ones are left to the level before.
    static constexpr std::array<std::int64_t, 5> lags{1, 2, 3, 4, 6};
    static std::size_t first_lag_of(std::size_t level) { return level == 0 ? 0 : 3; }

    struct Point {
        double time;
        Shears moment;  ///< G
    };

    struct Row {
        BlockedMean time;
        BlockedMean viscosity;
    };

    struct Level {
        std::array<Point, 2 * lags.back() + 1> ring;
        std::array<Row, lags.size()> rows;
    };

    struct Progress {
        double samples;
        double time;      ///< of the last sample
        Shears stress;    ///< likewise, without the collisions
        Shears integral;  ///< of that stress, by the trapezoid rule
        Point first;
    };

    /// `point` is the level's with this `number`, counted from 0.
    void add_point(std::size_t level, std::int64_t number, const Point& point, double volume_kt) {
        if (level == levels_.size()) levels_.emplace_back().ring[0] = progress_.front().first;
        auto& [ring, rows] = levels_.at(level);
        const auto at = [&ring = ring](std::int64_t index) -> Point& { return ring[index % std::ssize(ring)]; };
        at(number) = point;
        const std::size_t components = system_.dimensions == 2 ? 2 : 5;
        for (std::size_t index = first_lag_of(level); index < lags.size() && 2 * lags[index] <= number; ++index) {
            const Point& start = at(number - 2 * lags[index]);
            const Point& middle = at(number - lags[index]);

            // M(2 t) - M(t), from two changes a and b that follow each other.
            double growth = 0;
            for (std::size_t k = 0; k < components; ++k) {
                const double a = middle.moment[k] - start.moment[k];
                const double b = point.moment[k] - middle.moment[k];
                growth += (a + b) * (a + b) - (a * a + b * b) / 2;
            }
            const double lag = (point.time - start.time) / 2;
            rows[index].time.add(lag);
            rows[index].viscosity.add(growth / static_cast<double>(components), 2 * volume_kt * lag);
        }
    }

    const System& system_;
    std::vector<Progress> progress_ = std::vector<Progress>(1);  ///< a list of one, as a checkpoint has it
    std::vector<Level> levels_;
};

}  // namespace

std::unique_ptr<Average> make_viscosity(const System& system) {
    return std::make_unique<Viscosity>(system);
}

}  // namespace quadrel::md
