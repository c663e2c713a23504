#include "md/free_energy/mbar.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace quadrel::md {
namespace {

using Matrix = Eigen::MatrixXd;
using Vector = Eigen::VectorXd;

/// A view with a row for each state, and so for energies and weights a column for each sample.
Eigen::Map<const Matrix> by_state(const std::vector<double>& numbers, std::size_t states) {
    return {numbers.data(), static_cast<Eigen::Index>(states), static_cast<Eigen::Index>(numbers.size() / states)};
}

Vector counts_of(const StateSamples& samples) {
    Vector counts(samples.counts.size());
    std::ranges::copy(samples.counts, counts.data());
    return counts;
}

/// W W^T, of which only one half needs to be worked out.
Matrix products_of(const Eigen::Map<const Matrix>& weights) {
    Matrix lower = Matrix::Zero(weights.rows(), weights.rows());
    return lower.selfadjointView<Eigen::Lower>().rankUpdate(weights);
}

/// The logarithm of the sum of exp(x), which would overflow as it stands.
double log_of_sum(const Vector& exponents) {
    const double largest = exponents.maxCoeff();
    return largest + std::log((exponents.array() - largest).exp().sum());
}

}  // namespace

Mbar::Mbar(const StateSamples& samples, const Mbar* like)
    : samples_(samples),
      states_(samples.counts.size()),
      free_energies_(like != nullptr ? like->free_energies_ : std::vector<double>(states_)),
      weights_(samples.energies.size()),
      log_denominators_(samples.size()) {
    if (like == nullptr) guess();
    solve();
    find_kernel();
}

/// From each state to the next, the mean of the exponential averages in both directions.
void Mbar::guess() {
    const auto energies = by_state(samples_.energies, states_);
    for (Eigen::Index state = 0, first = 0; state + 1 < energies.rows(); ++state) {
        const auto own = static_cast<Eigen::Index>(samples_.counts[state]);
        const auto next = static_cast<Eigen::Index>(samples_.counts[state + 1]);
        const Vector work = (energies.row(state + 1) - energies.row(state)).segment(first, own + next);
        const double forward = std::log(own) - log_of_sum(-work.head(own));
        const double backward = log_of_sum(work.tail(next)) - std::log(next);
        free_energies_[state + 1] = free_energies_[state] + (forward + backward) / 2;
        first += own;
    }
}

double Mbar::weigh() {
    const auto energies = by_state(samples_.energies, states_);
    const Vector free_energies = by_state(free_energies_, states_);
    const Vector counts = counts_of(samples_);
    Eigen::Map<Matrix> weights(weights_.data(), energies.rows(), energies.cols());
    for (Eigen::Index sample = 0; sample < energies.cols(); ++sample) {
        // Factors far under the largest count for nothing, and would be slow to work with as subnormal numbers.
        constexpr double lowest_exponent = -300;
        auto own = weights.col(sample);
        own = free_energies - energies.col(sample);
        const double largest = own.maxCoeff();
        own = (own.array() - largest).max(lowest_exponent).exp();
        const double denominator = counts.dot(own);
        own /= denominator;
        log_denominators_[sample] = largest + std::log(denominator);
    }
    return std::accumulate(log_denominators_.begin(), log_denominators_.end(), -counts.dot(free_energies));
}

/// Newton's method. Far from the solution it may overshoot, and its step is then halved until it gains. If none does,
/// each state's weights are scaled to add up to 1, which always gains, but slowly.
void Mbar::solve() {
    constexpr int most_iterations = 500;
    constexpr int most_halvings = 10;
    constexpr double tolerance = 1e-11;
    const Vector counts = counts_of(samples_);
    const auto weights = by_state(weights_, states_);
    Eigen::Map<Vector> free_energies(free_energies_.data(), counts.size());
    double objective = weigh();
    for (int iteration = 0; iteration < most_iterations; ++iteration) {
        const Vector sums = weights.rowwise().sum();
        if ((sums.array() - 1).abs().maxCoeff() < tolerance) return;

        // A constant added to all f changes nothing, so the Hessian needs a term that holds their mean.
        Matrix hessian = -(counts.asDiagonal() * products_of(weights) * counts.asDiagonal());
        hessian.diagonal() += counts.cwiseProduct(sums);
        hessian.array() += 1;
        const Vector step = hessian.ldlt().solve(Vector(counts - counts.cwiseProduct(sums)));

        const Vector start = free_energies;
        const double ceiling = objective + 1e-12 * (std::abs(objective) + counts.sum());  // with room for round-off
        int halvings = 0;
        do {
            free_energies = start + std::ldexp(1, -halvings) * step;
            objective = weigh();
        } while (!(objective <= ceiling) && ++halvings < most_halvings);
        if (halvings < most_halvings) continue;
        free_energies = start.array() - sums.array().max(std::numeric_limits<double>::min()).log();
        objective = weigh();
    }
}

/// The variance of a difference is d^T (1 - W^T N W)^+ d, whose matrix has a row for each sample. By Woodbury's
/// identity that is d^2 + y^T M y, with y = W d and the kernel M = N^(1/2) (1 - N^(1/2) W W^T N^(1/2))^+ N^(1/2).
///
/// One eigenvalue of the bracket is always zero, and is lifted out of the way. Any other that is near zero means that
/// some states have nothing in common with the rest. That must show as a huge error, so it is not dropped.
void Mbar::find_kernel() {
    constexpr double least_eigenvalue = 1e-14;
    const Vector roots = counts_of(samples_).cwiseSqrt();
    const auto weights = by_state(weights_, states_);
    Matrix bracket = roots * roots.transpose() / roots.squaredNorm() -
                     roots.asDiagonal() * products_of(weights) * roots.asDiagonal();
    bracket.diagonal().array() += 1;
    const Eigen::SelfAdjointEigenSolver<Matrix> solver(bracket);
    const Matrix root_of_kernel =
        solver.eigenvalues().cwiseMax(least_eigenvalue).cwiseSqrt().cwiseInverse().asDiagonal() *
        solver.eigenvectors().transpose() * roots.asDiagonal();
    const Matrix kernel = root_of_kernel.transpose() * root_of_kernel;
    kernel_.assign(kernel.data(), kernel.data() + kernel.size());
}

double Mbar::error_of(double square, std::span<const double> shared) const {
    const Eigen::Map<const Vector> y(shared.data(), std::ssize(shared));
    return std::sqrt(std::max(0.0, square + y.dot(by_state(kernel_, states_) * y)));
}

Figure Mbar::difference(std::size_t first, std::size_t second) const {
    const auto weights = by_state(weights_, states_);
    const Vector apart = weights.row(static_cast<Eigen::Index>(first)) - weights.row(static_cast<Eigen::Index>(second));
    const Vector shared = weights * apart;
    return {free_energies_[first] - free_energies_[second], error_of(apart.squaredNorm(), {shared.data(), states_})};
}

/// Let p be the chance that a sample of the two is from the first, to judge by its energies. If the states are the
/// same, the sum of p (1 - p) is N_1 N_2 / (N_1 + N_2), and if they have nothing in common it is zero.
double Mbar::overlap(std::size_t first, std::size_t second) const {
    const std::vector<std::size_t>& counts = samples_.counts;
    const auto first_count = static_cast<double>(counts[first]);
    const auto second_count = static_cast<double>(counts[second]);
    const double offset = std::log(first_count / second_count) + free_energies_[first] - free_energies_[second];
    double doubt = 0;
    for (const std::size_t state : {first, second}) {
        const std::size_t start = std::reduce(counts.begin(), counts.begin() + static_cast<std::ptrdiff_t>(state));
        for (std::size_t sample = start; sample < start + counts[state]; ++sample) {
            const double* energies = &samples_.energies[sample * states_];
            doubt += 1 / (2 + 2 * std::cosh(offset - energies[first] + energies[second]));
        }
    }
    return std::min(1.0, doubt * (1 / first_count + 1 / second_count));
}

/// A bin counts as one more state, which has the weights of the whole within it, and none outside. The whole is all
/// bins: beyond the last window, a few samples have huge weights, whose noise would otherwise be in every bin.
std::vector<std::optional<Figure>> Mbar::profile(std::span<const std::size_t> bins, std::size_t bin_count) const {
    const auto weights = by_state(weights_, states_);
    Vector unbiased = -by_state(log_denominators_, bins.size());
    for (Eigen::Index sample = 0; sample < unbiased.size(); ++sample) {
        if (bins[sample] == bin_count) unbiased[sample] = -std::numeric_limits<double>::infinity();
    }
    unbiased = (unbiased.array() - log_of_sum(unbiased)).exp();
    const Vector shared_by_whole = weights * unbiased;
    const double square_of_whole = unbiased.squaredNorm();

    std::vector<std::vector<Eigen::Index>> members(bin_count + 1);
    for (Eigen::Index sample = 0; sample < unbiased.size(); ++sample) members[bins[sample]].push_back(sample);
    std::vector<std::optional<Figure>> figures(bin_count);
    for (std::size_t bin = 0; bin < bin_count; ++bin) {
        double chance = 0;
        for (const Eigen::Index sample : members[bin]) chance += unbiased[sample];
        if (chance == 0) continue;
        double square = square_of_whole;
        Vector shared = -shared_by_whole;
        for (const Eigen::Index sample : members[bin]) {
            const double weight = unbiased[sample] / chance;
            square += weight * (weight - 2 * unbiased[sample]);
            shared += weight * weights.col(sample);
        }
        figures[bin] = {-std::log(chance), error_of(square, {shared.data(), states_})};
    }
    return figures;
}

}  // namespace quadrel::md
