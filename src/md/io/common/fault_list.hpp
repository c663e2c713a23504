// The faults of a topology, gathered so that the user hears of them all at once.
#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "base/place.hpp"

namespace quadrel::md {

/// What is wrong with one line. Whoever reads the lines catches it, and knows the place.
class LineFault : public std::runtime_error {
public:
    template <class... Arguments>
    explicit LineFault(fmt::format_string<Arguments...> cause, Arguments&&... arguments)
        : std::runtime_error(fmt::format(cause, std::forward<Arguments>(arguments)...)) {}

    /// For something that is valid, but that Quadrel cannot do.
    static LineFault unsupported(std::string_view feature) { return LineFault("{} is not supported", feature); }
};

/// A word as a number. These throw a LineFault that names its `meaning` if it is none.
double real_from(std::string_view word, std::string_view meaning);
std::int64_t integer_from(std::string_view word, std::string_view meaning);

/// Each cause is listed once, at its first place, since one missing parameter may be wanted a thousand times.
class FaultList {
public:
    /// `route` says how the file came to be read, as in ", included from topol.top:20".
    void add(const Place& place, const std::string& cause, std::string_view route = {});
    void add(const FaultList& others);

    /// Calls `read`, and keeps a LineFault that it throws.
    template <class Read>
    void look_for(const Place& place, Read read) {
        try {
            read();
        } catch (const LineFault& fault) {
            add(place, fault.what());
        }
    }

    [[nodiscard]] bool empty() const { return faults_.empty(); }

    /// Whether so much is wrong that there is no point in reading on.
    [[nodiscard]] bool is_full() const { return faults_.size() >= most_causes; }

    /// Throws InputError if anything was found.
    void report() const;

private:
    static constexpr std::size_t most_causes = 100;

    struct Fault {
        std::string cause;
        std::string message;
        std::size_t count = 0;
    };

    void add(const Fault& fault);

    std::vector<Fault> faults_;
};

}  // namespace quadrel::md
