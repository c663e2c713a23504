#include "md/physics/bonded/bonded_terms.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace quadrel::md {
namespace {

kernels::SinCos sin_cos_of(double angle) {
    return {std::cos(angle), std::sin(angle)};
}

/// Numbers on a square grid that wraps round.
struct Sheet {
    std::size_t size;
    std::vector<double> values;

    [[nodiscard]] double at(std::size_t i, std::size_t j) const { return values[i % size + size * (j % size)]; }
};

/// The slopes, per grid step, of the periodic cubic splines that run along (di, dj). They solve
/// slope[k - 1] + 4 slope[k] + slope[k + 1] = 3 (value[k + 1] - value[k - 1]). Each Gauss-Seidel sweep at least halves
/// the error, so 54 of them reach the round-off of a double.
Sheet slopes_along(const Sheet& sheet, std::size_t di, std::size_t dj) {
    const std::size_t size = sheet.size;
    Sheet slopes{size, std::vector<double>(size * size)};
    constexpr int sweeps = 54;
    for (int sweep = 0; sweep < sweeps; ++sweep) {
        for (std::size_t j = 0; j < size; ++j) {
            for (std::size_t i = 0; i < size; ++i) {
                const double rise = sheet.at(i + di, j + dj) - sheet.at(i + size - di, j + size - dj);
                const double beside = slopes.at(i + di, j + dj) + slopes.at(i + size - di, j + size - dj);
                slopes.values[i + size * j] = (3 * rise - beside) / 4;
            }
        }
    }
    return slopes;
}

using Cubic = std::array<double, 4>;

/// The cubic with these values and slopes at 0 and 1, as coefficients by rising power.
Cubic hermite(double start, double end, double start_slope, double end_slope) {
    const double rise = end - start;
    return {start, start_slope, 3 * rise - 2 * start_slope - end_slope, start_slope + end_slope - 2 * rise};
}

void append_patches(const CorrectionMap& map, std::vector<kernels::MapPatch>& patches) {
    const Sheet energies{map.size, map.energies};
    const Sheet by_phi = slopes_along(energies, 1, 0);
    const Sheet by_psi = slopes_along(energies, 0, 1);
    const Sheet by_both = slopes_along(by_psi, 1, 0);
    for (std::size_t j = 0; j < map.size; ++j) {
        for (std::size_t i = 0; i < map.size; ++i) {
            const auto edge = [&](const Sheet& values, const Sheet& slopes, std::size_t row) {
                return hermite(values.at(i, row), values.at(i + 1, row), slopes.at(i, row), slopes.at(i + 1, row));
            };
            const Cubic start = edge(energies, by_phi, j);
            const Cubic end = edge(energies, by_phi, j + 1);
            const Cubic start_slope = edge(by_psi, by_both, j);
            const Cubic end_slope = edge(by_psi, by_both, j + 1);
            kernels::MapPatch& patch = patches.emplace_back();
            for (std::size_t power = 0; power < 4; ++power) {
                std::ranges::copy(hermite(start[power], end[power], start_slope[power], end_slope[power]),
                                  patch.of[power]);
            }
        }
    }
}

}  // namespace

kernels::BondParams params_of(const HarmonicBond& bond) {
    return {bond.stiffness, bond.length, bond.steepness, bond.is_quartic ? 1 : 0};
}

kernels::FeneParams params_of(const FeneBond& bond) {
    return {bond.stiffness, bond.r0 * bond.r0, bond.epsilon, bond.epsilon == 0 ? 0 : bond.sigma * bond.sigma};
}

kernels::AngleParams params_of(const HarmonicAngle& angle) {
    return {angle.stiffness, angle.angle};
}

kernels::CosineAngleParams params_of(const CosineAngle& angle) {
    return {angle.coefficients[0], angle.coefficients[1], angle.coefficients[2], angle.is_restricted ? 1 : 0};
}

kernels::TorsionParams params_of(const PeriodicTorsion& torsion) {
    return {torsion.amplitude, sin_cos_of(torsion.phase), torsion.periodicity};
}

kernels::ImproperParams params_of(const HarmonicTorsion& torsion) {
    return {torsion.stiffness, torsion.angle, torsion.is_unsigned ? 1 : 0};
}

kernels::ScaledPairParams params_of(const ScaledPair& pair, const Coulomb& coulomb) {
    return {pair.repulsion, pair.attraction, coulomb.constant * pair.charge_product};
}

kernels::RestraintParams params_of(const Restraint& restraint) {
    return {restraint.stiffness, restraint.flat_bottom, restraint.axes};
}

MapTable map_table(const std::vector<CorrectionMap>& maps) {
    MapTable table;
    for (const CorrectionMap& map : maps) {
        table.all_params.push_back(
            {static_cast<std::uint32_t>(table.patches.size()), static_cast<std::uint32_t>(map.size)});
        append_patches(map, table.patches);
    }
    return table;
}

}  // namespace quadrel::md
