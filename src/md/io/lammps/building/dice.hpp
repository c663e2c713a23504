#pragma once

#include <algorithm>
#include <random>
#include <vector>

#include "md/io/lammps/command_words.hpp"

namespace quadrel::md {

/// The random numbers of one command. The standard fixes the engine's output, and not that of its distributions, so
/// none of those is used.
class Dice {
public:
    /// Takes the command's seed.
    explicit Dice(CommandWords& words) : engine_(words.whole("a seed", 1)) {}

    /// From 0 to under 1.
    double uniform() { return static_cast<double>(engine_() >> 11) * 0x1p-53; }

    Vec3 point_between(Vec3 lower, Vec3 upper) {
        for (std::size_t axis = 0; axis < 3; ++axis) lower[axis] += uniform() * (upper[axis] - lower[axis]);
        return lower;
    }

    /// Keeps each of the `members` with this probability.
    void thin_out(std::vector<bool>& members, double probability) {
        for (auto&& is_member : members) is_member = is_member && uniform() < probability;
    }

    /// Keeps exactly `count` of them, or all if they are fewer. This is Knuth's selection sampling.
    void keep_only(std::vector<bool>& members, double count) {
        auto left = static_cast<double>(std::ranges::count(members, true));
        for (auto&& is_member : members) {
            if (!is_member) continue;
            is_member = uniform() * left-- < count;
            if (is_member) --count;
        }
    }

private:
    std::mt19937_64 engine_;
};

}  // namespace quadrel::md
