#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/place.hpp"
#include "md/io/common/companions.hpp"

namespace quadrel::md {

/// The variables of a LAMMPS input. They are worked out only when used, so one that Quadrel cannot evaluate, such as
/// a measured temperature, does no harm in a command that Quadrel passes over.
class LammpsVariables {
public:
    /// The value of a word of a formula, such as `vol`, or of a function of a name, such as `count(all)`; none if it is
    /// not known.
    using Keywords = std::function<std::optional<double>(std::string_view word, std::string_view argument)>;

    /// As LAMMPS's -var does, this defines variables of the style index.
    explicit LammpsVariables(std::span<const Stated<GivenVariable>> given);

    /// Those of them that the input has neither defined nor used.
    [[nodiscard]] std::vector<Stated<GivenVariable>> idle() const;

    /// From the words after `variable`.
    void define(std::span<const std::string_view> words, const Place& place);

    /// As the command `next` does, gives a variable its next value. Returns false if it has none left, and is deleted.
    bool advance(std::string_view name, const Place& place);

    /// Whether the condition of an `if` holds.
    [[nodiscard]] bool holds(std::string_view condition, const Place& place) const;

    /// Replaces $x, ${name} and $(formula), except inside quotes.
    [[nodiscard]] std::string substitute(std::string_view text, const Place& place) const;

    /// The same, but a reference that cannot be worked out stays, as one word with its $.
    [[nodiscard]] std::string substitute_known(std::string_view text, const Place& place) const;

    /// For a variable whose definition could not be worked out. Using it is then refused.
    void define_unknown(std::string_view name, std::string_view style, const Place& place);

    void set_keywords(Keywords keywords) { keywords_ = std::move(keywords); }

private:
    class Formula;

    struct Variable {
        enum class Kind { unknown, text, formula } kind = Kind::unknown;
        std::string text{};

        /// For `next`. Moves the variable's text on to the value that follows it; false if there is none.
        std::function<bool(std::string&)> move_on{};

        std::optional<Place> given_at{};  ///< if it is set from outside
        mutable bool is_named = false;    ///< by the input
    };

    static Variable loop(std::span<const std::string_view> words, const Place& place);
    void enter(std::string_view name, std::string_view style, Variable variable, const Place& place);
    [[nodiscard]] const Variable& find(std::string_view name, const Place& place) const;

    /// For $x, ${name} or $(formula).
    [[nodiscard]] std::string expand(std::string_view reference, const Place& place) const;

    std::map<std::string, Variable, std::less<>> variables_;
    Keywords keywords_;
};

}  // namespace quadrel::md
