// The variables and conditions of CHARMM's scripts, as far as stream files use them to choose among parameters.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace quadrel::md::charmm {

/// By name. A variable is left out if its value is not known.
using Variables = std::map<std::string, std::string, std::less<>>;

/// In rising order. A script can ask for the state of a running CHARMM, such as ?NATC, which has no value here.
enum class Truth : std::uint8_t { no, unknown, yes };

/// Follows SET, IF, ELSE and ENDIF through one file. All words are in upper case.
class Conditions {
public:
    using Command = std::span<const std::string_view>;

    explicit Conditions(Variables& variables) : variables_(variables) {}

    /// Whether the lines of the present block run.
    [[nodiscard]] Truth in_block() const;

    /// Obeys what concerns conditions and variables, and takes it off the front of `command`. Returns whether the rest
    /// runs. Throws LineFault.
    Truth follow(Command& command);

private:
    [[nodiscard]] std::optional<std::string> value_of(std::string_view word, bool may_be_a_name) const;
    [[nodiscard]] Truth compare(std::string_view left, std::string_view relation, std::string_view right) const;
    void set(Command command, Truth runs);

    Variables& variables_;
    std::vector<Truth> blocks_;  ///< those that are open
};

}  // namespace quadrel::md::charmm
