// The reference engine's force evaluation: plain sums in fp64 on the host, with no neighbour lists. The sums for each
// kind of force are in forces/.
#pragma once

#include <functional>
#include <vector>

#include "md/model/engine.hpp"
#include "md/physics/bonded/bonded_terms.hpp"
#include "md/physics/variables/variable_arrays.hpp"

namespace quadrel::md {

/// The forces, by id, and the energies and virial of one set of positions. Each force term adds to it.
struct Evaluation {
    std::vector<Vec3> forces;
    Measurement sums;

    void add_virial(Vec3 place, Vec3 force) {
        for (std::size_t axis = 0; axis < 3; ++axis) sums.virial[axis] += place[axis] * force;
    }

    /// Adds a central pair force to both atoms and to the virial. `separation` leads from j to i, so a positive
    /// `force_over_r` repels.
    void add_repulsion(std::size_t i, std::size_t j, Vec3 separation, double force_over_r) {
        const Vec3 force = force_over_r * separation;
        forces[i] += force;
        forces[j] -= force;
        add_virial(separation, force);
    }
};

/// Calls `add(index, part)` for each index below `count`, on several threads if there are many atoms. Each part is an
/// Evaluation that one thread has to itself. Then adds the parts' forces, virial, `lennard_jones` and `coulomb` to
/// `total`. The number of parts follows from the number of atoms, so the bits do not depend on the number of threads.
void add_in_parts(Evaluation& total, std::size_t count, const std::function<void(std::size_t, Evaluation&)>& add);

/// The forces, energies and virial at `positions`, in which the virtual sites must have been placed. The force on a
/// site is passed to its parents. The biases count only with `variables`, which must have been evaluated there.
Evaluation evaluate(const System& system, const MapTable& maps, const std::vector<Vec3>& positions,
                    const VariableArrays* variables = nullptr);

}  // namespace quadrel::md
