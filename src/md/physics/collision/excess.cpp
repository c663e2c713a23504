#include "md/physics/collision/excess.hpp"

#include <algorithm>
#include <cmath>

namespace quadrel::md {
namespace {

// A row counts atoms from 1 and walls from -1 down, and has 0 for no partner.

double partner_in_row(std::uint32_t partner) {
    if (partner == NO_PARTNER) return 0;
    return kernels::is_wall(partner) ? -1.0 - (partner - FIRST_WALL_ID) : partner + 1.0;
}

std::uint32_t partner_from_row(double number) {
    if (number == 0) return NO_PARTNER;
    return (number < 0 ? FIRST_WALL_ID : 0) + static_cast<std::uint32_t>(std::abs(number) - 1);
}

}  // namespace

std::vector<ExcessRow> rows_of(const std::vector<kernels::Excess>& excesses) {
    std::vector<ExcessRow> rows;
    rows.reserve(excesses.size());
    for (const kernels::Excess& excess : excesses) {
        const auto [x, y, z] = excess.moment;
        rows.push_back({excess.energy, x, y, z, partner_in_row(excess.partner)});
    }
    return rows;
}

std::vector<kernels::Excess> excesses_of(const std::vector<ExcessRow>& rows, std::span<const double> masses) {
    std::vector<kernels::Excess> excesses(masses.size());
    for (std::size_t id = 0; id < masses.size(); ++id) {
        const auto [energy, x, y, z, partner] = rows.empty() ? ExcessRow{} : rows[id];
        excesses[id] = {{}, partner_from_row(partner), 0, 1 / masses[id], {}, {x, y, z}, energy};
    }
    return excesses;
}

bool is_sound(const ExcessRow& row, const System& system) {
    const double partner = row.back();
    const std::size_t choices = partner < 0 ? system.external_forces.walls.size() : system.size();
    return std::ranges::all_of(row, [](double number) { return std::isfinite(number); }) &&
           partner == std::round(partner) && std::abs(partner) <= static_cast<double>(choices);
}

}  // namespace quadrel::md
