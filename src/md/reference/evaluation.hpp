#pragma once

#include <functional>
#include <vector>

#include "md/model/engine.hpp"
#include "md/physics/bonded/bonded_terms.hpp"

namespace quadrel::md {

struct Evaluation {
    std::vector<Vec3> forces;
    Measurement sums;

    void add_virial(Vec3 place, Vec3 force) {
        for (std::size_t axis = 0; axis < 3; ++axis) sums.virial[axis] += place[axis] * force;
    }

    /// `separation` is from j to i.
    void add_repulsion(std::size_t i, std::size_t j, Vec3 separation, double force_over_r) {
        const Vec3 force = force_over_r * separation;
        forces[i] += force;
        forces[j] -= force;
        add_virial(separation, force);
    }
};

/// Calls `add(index, part)` for each index below `count`, on several threads if there are many atoms. Then adds the
/// parts' forces, virial, `lennard_jones` and `coulomb` to `total`. The bits do not depend on the number of threads.
void add_in_parts(Evaluation& total, std::size_t count, const std::function<void(std::size_t, Evaluation&)>& add);

/// Forces, energies and virial at these positions, among which the virtual sites have been placed.
Evaluation evaluate(const System& system, const MapTable& maps, const std::vector<Vec3>& positions);

}  // namespace quadrel::md
