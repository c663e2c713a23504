#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include "base/vec3.hpp"

namespace quadrel::md {

struct System;

/// A force that lives in a folder of its own under md/plugins, as the rest of the program sees it on the host.
/// docs/adding-a-force.md has an example. It holds its parameters, which never change.
class PluginForce {
public:
    PluginForce() = default;
    PluginForce(const PluginForce&) = delete;
    PluginForce& operator=(const PluginForce&) = delete;
    virtual ~PluginForce() = default;

    /// The name of its folder, of its table in a run file and of its energy in the output. It must be a literal.
    [[nodiscard]] virtual std::string_view name() const = 0;

    /// False if the force acts from outside. It then counts as holding the centre of mass in every direction.
    [[nodiscard]] virtual bool conserves_momentum() const = 0;

    /// False if the force depends on the box, and yet gives no virial. No barostat can then be used.
    [[nodiscard]] virtual bool suits_barostat() const { return true; }

    /// The distance up to which it acts between atoms, or zero for a force on single atoms. The neighbour lists, the
    /// ghosts of a rank and the barostat's narrowest box all follow it.
    [[nodiscard]] virtual double pair_range() const = 0;

    /// The files that its table has named. A run does not resume if one has changed.
    [[nodiscard]] virtual std::vector<std::filesystem::path> files() const { return {}; }

    /// The plain version, for the reference engine and `verify`. It adds the forces at the unwrapped `positions` to
    /// `forces`, both by id, and its sum of r (x) f to `virial`, and returns its energy.
    virtual double evaluate(const System& system, const std::vector<Vec3>& positions, std::vector<Vec3>& forces,
                            Mat3& virial) const = 0;
};

}  // namespace quadrel::md
