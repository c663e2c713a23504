#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/place.hpp"

namespace quadrel::md {

/// A command of an input that gives atoms their first velocities, as LAMMPS's `velocity` does. It is carried out only
/// once the run file has settled the masses and the constraints. Its numbers are in the run's units.
struct VelocityCommand {
    enum class Kind {
        draw,   ///< at `temperature`
        scale,  ///< to `temperature`
        set,    ///< to `components`
        keep,   ///< but for the momenta that it takes out
    };

    Kind kind = Kind::keep;
    Place place;

    /// By the atoms of the file. Each copy that `replicate` makes has the same.
    std::vector<bool> group;

    double temperature = 0;
    std::uint64_t seed = 0;
    std::array<std::optional<double>, 3> components;  ///< none: that one stays as it is
    std::vector<double> ramp;  ///< like `group`: what each atom's components are multiplied by; empty if that is 1
    bool adds = false;         ///< to the velocities so far, in place of replacing them
    bool zeroes_momentum = false;
    bool zeroes_angular_momentum = false;

    /// Why it cannot be carried out; empty if it can. That does no harm if the run file gives other velocities.
    std::string fault;

    [[nodiscard]] double share_of(std::size_t id) const { return ramp.empty() ? 1 : ramp[id % ramp.size()]; }
};

}  // namespace quadrel::md
