#include "md/io/openmm/forms.hpp"

#include <algorithm>
#include <array>
#include <cmath>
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

/// The parabola with the same slope and curvature at `x`. For a parabola, differences are exact at any `step`.
template <class Function>
Well<double> parabola(const Function& energy, double x, double step) {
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
    return std::ranges::all_of(trial_distances, [&](double r) {
        const double repulsion = pair.repulsion / std::pow(r, 12);
        const double attraction = pair.attraction / std::pow(r, 6);
        return std::abs(energy.at({r}) - (repulsion - attraction)) <=
               form_tolerance * (std::abs(repulsion) + std::abs(attraction));
    });
}

std::optional<Well<double>> as_harmonic(const CustomEnergy& energy) {
    const Well<double> well = parabola([&](double x) { return energy.at({x}); }, 0.5, 0.25);
    const bool holds = std::ranges::all_of(trial_distances, [&](double x) {
        return is_in_well(energy.at({x}), well.stiffness, x - well.centre, form_tolerance);
    });
    return holds ? std::optional(well) : std::nullopt;
}

std::optional<Well<double>> as_harmonic_torsion(const CustomEnergy& energy) {
    const auto at = [&](double angle) { return energy.at({angle}); };
    const double spacing = 2 * pi / torsion_probes;
    std::array<double, torsion_probes> angles{};
    for (std::size_t i = 0; i < angles.size(); ++i) angles[i] = -pi + (static_cast<double>(i) + 0.5) * spacing;

    // The fit is made at the bottom, away from the kink at the top.
    const double lowest = std::ranges::min(angles, {}, [&](double angle) { return std::abs(at(angle)); });
    const Well<double> well = parabola(at, lowest, spacing / 2);
    for (const bool wraps : {true, false}) {
        const bool holds = std::ranges::all_of(angles, [&](double angle) {
            const double difference = wraps ? std::remainder(angle - well.centre, 2 * pi) : angle - well.centre;
            return is_in_well(at(angle), well.stiffness, difference, torsion_tolerance);
        });
        if (holds) return well;
    }
    return std::nullopt;
}

std::optional<Well<Vec3>> as_restraint(const CustomEnergy& energy) {
    const auto at = [&](Vec3 point) { return energy.at({point.x, point.y, point.z}); };
    Well<Vec3> well;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const auto along_axis = [&](double x) {
            Vec3 point;
            point[axis] = x;
            return at(point);
        };
        const Well<double> section = parabola(along_axis, 0, 16);
        well.stiffness = section.stiffness;
        well.centre[axis] = section.centre;
    }
    const bool holds = std::ranges::all_of(trial_distances, [&](double r) {
        const Vec3 offset =
            r * Vec3{std::cos(100 * r), std::sin(100 * r), std::cos(170 * r)};  // in scattered directions
        return is_in_well(at(well.centre + offset), well.stiffness, norm(offset), form_tolerance);
    });
    return holds ? std::optional(well) : std::nullopt;
}

}  // namespace quadrel::md
