#pragma once

#include <fmt/format.h>

#include <string>
#include <vector>

#include "quadrel/error.hpp"

namespace quadrel {

/// Gathers what independent checks find, so that the user hears of it all at once.
class Problems {
public:
    /// Calls `check`, and keeps an InputError that it throws. Returns whether it passed.
    template <class Check>
    bool look_for(Check check) {
        try {
            check();
            return true;
        } catch (const InputError& error) {
            if (++count_ <= most_listed) found_.emplace_back(error.what());
            return false;
        }
    }

    [[nodiscard]] std::size_t count() const { return count_; }

    /// `notes` are added, since the run will not get to show them.
    [[nodiscard]] std::string describe(const std::vector<std::string>& notes) const {
        std::string text = fmt::format("{}", fmt::join(found_, "\nerror: "));
        if (count_ > most_listed) text += fmt::format("\nand {} more", count_ - most_listed);
        for (const std::string& note : notes) text += "\nnote: " + note;
        return text;
    }

    /// Throws InputError if anything was found.
    void report(const std::vector<std::string>& notes = {}) const {
        if (count_ > 0) throw InputError(describe(notes));
    }

private:
    static constexpr std::size_t most_listed = 20;

    std::vector<std::string> found_;
    std::size_t count_ = 0;
};

}  // namespace quadrel
