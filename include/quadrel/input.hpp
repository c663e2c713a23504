#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace quadrel {

using Tensor = std::array<std::array<double, 3>, 3>;

/// Atoms that a program gives in place of a file, in the run file's units. All but the positions may be left empty.
struct Atoms {
    // x, y and z of each atom.
    std::vector<double> positions{};
    std::vector<double> velocities{};

    std::vector<std::string> species{};  ///< the names of types; with none, every atom is an "A"
    std::vector<std::uint32_t> types{};  ///< each atom's index into `species`

    // One for each atom. They take the place of those of the types.
    std::vector<double> masses{};
    std::vector<double> charges{};
    std::vector<double> diameters{};

    Tensor box{};                                    ///< its three vectors, as rows; zero for none
    std::array<bool, 3> periodic{true, true, true};  ///< along each of them
};

/// A run file, and what a program adds to it or gives in its place. Text and atoms need a run on one rank.
struct Input {
    std::filesystem::path run_file{};

    /// Stands in for the file, which then only names it in messages, and is where its paths start from.
    std::optional<std::string> text{};
    bool text_is_generated = false;  ///< so messages cite no lines of it

    /// They are the system, unless [system] names one. They then act as its `coordinates`, and have nothing but
    /// positions, velocities and a box.
    std::optional<Atoms> atoms{};
};

}  // namespace quadrel
