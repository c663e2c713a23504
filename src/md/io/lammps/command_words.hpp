#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "base/place.hpp"
#include "base/vec3.hpp"

namespace quadrel::md {

/// Hands out the arguments of a LAMMPS command one by one. Each call takes what the word means, for the message if it
/// is missing or wrong.
class CommandWords {
public:
    /// `command` names them in messages, as in "region block".
    CommandWords(std::string command, std::span<const std::string_view> words, Place place)
        : command_(std::move(command)), words_(words), place_(std::move(place)) {}

    [[nodiscard]] bool empty() const { return words_.empty(); }
    [[nodiscard]] const Place& place() const { return place_; }
    [[nodiscard]] std::span<const std::string_view> rest() const { return words_; }

    /// Takes the next word only if it is this one.
    bool take(std::string_view word);

    std::string_view word(std::string_view meaning);

    /// The word, which must be one of `choices`, with spaces between. Any other is refused by name.
    std::string_view choice(std::string_view meaning, std::string_view choices);

    /// A variable, v_name, is refused here, since LAMMPS would work it out anew for each atom or each step.
    double number(std::string_view meaning);
    double positive(std::string_view meaning);
    double fraction(std::string_view meaning);
    std::int64_t whole(std::string_view meaning, std::int64_t least);
    Vec3 vector(std::string_view meaning);
    bool flag(std::string_view meaning);

    /// The index of x, y or z.
    std::size_t axis(std::string_view meaning) { return static_cast<std::size_t>(choice(meaning, "x y z")[0] - 'x'); }

    /// Refuses any word that is left.
    void finish();

private:
    [[noreturn]] void reject(std::string_view meaning, std::string_view wanted) const;

    std::string command_;
    std::span<const std::string_view> words_;
    Place place_;
    std::string_view last_;
};

}  // namespace quadrel::md
