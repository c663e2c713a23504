#include "md/io/lammps/velocity.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "md/io/lammps/styles.hpp"
#include "quadrel/error.hpp"

namespace quadrel::md {
namespace {

class VelocityReader {
public:
    VelocityReader(LammpsScript& script, const LammpsGroups& groups, const LammpsComputes& computes,
                   const VelocityFrame& frame)
        : script_(script),
          place_(script.place()),
          words_(script.lenient_arguments()),
          groups_(groups),
          computes_(computes),
          frame_(frame) {}

    VelocityCommand read() && {
        command_.place = place_;
        try {
            const std::string_view group = next_word();
            read_style();
            command_.group = groups_.members(group, place_);
            while (!words_.empty()) read_keyword();
            if (ramp_) lay_out_ramp();
            if (command_.kind == VelocityCommand::Kind::set) convert_components();
        } catch (const InputError& error) {
            command_.fault = error.what();
        }
        return std::move(command_);
    }

private:
    std::string_view next_lenient_word() {
        if (words_.empty()) place_.fail("this velocity command lacks an argument");
        const std::string_view word = words_.front();
        words_ = words_.subspan(1);
        return word;
    }

    std::string_view next_word() {
        const std::string_view word = next_lenient_word();
        script_.require_known(word);
        return word;
    }

    [[nodiscard]] double constant(std::string_view word) const {
        if (const std::optional<double> value = script_.number(word)) return *value;
        place_.refuse("velocity with " + quote(word), "it takes constants");
    }

    double next_temperature() {
        const double temperature = constant(next_word());
        if (temperature < 0) place_.fail(fmt::format("a temperature must be zero or positive, not {}", temperature));
        return frame_.units.temperature * temperature;
    }

    std::size_t next_axis(std::string_view prefix) {
        const std::string_view word = next_word();
        for (std::size_t axis = 0; axis < 3; ++axis) {
            if (word == fmt::format("{}{}", prefix, "xyz"[axis])) return axis;
        }
        place_.fail(fmt::format("velocity ramp takes {0}x, {0}y or {0}z here, not {1}", prefix, quote(word)));
    }

    void read_style() {
        using enum VelocityCommand::Kind;
        const std::string style = lower_case(next_word());
        if (style == "create") {
            command_.kind = draw;
            command_.zeroes_momentum = true;
            command_.temperature = next_temperature();
            command_.seed = static_cast<std::uint64_t>(script_.count(next_lenient_word()).value_or(0));
        } else if (style == "scale") {
            command_.kind = scale;
            command_.temperature = next_temperature();
        } else if (style == "zero") {
            const std::string_view what = next_word();
            if (!is_one_of(what, "linear angular")) place_.fail("velocity zero takes linear or angular");
            (what == "linear" ? command_.zeroes_momentum : command_.zeroes_angular_momentum) = true;
        } else if (style == "ramp") {
            command_.kind = set;
            command_.components[next_axis("v")] = 1;
            ramp_ = {{constant(next_word()), constant(next_word())},
                     next_axis(""),
                     {constant(next_word()), constant(next_word())}};
        } else {
            command_.kind = set;
            if (style != "set") place_.refuse("velocity " + quote(style), "it takes create, set, ramp, scale or zero");
            for (std::size_t axis = 0; axis < 3; ++axis) {
                const std::string_view word = next_word();
                if (word != "NULL") command_.components[axis] = constant(word);
                is_variable_[axis] = word.starts_with("v_");
            }
        }
    }

    /// The distribution and the order of the draws do not matter: they are always Maxwell's, and by id.
    void read_keyword() {
        const std::string keyword = lower_case(next_word());
        const std::string_view value = next_word();
        const bool draws = command_.kind == VelocityCommand::Kind::draw;
        if (keyword == "sum") {
            command_.adds = parse_lammps_flag(value, place_) && (draws || command_.kind == VelocityCommand::Kind::set);
        } else if (is_one_of(keyword, "mom rot")) {
            bool& zeroes = keyword == "mom" ? command_.zeroes_momentum : command_.zeroes_angular_momentum;
            if (draws) zeroes = parse_lammps_flag(value, place_);
        } else if (keyword == "units") {
            counts_in_cells_ = value != "box";
        } else if (keyword == "temp") {
            if (draws || command_.kind == VelocityCommand::Kind::scale) require_plain_temperature(value);
        } else if (keyword == "bias" ? parse_lammps_flag(value, place_) : !is_one_of(keyword, "dist loop")) {
            place_.refuse("the velocity keyword " + quote(keyword));
        }
    }

    /// A draw has the same temperature along every axis, so there a compute temp/partial changes nothing.
    void require_plain_temperature(std::string_view compute) const {
        const std::optional<LammpsTemperature> measured = computes_.temperature(compute);
        const bool is_plain = measured && !measured->leaves_out_flow &&
                              (measured->axes == all_axes || command_.kind == VelocityCommand::Kind::draw);
        if (is_plain && groups_.find(measured->group) == command_.group) return;
        place_.refuse("velocity with the temperature " + quote(compute), "it takes a compute temp of the same atoms");
    }

    /// Beyond either end, the velocity stays as it is at that end.
    void lay_out_ramp() {
        if (frame_.positions.size() != command_.group.size()) place_.refuse("velocity ramp after the atoms have moved");
        const double unit = counts_in_cells_ ? frame_.lattice_spacing.value_or(Vec3{1, 1, 1})[ramp_->axis] : 1;
        const auto [first, last] = ramp_->coordinates;
        if (first == last) place_.fail("the two ends of a velocity ramp must differ");
        for (const Vec3& position : frame_.positions) {
            const double share = std::clamp((position[ramp_->axis] / unit - first) / (last - first), 0.0, 1.0);
            command_.ramp.push_back(std::lerp(ramp_->velocities[0], ramp_->velocities[1], share));
        }
    }

    void convert_components() {
        const std::optional<Vec3> spacing = counts_in_cells_ ? frame_.lattice_spacing : Vec3{1, 1, 1};
        for (std::size_t axis = 0; axis < 3; ++axis) {
            std::optional<double>& component = command_.components[axis];
            if (component.value_or(0) == 0) continue;
            if (!spacing) place_.refuse("a velocity in the units of this lattice", "give it with `units box`");
            if (frame_.has_general_box) place_.refuse("velocity set in a general triclinic box");
            if (axis == 2 && frame_.dimensions == 2) place_.fail("in two dimensions a velocity must have z = 0");
            *component *= frame_.units.velocity * (is_variable_[axis] ? 1 : (*spacing)[axis]);
        }
    }

    struct VelocityRamp {
        std::array<double, 2> velocities;
        std::size_t axis;  ///< along which they change
        std::array<double, 2> coordinates;
    };

    const LammpsScript& script_;
    const Place& place_;
    std::span<const std::string_view> words_;  ///< those that are left
    const LammpsGroups& groups_;
    const LammpsComputes& computes_;
    const VelocityFrame& frame_;
    VelocityCommand command_;
    std::optional<VelocityRamp> ramp_;
    bool counts_in_cells_ = true;        ///< LAMMPS's default, `units lattice`
    std::array<bool, 3> is_variable_{};  ///< a component that is given as v_name never counts in cells
};

}  // namespace

VelocityCommand read_velocity_command(LammpsScript& script, const LammpsGroups& groups, const LammpsComputes& computes,
                                      const VelocityFrame& frame) {
    return VelocityReader(script, groups, computes, frame).read();
}

}  // namespace quadrel::md
