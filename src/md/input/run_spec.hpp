#pragma once

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/place.hpp"
#include "comm/communicator.hpp"
#include "md/io/trajectory/frame_content.hpp"
#include "md/model/dynamics.hpp"
#include "md/model/engine.hpp"
#include "md/model/system.hpp"
#include "quadrel/input.hpp"

namespace quadrel::md {

struct Minimization {
    double max_force = 0;             ///< it ends when no atom feels more
    std::int64_t max_iterations = 0;  ///< 0: no limit
};

/// The rows and the frames of a run, or of one stage. Intervals are in steps; 0 means never.
struct OutputRequest {
    std::int64_t thermo_every = 1000;
    std::int64_t trajectory_every = 0;
    TrajectoryFormat trajectory_format = TrajectoryFormat::dcd;
    FrameContent frames{};
};

/// Lubachevsky and Stillinger's compression of hard cores.
struct Compression {
    double rate = 0;     ///< d ln(diameter / box) / dt
    double packing = 1;  ///< at which it ends
    double jammed = 0;   ///< the compressibility factor P V / (N kT) at which it ends sooner

    std::int64_t most_steps = 0;  ///< the run file's; `Stage::steps` is cut down to those taken once it has ended
    bool has_ended = false;
};

/// With `minimize` it takes no steps, and has nothing else but its name and `dynamics.stiffnesses`.
struct Stage {
    std::int64_t steps = 0;
    Dynamics dynamics;
    std::int64_t remove_drift_every = 0;  ///< 0: never
    std::optional<Rescaling> rescaling;   ///< never beside a Langevin thermostat
    std::optional<Barostat> barostat;
    std::optional<Minimization> minimize;
    std::string name{};                     ///< the user's, or else its number from 1; it suits the name of a file
    std::optional<OutputRequest> output{};  ///< in place of the run's; its frames go to a file of their own

    bool moves_a_bias = false;  ///< whether the centre of a bias goes from one value to another over this stage

    std::optional<Compression> compression{};

    [[nodiscard]] bool is_compressing() const { return compression && !compression->has_ended; }
    [[nodiscard]] bool has_core_barostat() const { return barostat && barostat->grows_cores; }

    /// Whether a restraint does work on the atoms, as its stiffness ramps.
    [[nodiscard]] bool ramps_a_stiffness() const {
        return std::ranges::any_of(dynamics.stiffnesses, [](const auto& ramp) { return ramp && ramp->changes(); });
    }

    /// Whether anything ramps, so that each step depends on the length of the stage.
    [[nodiscard]] bool has_ramp() const {
        return ramps_a_stiffness() || moves_a_bias ||
               (dynamics.thermostat && dynamics.thermostat->temperature.changes()) ||
               (rescaling && rescaling->temperature.changes()) ||
               (barostat && (barostat->pressure.changes() || barostat->surface_tension.changes()));
    }
};

/// That of the stage's thermostat. Zero if nothing holds a temperature.
inline Ramp held_temperature(const Stage& stage) {
    if (stage.rescaling) return stage.rescaling->temperature;
    const std::optional<Langevin>& bath = stage.dynamics.thermostat;
    return bath && bath->friction > 0 ? bath->temperature : 0;
}

/// The last of the stages that take steps. There must be one.
inline const Stage& last_dynamics(const std::vector<Stage>& stages) {
    return *std::find_if(stages.rbegin(), stages.rend(), [](const Stage& stage) { return !stage.minimize; });
}

/// Another program's format, in which the last state is written beside final.xyz.
enum class FinalFormat { none, gro, rst7 };

/// A measure of the shape of some atoms, to take every so many steps.
struct ShapeRequest {
    std::int64_t every = 0;
    std::vector<std::uint32_t> atoms{};
    std::vector<Vec3> input_positions{};  ///< of those atoms, put together as in a frame
    std::vector<Vec3> laps{};             ///< the box vectors that this has added to each, as fractional coordinates
};

struct StructureFactorRequest {
    std::int64_t every = 0;
    double range = 0;         ///< of the wave number
    std::size_t bins = 0;     ///< shells of equal width
    std::size_t vectors = 0;  ///< the most wave vectors in a shell
};

struct RelaxationRequest {
    std::int64_t every = 0;  ///< which is the shortest lag
    double k = 0;            ///< the wave number of the scattering function
};

struct ProfileRequest {
    std::int64_t every = 0;
    std::size_t axis = 0;  ///< the box vector that the slabs lie across
    std::size_t bins = 0;
    std::optional<std::array<double, 2>> range{};  ///< of heights along an open axis; none for the whole box
};

/// Statistics to gather during a run. Intervals are in steps; 0 means never.
struct AnalysisRequest {
    std::int64_t start = 0;  ///< the first step that is sampled, and the origin of displacements

    std::int64_t rdf_every = 0;
    double rdf_range = 0;  ///< at most half of `Box::narrowest_period`
    std::size_t rdf_bins = 0;

    std::int64_t msd_every = 0;

    ShapeRequest rmsd{};
    ShapeRequest gyration{};

    StructureFactorRequest structure_factor{};
    RelaxationRequest relaxation{};
    ProfileRequest profile{};
    std::int64_t viscosity_every = 0;

    bool pressure_tensor = false;  ///< as columns of thermo.csv
};

/// What the fastest motion of a system allows; infinite if nothing tells.
struct TimeSteps {
    double usual = std::numeric_limits<double>::infinity();
    double doubtful = std::numeric_limits<double>::infinity();
};

/// What [replicas] says of the whole set.
struct ReplicaPlan {
    /// A key of the run file, with its value in each replica as text.
    struct Variation {
        std::string key;  ///< "temperatures" stands for those of all thermostats
        Place place;
        std::vector<std::string> values;
    };

    Place place;
    std::size_t count = 1;
    std::int64_t exchange_every = 0;  ///< in steps; 0: never
    std::vector<Variation> variations{};

    bool are_states = false;             ///< whether the replicas are the windows or alchemical states of a free energy
    std::int64_t shared_hill_every = 0;  ///< in steps, if they are walkers of metadynamics on one grid; else 0
    bool have_own_hills = false;         ///< whether each has a grid of metadynamics to itself

    /// Whether one replica's steps depend on the others', so that they can only go on together.
    [[nodiscard]] bool are_coupled() const { return exchange_every > 0 || shared_hill_every > 0; }
};

/// Everything that a run file says, with the files that it names read and the whole checked.
struct RunSpec {
    System system;
    State state;
    std::vector<Stage> stages;  ///< may be empty: `energy` and `verify` need none
    OutputRequest output;
    std::optional<std::int64_t> checkpoint_every;  ///< in steps, and 0 for never; by default they go by the clock
    FinalFormat final_format = FinalFormat::none;
    AnalysisRequest analysis;
    TimeSteps time_steps;
    std::size_t lipids = 0;  ///< how many molecules are lipids or sterols

    /// With this, the rest is that of one replica: see `Amendments::replica`.
    std::optional<ReplicaPlan> replicas;

    std::uint64_t seed = 0;
    bool seed_was_drawn = false;  ///< the file gave none, so `seed` came from the machine's entropy

    // The command line's flags override these.
    Precision precision = Precision::mixed;
    std::string device = "auto";
    std::optional<int> threads;

    std::map<std::string, std::string> settings;  ///< as Setting::flattened gives them
    std::vector<std::filesystem::path> files;     ///< every file that was read, the run file first
    std::vector<std::string> notes;               ///< for the user: doubts, and commands that were not used
    std::vector<std::string> warnings;            ///< of what makes a result doubtful, and no setting can cure
};

/// The thermal energy that the last stage with steps ends at; zero if there is none, or it has no thermostat.
double last_kt(const RunSpec& spec);

/// The ranks that read a run file at the same time. They get the seed of the first.
struct ReadingRanks {
    comm::Communicator& communicator = comm::Communicator::alone();
    bool share_a_lattice = true;  ///< then each makes only its share of the state
};

/// What stands in for keys of a run file.
struct Amendments {
    std::optional<std::uint64_t> drawn_seed{};  ///< serves if there is no `seed`; by default one is drawn
    std::vector<std::string> assignments{};     ///< for `Setting::assign`
    std::size_t replica = 0;                    ///< which of those in [replicas] to read
};

/// Throws InputError, naming the file, the place and the cause.
RunSpec read_run_file(const std::filesystem::path& path, const Amendments& amendments = {}, ReadingRanks readers = {});

/// The same for a run file's text. `path` names it in messages, and other files are found relative to it.
RunSpec parse_run_file(const std::string& text, const std::filesystem::path& path, const Amendments& amendments = {},
                       ReadingRanks readers = {});

RunSpec read_input(const Input& input, const Amendments& amendments = {}, ReadingRanks readers = {});

}  // namespace quadrel::md
