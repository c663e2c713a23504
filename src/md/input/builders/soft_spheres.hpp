#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "md/model/box.hpp"
#include "md/model/external_forces.hpp"

namespace quadrel::md {

/// Spheres that repel each other and the walls like springs of stiffness 1, so that overlaps can be relaxed away.
class SoftSpheres {
public:
    SoftSpheres(const Box& box, std::vector<Wall> walls, std::vector<Vec3> positions, std::vector<double> diameters);

    /// Moves the spheres until none overlap at `scale` times their diameters. False if they jam instead.
    bool push_apart(double scale);

    [[nodiscard]] const std::vector<Vec3>& positions() const { return positions_; }

private:
    struct Strain {
        double energy = 0;  ///< the sum of squared compressions
        bool has_overlaps = false;
    };

    void list_neighbours();
    Strain find_forces();
    void accelerate(double dt, double steering);
    void move(double dt);

    Box box_;
    Images images_;
    std::vector<Wall> walls_;
    std::vector<Vec3> positions_;
    std::vector<double> diameters_;
    std::vector<Vec3> velocities_;
    std::vector<Vec3> forces_;
    std::vector<double> masses_;  ///< grow with the number of neighbours, so that one time step suits every size

    double scale_ = 1;
    double skin_;
    std::vector<std::pair<std::uint32_t, std::uint32_t>> neighbours_;
    std::vector<Vec3> listed_at_;
};

}  // namespace quadrel::md
