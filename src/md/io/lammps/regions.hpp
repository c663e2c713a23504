#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/vec3.hpp"

namespace quadrel::md {

/// The regions of a LAMMPS input, and the lattice that they may be measured in. They serve only to define groups, so
/// one that cannot be worked out is no fault here. Lengths are in LAMMPS's units.
class LammpsRegions {
public:
    using Arguments = std::span<const std::string_view>;

    struct Region {
        std::function<bool(Vec3)> contains;
        std::size_t shapes = 1;  ///< how many a test of one point may visit
    };

    /// From the words after `lattice`. Under `units lj` its scale is a density.
    void set_lattice(Arguments words, bool scale_is_density, int dimensions);

    /// The edges of the lattice's cell; none if they are not known.
    [[nodiscard]] const std::optional<Vec3>& spacing() const { return spacing_; }

    /// From the words after `region`.
    void define(Arguments words);

    /// Null if it is not known.
    [[nodiscard]] std::shared_ptr<const Region> find(std::string_view name) const;

private:
    [[nodiscard]] std::optional<Region> parse(std::string_view style, Arguments words) const;
    [[nodiscard]] std::optional<Region> join(bool is_union, Arguments words) const;

    std::optional<Vec3> spacing_ = Vec3{1, 1, 1};
    std::map<std::string, std::shared_ptr<const Region>, std::less<>> regions_;
};

}  // namespace quadrel::md
