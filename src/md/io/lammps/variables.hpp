#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/place.hpp"

namespace quadrel::md {

/// The variables of a LAMMPS input. They are worked out only when used, so one that Quadrel cannot evaluate, such as
/// a measured temperature, does no harm in a command that Quadrel passes over.
class LammpsVariables {
public:
    /// From the words after `variable`.
    void define(std::span<const std::string_view> words, const Place& place);

    /// Replaces $x, ${name} and $(formula), except inside quotes.
    [[nodiscard]] std::string substitute(std::string_view text, const Place& place) const;

    /// The same, but a reference that cannot be worked out stays, as one word with its $.
    [[nodiscard]] std::string substitute_known(std::string_view text, const Place& place) const;

    /// For a variable whose definition could not be worked out. Using it is then refused.
    void define_unknown(std::string_view name, std::string_view style);

    /// What formulas call `dt`, in LAMMPS's units; none if it is not known.
    void set_time_step(std::optional<double> step) { time_step_ = step; }

private:
    class Formula;

    struct Variable {
        enum class Kind { unknown, text, formula } kind = Kind::unknown;
        std::string text{};
    };

    void enter(std::string_view name, std::string_view style, Variable variable);
    [[nodiscard]] const Variable& find(std::string_view name, const Place& place) const;

    /// For $x, ${name} or $(formula).
    [[nodiscard]] std::string expand(std::string_view reference, const Place& place) const;

    std::map<std::string, Variable, std::less<>> variables_;
    std::optional<double> time_step_;
};

}  // namespace quadrel::md
