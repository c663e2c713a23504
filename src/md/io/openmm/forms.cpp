#include "md/io/openmm/forms.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>

namespace quadrel::md {
namespace {

using std::numbers::pi;

constexpr double form_tolerance = 1e-9;

/// Expressions for impropers spell pi out, to as few as six digits.
constexpr double torsion_tolerance = 1e-5;

/// In nm, from inside any core to beyond any cutoff.
constexpr std::array<double, 12> trial_distances{0.031, 0.067, 0.11, 0.17, 0.26, 0.37, 0.53, 0.79, 1.3, 2.3, 4.7, 11};

constexpr std::size_t torsion_probes = 72;

/// For an energy that may have steps and kinks anywhere.
constexpr int dense_probes = 720;

/// In nm or radians: beyond any flat bottom.
constexpr double far_out = 1024;

/// The parabola with the same slope and curvature at `x`. For a parabola, differences are exact at any `step`.
template <class Function>
Well parabola(const Function& energy, double x, double step) {
    const double before = energy(x - step);
    const double after = energy(x + step);
    const double stiffness = (before - 2 * energy(x) + after) / (step * step);
    return {stiffness, stiffness == 0 ? 0 : x - (after - before) / (2 * step) / stiffness};
}

/// Whether `energy` is that of a well at this distance from its centre.
bool is_in_well(double energy, double stiffness, double distance, double relative_error) {
    const double squared = distance * distance;
    return std::abs(energy - stiffness / 2 * squared) <= relative_error * std::abs(stiffness) * (1 + squared);
}

/// The k-th of `dense_probes` distances from 0.001 to `largest`, in equal ratios.
double dense_distance(int k, double largest) {
    constexpr double smallest = 1e-3;
    return smallest * std::pow(largest / smallest, static_cast<double>(k + 1) / dense_probes);
}

/// Whether `energy` is the sum of these restraints, at distances from near to far and in scattered directions.
bool is_sum_of(const auto& energy, const std::vector<Restraint>& restraints, Vec3 centre, bool is_piecewise) {
    for (int k = 0; k < dense_probes; k += is_piecewise ? 1 : dense_probes / 24) {
        const double r = dense_distance(k, far_out);
        const Vec3 offset = r * Vec3{std::cos(1.1 * k), std::sin(1.1 * k), std::cos(1.7 * k)};
        double expected = 0;
        double size = 0;
        for (const Restraint& restraint : restraints) {
            const double excess = std::max(0.0, norm(along(restraint.axes, offset)) - restraint.flat_bottom);
            expected += restraint.stiffness / 2 * excess * excess;
            size += std::abs(restraint.stiffness) * (1 + r * r);
        }
        if (!(std::abs(energy(centre + offset) - expected) <= form_tolerance * size)) return false;
    }
    return true;
}

bool has_form(const CustomEnergy& energy, const ChargedPair& pair) {
    return std::ranges::all_of(trial_distances, [&](double r) {
        const double repulsion = pair.core.repulsion / std::pow(r, 12);
        const double attraction = pair.core.attraction / std::pow(r, 6);
        return std::abs(energy.at({r}) - (repulsion - attraction + pair.coulomb / r)) <=
               form_tolerance * (std::abs(repulsion) + std::abs(attraction) + std::abs(pair.coulomb / r));
    });
}

}  // namespace

std::optional<PairCoefficients> as_lennard_jones(const CustomEnergy& energy) {
    // So near and so far that the other term is lost in round-off.
    const double near = 0x1p-20;
    const double far = 0x1p20;
    PairCoefficients pair{energy.at({near}) * std::pow(near, 12), -energy.at({far}) * std::pow(far, 6)};
    if (!std::isfinite(pair.repulsion) || !std::isfinite(pair.attraction)) return std::nullopt;
    if (std::abs(pair.attraction) < form_tolerance * form_tolerance * pair.repulsion) pair.attraction = 0;
    return has_form(energy, pair) ? std::optional(pair) : std::nullopt;
}

bool has_form(const CustomEnergy& energy, const PairCoefficients& pair) {
    return has_form(energy, ChargedPair{pair});
}

std::optional<ChargedPair> as_charged_pair(const CustomEnergy& energy) {
    if (const std::optional<PairCoefficients> core = as_lennard_jones(energy)) return ChargedPair{*core};

    // Coulomb's term is all that is left far out. Without it, r^12 U is a straight line in r^6, which two distances
    // within the core give to many digits.
    const double coulomb = energy.at({0x1p20}) * 0x1p20;
    const auto line_at = [&](double r) { return (energy.at({r}) - coulomb / r) * std::pow(r, 12); };
    const double inner = 0x1p-5;
    const double outer = 0x1p-2;
    const double attraction = (line_at(inner) - line_at(outer)) / (std::pow(outer, 6) - std::pow(inner, 6));
    for (const PairCoefficients core :
         {PairCoefficients{}, {line_at(inner) + attraction * std::pow(inner, 6), attraction}}) {
        if (has_form(energy, ChargedPair{core, coulomb})) return ChargedPair{core, coulomb};
    }
    return std::nullopt;
}

std::optional<Well> as_harmonic(const CustomEnergy& energy) {
    const Well well = parabola([&](double x) { return energy.at({x}); }, 0.5, 0.25);
    const bool holds = std::ranges::all_of(trial_distances, [&](double x) {
        return is_in_well(energy.at({x}), well.stiffness, x - well.centre, form_tolerance);
    });
    return holds ? std::optional(well) : std::nullopt;
}

std::optional<Well> as_harmonic_torsion(const CustomEnergy& energy) {
    const auto at = [&](double angle) { return energy.at({angle}); };
    const double spacing = 2 * pi / torsion_probes;
    std::array<double, torsion_probes> angles{};
    for (std::size_t i = 0; i < angles.size(); ++i) angles[i] = -pi + (static_cast<double>(i) + 0.5) * spacing;

    // The fit is made at the bottom, away from the kink at the top.
    const double lowest = std::ranges::min(angles, {}, [&](double angle) { return std::abs(at(angle)); });
    const Well well = parabola(at, lowest, spacing / 2);
    for (const bool wraps : {true, false}) {
        const bool holds = std::ranges::all_of(angles, [&](double angle) {
            const double difference = wraps ? std::remainder(angle - well.centre, 2 * pi) : angle - well.centre;
            return is_in_well(at(angle), well.stiffness, difference, torsion_tolerance);
        });
        if (holds) return well;
    }
    return std::nullopt;
}

std::optional<std::vector<FlatBottom>> as_walls(const CustomEnergy& energy, double largest) {
    const auto at = [&](double x) { return energy.at({x}); };
    const Well below = parabola(at, -far_out, far_out / 2);
    const Well above = parabola(at, far_out, far_out / 2);
    const double stiffer = std::max(std::abs(below.stiffness), std::abs(above.stiffness));
    for (int k = 0; k < dense_probes; ++k) {
        const double x = dense_distance(k, std::min(largest, far_out));
        const double expected = below.stiffness / 2 * std::pow(std::max(0.0, below.centre - x), 2) +
                                above.stiffness / 2 * std::pow(std::max(0.0, x - above.centre), 2);
        if (!(std::abs(at(x) - expected) <= form_tolerance * stiffer * (1 + x * x))) return std::nullopt;
    }
    std::vector<FlatBottom> walls;
    if (below.stiffness != 0 && below.centre > 0)
        walls.push_back({below.stiffness, below.centre, std::numeric_limits<double>::infinity()});
    if (above.stiffness != 0) walls.push_back({above.stiffness, std::min(0.0, above.centre), above.centre});
    return walls;
}

std::optional<FlatBottom> as_flat_bottom_torsion(const CustomEnergy& energy) {
    const auto at = [&](double angle) { return energy.at({angle}); };
    const double spacing = 2 * pi / dense_probes;
    std::array<double, dense_probes> angles{};
    for (std::size_t i = 0; i < angles.size(); ++i) angles[i] = -pi + (static_cast<double>(i) + 0.5) * spacing;

    // The two walls meet at the top, opposite the middle of the bottom. Each is fitted just short of there.
    const double top = std::ranges::max(angles, {}, at);
    const Well rising = parabola(at, top - 3 * spacing, spacing);
    const Well falling = parabola(at, top + 3 * spacing, spacing);
    const FlatBottom well{rising.stiffness, falling.centre - 2 * pi, rising.centre};
    const bool holds = std::ranges::all_of(angles, [&](double angle) {
        const double from_middle = std::abs(std::remainder(angle - (well.lower + well.upper) / 2, 2 * pi));
        const double excess = std::max(0.0, from_middle - (well.upper - well.lower) / 2);
        return is_in_well(at(angle), well.stiffness, excess, torsion_tolerance);
    });
    return holds && well.lower < well.upper ? std::optional(well) : std::nullopt;
}

std::optional<std::vector<Restraint>> as_restraints(const CustomEnergy& energy) {
    const auto at = [&](Vec3 point) { return energy.at({point.x, point.y, point.z}); };
    Vec3 centre;
    const auto section = [&](std::size_t axis, double x, double step) {
        const auto along_axis = [&](double place) {
            Vec3 point = centre;
            point[axis] = place;
            return at(point);
        };
        return parabola(along_axis, x, step);
    };

    // Seen from far enough, a flat bottom hardly shows. So each round finds the centre by about three digits better.
    for (int round = 0; round < (energy.is_piecewise() ? 8 : 1); ++round) {
        for (std::size_t axis = 0; axis < 3; ++axis) centre[axis] = section(axis, centre[axis], far_out).centre;
    }

    std::vector<Restraint> by_axis;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const Well wall = section(axis, centre[axis] + far_out, far_out / 2);
        if (wall.stiffness == 0) continue;
        const double width = wall.centre - centre[axis];
        by_axis.push_back({.stiffness = wall.stiffness,
                           .position = centre,
                           .axes = 1U << axis,
                           .flat_bottom = width > form_tolerance ? width : 0});
    }
    std::vector<Restraint> joined;
    for (const Restraint& restraint : by_axis) {
        if (joined.empty()) joined.push_back(restraint);
        joined.front().axes |= restraint.axes;
    }
    for (const std::vector<Restraint>& restraints : {joined, by_axis}) {
        if (is_sum_of(at, restraints, centre, energy.is_piecewise())) return restraints;
    }
    return std::nullopt;
}

}  // namespace quadrel::md
