#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <functional>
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

/// A force that the program itself computes, such as a machine-learned potential. It is added to those of the run file,
/// and its energy is reported as "custom". The device waits for it in every step.
struct CustomForce {
    struct Result {
        double energy = 0;
        Tensor virial{};  ///< the sum of r (x) f; it counts only if the force `has_virial`
    };

    /// Two arrays of the program's, each with x, y and z for every atom in input order, and the work that joins them.
    /// The arrays must last as long as `compute` does.
    struct Binding {
        double* positions = nullptr;  ///< Quadrel writes these, unwrapped, before each call of `compute`
        double* forces = nullptr;     ///< and reads these after it
        bool is_on_device = false;    ///< both lie in the memory of a CUDA device, and not in the host's

        /// It may leave work queued on that device. An exception from it reaches the caller of `advance` or `run`.
        std::function<Result(const Tensor& box)> compute{};
    };

    /// Called for each device that needs the force, with a name such as "cuda:0" or "cpu". Arrays on the host serve any
    /// device, at the cost of two copies in each step.
    std::function<Binding(const std::string& device, std::size_t atoms)> bind{};

    bool has_virial = false;          ///< without one it has no part in the pressure, and a barostat is refused
    bool conserves_momentum = false;  ///< its forces add up to zero, so the centre of mass is no degree of freedom
};

/// A run file, and what a program adds to it or gives in its place. All but the file need a run on one rank.
struct Input {
    std::filesystem::path run_file{};

    /// Stands in for the file, which then only names it in messages, and is where its paths start from.
    std::optional<std::string> text{};
    bool text_is_generated = false;  ///< so messages cite no lines of it

    /// They are the system, unless [system] names one. They then act as its `coordinates`, and have nothing but
    /// positions, velocities and a box.
    std::optional<Atoms> atoms{};

    std::optional<CustomForce> force{};
};

}  // namespace quadrel
