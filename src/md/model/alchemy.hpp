// Alchemical decoupling. A solute's forces on the other atoms, its environment, are turned down by two couplings: c for
// Coulomb's force and v for the Lennard-Jones force. Its forces on itself keep their strength, so the solute ends up
// in a vacuum:
//
//     U(c, v) = U(0, 0) + c A + c^2 B + S(v)
//
// A is the Coulomb energy between solute and environment. B is what the solute's Coulomb energy in the periodic box
// has beyond that in a vacuum. S is the soft-core energy of physics/alchemy/soft_core.kernel.h.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace quadrel::md {

/// The pairs within a solute take time and memory as the square of this.
inline constexpr std::size_t max_solute_atoms = 2000;

/// Each is 1 at full strength.
struct Couplings {
    double coulomb = 1;
    double vdw = 1;
    double restraint = 0;
};

struct Alchemy {
    std::vector<std::uint32_t> solute;  ///< rising ids, of whole molecules that are whole in the unwrapped positions
    std::vector<Couplings> states;
    std::size_t own_state = 0;  ///< the one that this system is in
    std::int64_t sample_every = 0;

    [[nodiscard]] const Couplings& couplings() const { return states[own_state]; }
};

/// The name under which an engine gives the observation of the solute. It has A and B, then S and dS/dv at the v of
/// each state in turn, and last the volume.
inline constexpr const char* alchemy_observer = "alchemy";

/// The steps take a sample at each multiple of `Alchemy::sample_every`, and an engine keeps the last so many.
inline constexpr std::int64_t alchemy_samples_kept = 64;

}  // namespace quadrel::md
