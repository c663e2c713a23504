#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "md/io/lammps/data.hpp"
#include "md/io/lammps/protocol.hpp"
#include "md/io/structure_reader.hpp"
#include "quadrel/draft.hpp"

namespace quadrel::md {

/// Values to start from, in one system of units.
struct Customs {
    const char* units;
    double temperature, cutoff, sigma, max_force, dt;
};

/// A periodic box that a solvent fills, however loosely.
struct Solution {
    double density;         ///< in g/cm^3
    double settled_period;  ///< the least width of the box, once a barostat has closed the gaps
};

/// The input of `quadrel init`, with what the user has left open settled.
struct DraftInput {
    /// Throws InputError.
    DraftInput(const std::filesystem::path& input, const DraftOptions& options);

    [[nodiscard]] const Customs& customs() const;

    /// That of an OpenMM System's barostat, or of a LAMMPS input's `velocity create` or else its first thermostat.
    [[nodiscard]] std::optional<double> stated_temperature() const;

    std::filesystem::path file;
    std::filesystem::path coordinates;  ///< empty if `file` has them
    FileFormat format;
    std::vector<std::filesystem::path> settings;  ///< the last gives the forces
    std::filesystem::path index;
    Companions companions;
    std::vector<double> box;
    Units units = md_units;
    Structure structure;
    LammpsProtocol protocol;  ///< empty for any other format
    LammpsHints hints;        ///< of a LAMMPS data file
    std::optional<Solution> solution;

    bool units_are_guessed = false;
    bool coordinates_are_guessed = false;
    bool parameters_are_guessed = false;
    bool plane_is_guessed = false;     ///< then `structure` has two dimensions, though its file does not say so
    std::vector<std::string> guesses;  ///< for the user to check
};

}  // namespace quadrel::md
