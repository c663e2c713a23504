#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "md/model/axes.hpp"

namespace quadrel::md {

/// What a compute takes the temperature of.
struct LammpsTemperature {
    std::string group;
    Axes axes = all_axes;
    bool leaves_out_flow = false;  ///< that of the group as a whole
};

/// The computes of a LAMMPS input. They only make output, unless a thermostat or a `velocity` takes its temperature
/// from one.
class LammpsComputes {
public:
    /// From the words after `compute`: an id, a group and a style.
    void define(std::span<const std::string_view> words);

    /// None if the compute is no temperature, or has a bias that depends on where the atoms are, as a region or the
    /// profile of a flow does.
    [[nodiscard]] std::optional<LammpsTemperature> temperature(std::string_view id) const;

private:
    std::map<std::string, LammpsTemperature, std::less<>> temperatures_{{"thermo_temp", {"all"}}};
};

}  // namespace quadrel::md
