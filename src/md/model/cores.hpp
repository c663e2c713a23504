// Hard cores: their size, and what they may have beside a diameter and a restitution.
#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <map>
#include <numbers>
#include <vector>

namespace quadrel::md {

/// In two dimensions, the area of a disc.
inline double sphere_volume(double diameter, int dimensions) {
    return std::numbers::pi / (2 * dimensions) * std::pow(diameter, dimensions);
}

/// How two surfaces grip in a collision. md/physics/collision/friction.kernel.h has the rule.
struct Roughness {
    double friction = 0;  ///< Coulomb's coefficient, which may be infinite; zero for smooth surfaces

    /// From -1 to 1: the speed at which the surfaces slip back afterwards, over that at which they came.
    double tangential_restitution = 0;

    [[nodiscard]] bool acts() const { return friction > 0; }
    [[nodiscard]] bool conserves_energy() const {
        return !acts() || (std::isinf(friction) && tangential_restitution == 1);
    }
};

/// One step of a square well or a shoulder: the energy of a pair out to `distance`, from the step before or the cores.
struct WellStep {
    double distance = 0;
    double energy = 0;
};

inline constexpr std::size_t max_well_steps = 1000;

/// By pair of types, the lower first: its steps, by rising distance. Beyond the last, the energy is zero.
using Wells = std::map<std::array<std::uint32_t, 2>, std::vector<WellStep>>;

/// The name of their energy.
inline constexpr const char* wells_term = "wells";

}  // namespace quadrel::md
