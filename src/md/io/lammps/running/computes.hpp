#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace quadrel::md {

/// The computes of a LAMMPS input. They only make output, unless a thermostat or a `velocity` takes its temperature
/// from one. Any style but `temp` then has a bias: it leaves out a flow, an axis, or the atoms outside a region.
class LammpsComputes {
public:
    /// From the words after `compute`: an id, a group and a style.
    void define(std::span<const std::string_view> words);

    /// The group whose temperature this compute takes with no bias. None for any other compute.
    [[nodiscard]] std::optional<std::string> group_of_plain_temperature(std::string_view id) const;

private:
    std::map<std::string, std::string, std::less<>> groups_{{"thermo_temp", "all"}};
};

}  // namespace quadrel::md
