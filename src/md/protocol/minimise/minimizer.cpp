#include "md/protocol/minimise/minimizer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "md/physics/constraints/constraint_groups.hpp"
#include "md/physics/integrate/thermodynamics.hpp"
#include "md/physics/random.kernel.h"
#include "md/protocol/minimise/host_space.hpp"
#include "md/protocol/minimise/lbfgs.hpp"
#include "md/protocol/minimise/objective.hpp"
#include "quadrel/error.hpp"

namespace quadrel::md {

namespace {

using Point = Objective::Point;

/// A force this many times the median is taken to come from a clash. If the largest force falls by this factor in one
/// move, that move is taken to have left a clash.
constexpr double clash_ratio = 10;

constexpr int most_untangling_moves = 200;
constexpr int most_backtracks = 12;
constexpr std::int64_t iterations_between_lines = 1000;

/// After so many iterations with no new low of the energy or of the largest force, only round-off is left.
constexpr std::int64_t patience = 200;

double median_force(const std::vector<Vec3>& forces) {
    std::vector<double> sizes;
    for (const Vec3& force : forces) {
        if (force != Vec3{}) sizes.push_back(norm(force));
    }
    const auto middle = sizes.begin() + std::ssize(sizes) / 2;
    std::ranges::nth_element(sizes, middle);
    return *middle;
}

/// One minimisation: `untangle`, and then `converge`. `longest_move` is the furthest that an atom is sent in one move.
class Descent {
public:
    Descent(MinimizerSpace& space, const State& start, double longest_move, const Minimization& goal,
            const Watch& watch)
        : space_(space),
          objective_(space, start.step),
          watch_(watch),
          longest_move_(longest_move),
          goal_(goal),
          here_(first_finite_point(start.positions)) {}

    /// Steepest descent with each atom's force capped. It opens all clashes at once, where a move in proportion to the
    /// forces would open only the worst. The median needs the forces on the host, but only for these first few moves.
    void untangle() {
        double length = longest_move_;
        for (int moves = 0; moves < most_untangling_moves && length > longest_move_ / 10 && goes_on(); ++moves) {
            std::vector<Vec3> move = space_.download(here_.forces);
            const double cap = clash_ratio * median_force(move);
            if (here_.largest_force < cap) return;
            for (Vec3& vector : move) vector = length / std::max(cap, norm(vector)) * vector;
            std::optional<Point> there = objective_.try_move(here_.positions, space_.upload(std::move(move)));
            if (there && there->energy < here_.energy) {
                go_to(std::move(*there));
            } else {
                length /= 2;
            }
        }
    }

    /// L-BFGS, until the goal is met or progress ends. After a failed line search it starts again along the forces, and
    /// gives up if that search fails too.
    void converge(const Log& log) {
        last_gain_ = iterations_;
        InverseHessian hessian = fresh_hessian();
        while (goes_on() && iterations_ - last_gain_ < patience) {
            std::optional<Point> there = search_along(hessian.times(here_.forces));
            if (!there) {
                if (!hessian.has_history()) return;
                hessian = fresh_hessian();
                continue;
            }
            const bool has_left_clash = clash_ratio * there->largest_force < here_.largest_force;
            hessian.learn(space_.combine(1, there->positions, -1, here_.positions),
                          space_.combine(1, here_.forces, -1, there->forces));
            go_to(std::move(*there));
            // The stiffness of a clash says nothing of what lies ahead, so its correction pairs are dropped.
            if (has_left_clash) hessian = fresh_hessian();
            if (iterations_ % iterations_between_lines == 0) {
                log(fmt::format("iteration {}: the largest force is {:.4g}", iterations_, here_.largest_force));
            }
        }
    }

    [[nodiscard]] const Point& here() const { return here_; }
    [[nodiscard]] std::int64_t iterations() const { return iterations_; }
    [[nodiscard]] bool has_converged() const { return here_.largest_force <= goal_.max_force; }

private:
    /// The point at `start`, or one near it if the forces there are not finite. Atoms that coincide have no direction
    /// to part in, so all atoms are displaced at random, further at each attempt.
    Point first_finite_point(const std::vector<Vec3>& positions) {
        const AtomVectors start = space_.upload(positions);
        try {
            return objective_.visit(start);
        } catch (const RunError&) {
            for (std::int64_t attempt = 0; attempt < 4; ++attempt) {
                const double width = longest_move_ * std::pow(3, attempt - 3);
                std::vector<Vec3> shake(positions.size());
                for (std::uint32_t id = 0; id < shake.size(); ++id) {
                    shake[id] = width * kernels::normal_noise(0, kernels::NOISE_FOR_MINIMIZER, attempt, id);
                }
                if (auto point = objective_.try_move(start, space_.allowed_part(start, space_.upload(shake))))
                    return *point;
            }
            throw;
        }
    }

    [[nodiscard]] bool goes_on() const {
        return !has_converged() && (goal_.max_iterations == 0 || iterations_ < goal_.max_iterations);
    }

    [[nodiscard]] InverseHessian fresh_hessian() const { return {space_, 0.1 * longest_move_ / here_.largest_force}; }

    /// The line search, which backtracks until the energy has fallen. Near a minimum, round-off and the jumps at a
    /// plain cutoff hide the fall. So the slopes at the two ends decide whether the move is taken, and the energies
    /// only veto a move that ends in a clash.
    std::optional<Point> search_along(AtomVectors direction) {
        direction = space_.allowed_part(here_.positions, direction);
        const double fall = space_.dot(here_.forces, direction);
        if (!(fall > 0)) return std::nullopt;

        double share = std::min(1.0, longest_move_ / space_.longest(direction));
        for (int backtracks = 0; backtracks < most_backtracks; ++backtracks) {
            std::optional<Point> there = objective_.try_move(here_.positions, space_.scaled(share, direction));
            const double rise = there ? -space_.dot(there->forces, direction) : 0;
            if (there && rise < 0.9 * fall && there->energy <= here_.energy + 0.1 * here_.energy_size) return there;
            share *= rise > 0 ? std::clamp(fall / (fall + rise), 0.1, 0.5) : 0.25;  // to where the slope is zero
        }
        return std::nullopt;
    }

    void go_to(Point there) {
        here_ = std::move(there);
        ++iterations_;
        if (watch_) watch_();
        if (here_.energy < lowest_energy_ || here_.largest_force < lowest_force_) last_gain_ = iterations_;
        lowest_energy_ = std::min(lowest_energy_, here_.energy);
        lowest_force_ = std::min(lowest_force_, here_.largest_force);
    }

    MinimizerSpace& space_;
    Objective objective_;
    const Watch& watch_;
    double longest_move_;
    Minimization goal_;
    Point here_;
    std::int64_t iterations_ = 0;
    double lowest_energy_ = here_.energy;
    double lowest_force_ = here_.largest_force;
    std::int64_t last_gain_ = 0;  ///< the last iteration that lowered the lowest energy or force
};

/// Projects the velocities onto the constraints at the new positions, and restores their kinetic energy.
void fit_velocities(const System& system, const Box& box, State& state) {
    const double wanted = kinetic_energy(system.masses, state.velocities);
    ConstraintSolver(system).project(box, state.positions, state.velocities);
    const double left = kinetic_energy(system.masses, state.velocities);
    if (left == 0) return;
    for (Vec3& velocity : state.velocities) velocity = std::sqrt(wanted / left) * velocity;
}

}  // namespace

Minimum minimize(Engine& engine, const System& system, const Minimization& goal, State state, const Log& log,
                 const Watch& watch) {
    log(fmt::format("minimising until no force is above {:g}", goal.max_force));
    std::unique_ptr<MinimizerSpace> space = engine.minimizer_space(system);
    if (!space) space = make_host_space(engine, system);
    const double longest_move = atom_size(system) / 10;  // so that no atom passes through another
    Descent descent(*space, state, longest_move, goal, watch);
    descent.untangle();
    descent.converge(log);

    state.positions = space->download(descent.here().positions);
    fit_velocities(system, engine.box(), state);
    engine.set_state(state);

    const Minimum end{state.step, descent.iterations(), descent.here().largest_force, descent.has_converged()};
    if (end.converged) {
        log(fmt::format("minimised in {} iterations; the largest force is {:.4g}", end.iterations, end.largest_force));
    } else {
        log(fmt::format("warning: the minimiser stopped after {} iterations with a largest force of {:.4g}, as {}",
                        end.iterations, end.largest_force,
                        goal.max_iterations > 0 && end.iterations == goal.max_iterations
                            ? "`max_iterations` allows no more"
                            : "round-off or a jump in the forces hides the way on"));
    }
    return end;
}

}  // namespace quadrel::md
