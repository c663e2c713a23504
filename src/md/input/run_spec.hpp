#pragma once

#include <cstdint>
#include <filesystem>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "comm/communicator.hpp"
#include "md/model/dynamics.hpp"
#include "md/model/engine.hpp"
#include "md/model/system.hpp"
#include "quadrel/input.hpp"

namespace quadrel::md {

struct Minimization {
    double max_force = 0;             ///< it ends when no atom feels more
    std::int64_t max_iterations = 0;  ///< 0: no limit
};

/// With `minimize` it takes no steps, and nothing else is set.
struct Stage {
    std::int64_t steps = 0;
    Dynamics dynamics;
    std::int64_t remove_drift_every = 0;  ///< 0: never
    std::optional<Rescaling> rescaling;   ///< never beside a Langevin thermostat
    std::optional<Barostat> barostat;
    std::optional<Minimization> minimize;
};

/// In steps; 0 means never.
struct OutputIntervals {
    std::int64_t thermo_every = 1000;
    std::int64_t trajectory_every = 0;
    std::optional<std::int64_t> checkpoint_every;  ///< by default they go by the clock
};

/// Statistics to gather during a run. Intervals are in steps; 0 means never.
struct AnalysisRequest {
    std::int64_t start = 0;  ///< the first step that is sampled, and the origin of displacements

    std::int64_t rdf_every = 0;
    double rdf_range = 0;  ///< at most half of `Box::narrowest_period`
    std::size_t rdf_bins = 0;

    std::int64_t msd_every = 0;

    bool pressure_tensor = false;  ///< as columns of thermo.csv
};

/// What the fastest motion of a system allows; infinite if nothing tells.
struct TimeSteps {
    double usual = std::numeric_limits<double>::infinity();
    double doubtful = std::numeric_limits<double>::infinity();
};

/// Everything that a run file says, with the files that it names read and the whole checked.
struct RunSpec {
    System system;
    State state;
    std::vector<Stage> stages;  ///< may be empty: `energy` and `verify` need none
    OutputIntervals output;
    AnalysisRequest analysis;
    TimeSteps time_steps;

    std::uint64_t seed = 0;
    bool seed_was_drawn = false;  ///< the file gave none, so `seed` came from the machine's entropy

    // The command line's flags override these.
    Precision precision = Precision::mixed;
    std::string device = "auto";
    std::optional<int> threads;

    std::map<std::string, std::string> settings;  ///< as Setting::flattened gives them
    std::vector<std::filesystem::path> files;     ///< every file that was read, the run file first
    std::vector<std::string> notes;               ///< for the user: warnings, and commands that were not used
};

/// The ranks that read a run file at the same time. They get the seed of the first.
struct ReadingRanks {
    comm::Communicator& communicator = comm::Communicator::alone();
    bool share_a_lattice = true;  ///< then each makes only its share of the state
};

/// Throws InputError, naming the file, the place and the cause. `drawn_seed` serves if the file states none.
RunSpec read_run_file(const std::filesystem::path& path, std::optional<std::uint64_t> drawn_seed = {},
                      ReadingRanks readers = {});

/// The same for a run file's text. `path` names it in messages, and other files are found relative to it.
RunSpec parse_run_file(const std::string& text, const std::filesystem::path& path,
                       std::optional<std::uint64_t> drawn_seed = {}, ReadingRanks readers = {});

RunSpec read_input(const Input& input, std::optional<std::uint64_t> drawn_seed = {}, ReadingRanks readers = {});

}  // namespace quadrel::md
