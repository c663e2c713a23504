// The multistate Bennett acceptance ratio (MBAR; Shirts and Chodera, J. Chem. Phys. 129, 124105).
//
// State k has N_k independent samples, and gives sample n the reduced energy u_kn, which is its energy over kT. The
// weight of any sample in that state is W_kn = exp(f_k - u_kn) / (the sum over l of N_l exp(f_l - u_ln)). The reduced
// free energies f are those that make each state's weights add up to 1.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

namespace quadrel::md {

/// An estimate, with one standard error.
struct Figure {
    double value = 0;
    double error = 0;

    [[nodiscard]] Figure times(double factor) const { return {factor * value, factor * error}; }
};

/// The samples of all states, state by state.
struct StateSamples {
    std::vector<std::size_t> counts;  ///< of each state; none is zero
    std::vector<double> energies;     ///< reduced; sample by sample, and for each in every state

    [[nodiscard]] std::size_t size() const { return energies.size() / counts.size(); }
};

class Mbar {
public:
    /// `samples` must outlive this. The solution of `like`, for other samples of the same states, shortens the search.
    explicit Mbar(const StateSamples& samples, const Mbar* like = nullptr);

    /// f of the first state less that of the second.
    [[nodiscard]] Figure difference(std::size_t first, std::size_t second) const;

    /// How much the distributions of two states have in common, from 0 to 1. It does not depend on the other states.
    [[nodiscard]] double overlap(std::size_t first, std::size_t second) const;

    /// -ln p for each bin, as a share of all bins, in the state in which all reduced energies are zero; none for an
    /// empty bin. `bins` has each sample's, or `bin_count` for a sample that lies in none.
    [[nodiscard]] std::vector<std::optional<Figure>> profile(std::span<const std::size_t> bins,
                                                             std::size_t bin_count) const;

private:
    void guess();
    void solve();

    /// Renews the weights and the denominators from f. Returns the convex function of f that the solution makes least.
    double weigh();

    void find_kernel();

    /// The standard error of the difference of two free energies, whose states' weights differ by d_n. `square` is the
    /// sum of d_n^2, and `shared` for each k the sum of d_n W_kn.
    [[nodiscard]] double error_of(double square, std::span<const double> shared) const;

    const StateSamples& samples_;
    std::size_t states_;
    std::vector<double> free_energies_;
    std::vector<double> weights_;           ///< laid out as the energies are
    std::vector<double> log_denominators_;  ///< by sample
    std::vector<double> kernel_;            ///< see `find_kernel`
};

}  // namespace quadrel::md
