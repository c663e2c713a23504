// Soft frictional grains, as in the discrete element method: spheres that overlap a little where they touch, and spin.
#pragma once

#include <cstddef>
#include <vector>

#include "base/vec3.hpp"

namespace quadrel::md {

/// The springs and dashpots of a contact (Silbert and others, Phys. Rev. E 64, 051302). The formulas are in
/// md/physics/grains/contact.kernel.h.
struct ContactLaw {
    bool is_hertzian = false;  ///< or else Hookean
    double stiffness = 0;      ///< a force per length, or for Hertz's law per area
    double tangential_stiffness = 0;
    double damping = 0;  ///< per unit of time, or for Hertz's law per time and length
    double tangential_damping = 0;
    double friction = 0;       ///< Coulomb's coefficient
    bool never_pulls = false;  ///< whether the damping may only weaken the repulsion, and not turn it round
};

/// The tangential stiffness, as a share of the normal one, at which a contact of two solid spheres has the same period
/// along both directions.
inline constexpr double usual_tangential_share = 2.0 / 7;

/// A plane that grains touch as they would a sphere of infinite size and mass. Its geometry is that of a `Wall`.
struct GranularWall {
    Vec3 normal;
    double offset = 0;
    ContactLaw law;
    Vec3 velocity{};  ///< of its surface, along the plane
};

/// The largest diameter may be this many times the smallest. Every grain has room for the contacts of the largest.
inline constexpr double max_grain_size_ratio = 10;

struct Grains {
    ContactLaw law;
    double inertia = 0.4;  ///< the moment of inertia over m R^2: 2/5 for a sphere, and 1/2 for a disc
    std::vector<GranularWall> walls{};
    std::vector<double> diameters{};  ///< by id, all positive
    std::vector<Vec3> spins{};        ///< by id: the angular velocities at the start, which are zero for a frozen grain

    /// More contacts than any grain can have while overlaps are small.
    [[nodiscard]] std::size_t contact_capacity() const;
};

// The per-atom fields of grains.
inline constexpr const char* spin_field = "spin";  ///< the angular velocity on the step

/// `contact_capacity` times a kernels::ContactHistory.
inline constexpr const char* contacts_field = "contacts";

}  // namespace quadrel::md
