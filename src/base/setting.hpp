#pragma once

#include <cstdint>
#include <filesystem>
#include <limits>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/place.hpp"

namespace quadrel {

/// One value of a TOML file, with its key and its place. Asking it for something that it is not throws an InputError
/// that says where it stands, what it is and what it must be.
class Setting {
public:
    /// The file's top table. `file` names it in messages.
    static Setting parse(std::string_view text, const std::string& file);

    [[nodiscard]] const std::string& key() const { return key_; }
    [[nodiscard]] const Place& place() const { return place_; }

    /// Throws "place: key `complaint`".
    [[noreturn]] void fail(std::string_view complaint) const;

    // Numbers. An integer will do as a real, and so will a whole real as an integer.
    [[nodiscard]] double real() const;
    [[nodiscard]] double positive() const;
    [[nodiscard]] double non_negative() const;
    [[nodiscard]] bool is_infinite() const;
    [[nodiscard]] std::int64_t whole(std::int64_t least,
                                     std::int64_t most = std::numeric_limits<std::int64_t>::max()) const;

    [[nodiscard]] bool flag() const;
    [[nodiscard]] bool is_false() const;
    [[nodiscard]] const std::string& text() const;

    /// A text as it is, or a number in the fewest digits that give it exactly.
    [[nodiscard]] std::string as_word() const;

    /// The text in lower case, which must be among `choices`. One among `unsupported` is refused by name.
    /// Both are lists of words separated by spaces.
    [[nodiscard]] std::string choice(std::string_view choices, std::string_view unsupported = {}) const;

    /// The items of an array that must have `count` of them.
    [[nodiscard]] std::span<const Setting> items(std::size_t count) const;

    [[nodiscard]] bool is_table() const { return is(Shape::table); }
    [[nodiscard]] bool is_array() const { return is(Shape::array); }
    [[nodiscard]] std::span<const Setting> items() const;

    // Tables.
    [[nodiscard]] std::span<const Setting> entries() const;
    [[nodiscard]] const Setting* find(std::string_view key) const;
    [[nodiscard]] const Setting& at(std::string_view key) const;

    /// Every [[key]] of this table, in order.
    [[nodiscard]] std::span<const Setting> tables(std::string_view key) const;

    /// Every value under this table, by its path: "stage[2].dt". Numbers that are equal give the same text.
    [[nodiscard]] std::map<std::string, std::string> flattened() const;

    /// Refuses `key` by name if this table has it.
    void refuse(std::string_view key, std::string_view feature) const;

    /// Gives the top table an empty table `key`, if it has no such entry.
    void ensure_table(const std::string& key);

    /// Carries out "KEY=VALUE" on the top table, as --set does. KEY is a path such as `stage.heat.steps`, in which an
    /// item of an array goes by its `name`, or by its number from 1. Tables on the way are made as needed. VALUE is
    /// TOML, or else plain text. Messages about it then name the assignment as its place.
    void assign(std::string_view assignment);

    /// The same for a path and a value from a file, which keeps its place.
    void assign(std::string_view path, Setting value);

    /// For a text that the user has not seen: from here on, places name only the file.
    void forget_lines();

private:
    friend struct SettingBuilder;
    enum class Shape { table, array, date };

    [[nodiscard]] bool is(Shape shape) const;
    void flatten_into(std::map<std::string, std::string>& values, const std::string& path) const;
    Setting& step_into(std::string_view& path, const Place& place);
    void rename(const std::string& key, const std::string& name, const Place& place);
    [[noreturn]] void must_be(std::string_view wanted) const;

    std::string key_;
    std::string name_;  ///< the keys from the top, joined by dots
    Place place_;
    std::variant<Shape, bool, std::int64_t, double, std::string> value_;
    std::vector<Setting> children_;
};

/// `text` as TOML writes a string, with its quotes.
std::string toml_string(const std::string& text);

/// A TOML file, gzipped or not, with any line endings. Throws InputError.
std::string read_settings_text(const std::filesystem::path& path);

/// The file that a setting names, from `folder`. Throws InputError if there is none.
std::filesystem::path find_file(const Setting& name, const std::filesystem::path& folder);

}  // namespace quadrel
