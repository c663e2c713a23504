#pragma once

#include <span>
#include <string>
#include <string_view>

#include "base/problems.hpp"
#include "base/setting.hpp"

namespace quadrel {

struct TableKeys {
    std::string_view title;  ///< as the user writes the table
    std::string_view keys;
};

/// What to tell a user who writes one of these keys, which are not known, in one of these tables.
struct KeyAdvice {
    std::string_view tables;  ///< their names, without brackets; "top" for the top level
    std::string_view keys;
    std::string_view text;
};

/// Gathers the keys of a file that its tables do not know. A wrong hint is worse than none, so each gets the first of
/// these that applies: its `advice`; the key that it is a slip of the pen for; the tables that it likely belongs in;
/// or else the list of the keys that its table takes.
class KeyCheck {
public:
    /// `vague_keys` can mean different things in different tables. Such a key is only taken to belong in a table that
    /// is within the one where it stands, or around it.
    explicit KeyCheck(std::span<const TableKeys> every_table, std::span<const KeyAdvice> advice = {},
                      std::string_view vague_keys = "kind file")
        : every_table_(every_table), advice_(advice), vague_keys_(vague_keys) {}

    /// `table` may be null.
    void operator()(const Setting* table, const TableKeys& known);

    /// Throws InputError if there were any.
    void report() const { problems_.report(); }

private:
    [[nodiscard]] std::string hint_for(std::string_view key, const TableKeys& known) const;

    std::span<const TableKeys> every_table_;
    std::span<const KeyAdvice> advice_;
    std::string_view vague_keys_;
    Problems problems_;
};

}  // namespace quadrel
