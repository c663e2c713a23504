// Ewald's splitting is 1 / r = erfc(alpha r) / r + erf(alpha r) / r. The first part is summed in real space, over
// nearest images. The second, smooth part is summed in reciprocal space, over wave vectors k ("waves"). Alpha is not
// the run's: it is chosen so that the real-space sum converges within half the box.

#include "md/reference/forces/ewald_sum.hpp"

#include <complex>
#include <numbers>

#include "md/model/term_geometry.hpp"
#include "md/physics/ewald/ewald.hpp"
#include "md/physics/ewald/ewald.kernel.h"
#include "md/reference/forces/pair_sum.hpp"

namespace quadrel::md {
namespace {

using std::numbers::inv_sqrtpi;
using std::numbers::pi;

/// Both sums stop where their Gaussian has fallen to exp(-depth^2), which is 6e-10.
constexpr double depth = 4.6;

class EwaldSum {
public:
    EwaldSum(const System& system, const std::vector<Vec3>& positions)
        : system_(system),
          positions_(positions),
          constant_(system.force_field.coulomb.constant),
          range_(system.box.narrowest_period() / 2),
          alpha_(depth / range_) {}

    void add_near_pairs(Evaluation& total) const {
        add_for_each_pair(
            system_, positions_, range_, total, [&](std::size_t i, std::size_t j, Vec3 separation, Evaluation& part) {
                if (charges(i, j) == 0) return;
                const double r = norm(separation);
                const double energy = std::erfc(alpha_ * r) / r;
                part.sums.coulomb += charges(i, j) * energy;
                part.add_repulsion(i, j, separation, charges(i, j) * (energy + slope_of_erf(r)) / (r * r));
            });
    }

    /// The reciprocal sum includes the smooth part of every pair, and of each charge with itself. This subtracts the
    /// self-energy and the smooth part of the excluded pairs.
    void take_out_excluded_pairs(Evaluation& total) const {
        for (std::size_t id = 0; id < system_.size(); ++id) total.sums.coulomb -= charges(id, id) * slope_of_erf(0) / 2;

        const Images images(system_.box);
        for (const auto& [i, j] : system_.topology.exclusions) {
            const Vec3 separation = images.nearest(positions_[i] - positions_[j]);
            const double r = norm(separation);
            const bool needs_series = alpha_ * r < 1e-4;
            const double energy =
                needs_series ? slope_of_erf(0) * (1 - alpha_ * alpha_ * r * r / 3) : std::erf(alpha_ * r) / r;
            const double force_over_r =
                needs_series ? slope_of_erf(0) * 2 / 3 * alpha_ * alpha_ : (energy - slope_of_erf(r)) / (r * r);
            total.sums.coulomb -= charges(i, j) * energy;
            total.add_repulsion(i, j, separation, -charges(i, j) * force_over_r);
        }
    }

    /// A non-periodic exclusion has its smooth part taken out at its true distance, and not at that of the nearest
    /// image. As in OpenMM, that image still has no short-ranged part; so if it is within the cutoff, the energy
    /// depends on where PME splits 1 / r, and the run's own alpha is needed here.
    void move_non_periodic_exclusions(Evaluation& total) const {
        const TermGeometry geometry(system_.topology, system_.box, positions_);
        const double run_alpha = ewald_splitting(system_.force_field.coulomb);
        for (const auto& [i, j] : system_.topology.non_periodic_exclusions) {
            for (const auto& [imaging, sign] : {std::pair{Imaging::nearest, 1}, std::pair{Imaging::none, -1}}) {
                const Vec3 separation = geometry.between(j, i, imaging);
                const kernels::SmoothPart part = kernels::smooth_part(run_alpha, dot(separation, separation));
                total.sums.coulomb += sign * charges(i, j) * part.energy;
                total.add_repulsion(i, j, separation, sign * charges(i, j) * part.force_over_r);
            }
        }
    }

    void add_background(Evaluation& total) const {
        double net = 0;
        for (const double charge : system_.charges) net += charge;
        const double energy = -constant_ * pi * net * net / (2 * system_.box.volume() * alpha_ * alpha_);
        total.sums.coulomb += energy;
        for (std::size_t axis = 0; axis < 3; ++axis) total.sums.virial[axis][axis] += energy;
    }

    /// The reciprocal sum. Along a row of wave vectors, an atom's phase exp(i k.r) changes by the same factor from each
    /// to the next, so a complex product takes the place of a sine and a cosine.
    void add_waves(Evaluation& total) const {
        const Vec3 stride = wave_vector(0, 0, 1);
        const std::vector<std::complex<double>> turns = phases_of(stride);
        const std::vector<Row> rows = rows_of_waves();
        add_in_parts(total, rows.size(), [&](std::size_t row, Evaluation& part) {
            std::vector<std::complex<double>> phases = phases_of(rows[row].first);
            for (int wave = 0; wave < rows[row].count; ++wave) {
                add_wave(rows[row].first + wave * stride, phases, part);
                for (std::size_t id = 0; id < phases.size(); ++id) phases[id] *= turns[id];
            }
        });
    }

private:
    struct Row {
        Vec3 first;
        int count = 0;
    };

    [[nodiscard]] double charges(std::size_t i, std::size_t j) const {
        return constant_ * system_.charges[i] * system_.charges[j];
    }

    /// The derivative of erf(alpha r) with respect to r.
    [[nodiscard]] double slope_of_erf(double r) const {
        return 2 * inv_sqrtpi * alpha_ * std::exp(-alpha_ * alpha_ * r * r);
    }

    [[nodiscard]] Vec3 wave_vector(double a, double b, double c) const { return 2 * pi * combine(dual_, {a, b, c}); }

    /// The wave vectors within the reciprocal cutoff, in rows along the third reciprocal axis. Only one of k and -k is
    /// listed.
    [[nodiscard]] std::vector<Row> rows_of_waves() const {
        const double longest = 2 * alpha_ * depth;
        const auto most = [&](std::size_t axis) {
            return static_cast<int>(longest * norm(system_.box.vectors[axis]) / (2 * pi));
        };
        std::vector<Row> rows;
        for (int a = 0; a <= most(0); ++a) {
            for (int b = a == 0 ? 0 : -most(1); b <= most(1); ++b) {
                Row row;
                for (int c = a == 0 && b == 0 ? 1 : -most(2); c <= most(2); ++c) {
                    const Vec3 k = wave_vector(a, b, c);
                    if (norm(k) < longest && row.count++ == 0) row.first = k;
                }
                if (row.count > 0) rows.push_back(row);
            }
        }
        return rows;
    }

    [[nodiscard]] std::vector<std::complex<double>> phases_of(Vec3 k) const {
        std::vector<std::complex<double>> phases(system_.size());
        for (std::size_t id = 0; id < phases.size(); ++id) phases[id] = std::polar(1.0, dot(k, positions_[id]));
        return phases;
    }

    /// Adds the terms of both k and -k. `phases` holds exp(i k.r) for each atom.
    void add_wave(Vec3 k, const std::vector<std::complex<double>>& phases, Evaluation& part) const {
        std::complex<double> structure;
        for (std::size_t id = 0; id < phases.size(); ++id) structure += system_.charges[id] * phases[id];

        const double k2 = dot(k, k);
        const double blur = 1 / (4 * alpha_ * alpha_);
        const double weight = 4 * pi * constant_ / system_.box.volume() * std::exp(-blur * k2) / k2;
        for (std::size_t id = 0; id < phases.size(); ++id) {
            part.forces[id] += 2 * weight * system_.charges[id] * std::imag(phases[id] * std::conj(structure)) * k;
        }

        const double energy = weight * std::norm(structure);
        part.sums.coulomb += energy;
        part.add_virial(k, -2 * energy * (1 / k2 + blur) * k);
        for (std::size_t axis = 0; axis < 3; ++axis) part.sums.virial[axis][axis] += energy;
    }

    const System& system_;
    const std::vector<Vec3>& positions_;
    double constant_;
    double range_;
    double alpha_;
    Mat3 dual_ = reciprocal(system_.box.vectors);
};

}  // namespace

void add_ewald_sum(const System& system, const std::vector<Vec3>& positions, Evaluation& total) {
    const EwaldSum sum(system, positions);
    sum.add_near_pairs(total);
    sum.add_waves(total);
    sum.take_out_excluded_pairs(total);
    sum.move_non_periodic_exclusions(total);
    sum.add_background(total);
}

}  // namespace quadrel::md
