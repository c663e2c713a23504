#pragma once

#include <map>
#include <optional>
#include <set>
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

    /// From the words after `compute_modify`: an id, and keywords with their values.
    void modify(std::span<const std::string_view> words);

    /// Whether a `compute` command has defined it.
    [[nodiscard]] bool has(std::string_view id) const { return temperatures_.contains(id); }

    /// Whether it leaves out more degrees of freedom than those of the total momentum.
    [[nodiscard]] bool has_other_freedoms(std::string_view id) const { return with_other_freedoms_.contains(id); }

    /// None if the compute is no temperature, or has a bias that depends on where the atoms are, as a region or the
    /// profile of a flow does.
    [[nodiscard]] std::optional<LammpsTemperature> temperature(std::string_view id) const;

private:
    std::map<std::string, std::optional<LammpsTemperature>, std::less<>> temperatures_{
        {"thermo_temp", LammpsTemperature{"all"}}};
    std::set<std::string, std::less<>> with_other_freedoms_;
};

}  // namespace quadrel::md
