#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "quadrel/error.hpp"
#include "quadrel/input.hpp"
#include "quadrel/options.hpp"
#include "quadrel/thermo.hpp"

namespace quadrel {

/// The potential energy at one instant.
struct Energy {
    /// "bond", "angle", "torsion", "improper", "cmap", "lj", "lj14", "coulomb", "coulomb14", "dispersion_correction",
    /// "restraint", "bias", "wall" and "field"; an absent term is zero.
    std::map<std::string, double> terms;
    double total = 0;
    Tensor virial{};  ///< the sum of r (x) f, without the tail correction and the forces of constraints
};

/// One state of [alchemy], and the energy that the present configuration has in it.
struct AlchemicalState {
    // The couplings, each of which is 1 at full strength.
    double coulomb = 1;
    double vdw = 1;
    double restraint = 0;

    double delta_u = 0;  ///< the potential energy, less that in the simulation's own state

    // Its derivatives by the couplings.
    double du_dcoulomb = 0;
    double du_dvdw = 0;
    double du_drestraint = 0;
};

/// A per-atom field: `width` numbers for every atom, in input order.
struct Field {
    std::size_t width = 1;
    std::vector<double> numbers;
};

/// The system of a run file on a device, to step, to steer and to look at. It writes files only when asked to, and
/// warns with its first steps of an [output] or [analysis] table that nothing records. Neither looking nor the way that
/// steps are split over calls changes the trajectory.
class Simulation {
public:
    /// Throws InputError if the input is wrong or the device cannot be used.
    explicit Simulation(const std::filesystem::path& run_file, const Options& options = {});
    explicit Simulation(const Input& input, const Options& options = {});
    Simulation(Simulation&&) noexcept;
    Simulation& operator=(Simulation&&) noexcept;
    ~Simulation();

    [[nodiscard]] std::size_t atoms() const;
    [[nodiscard]] int dimensions() const;         ///< 2 or 3; with 2, every z is zero
    [[nodiscard]] std::string units() const;      ///< "md" or "reduced"
    [[nodiscard]] std::string device() const;     ///< the one in use, such as "cuda:0"
    [[nodiscard]] std::string precision() const;  ///< the one in use: "mixed" or "double"
    [[nodiscard]] std::int64_t step() const;

    /// The run file, and then every file that was read for it.
    [[nodiscard]] std::vector<std::filesystem::path> files() const;

    /// Takes steps as the run file's stages say; the last stage goes on for as long as it is asked to.
    /// The first call, even for no steps, puts the atoms on their constraints. A minimisation is done as soon as the
    /// steps before it are.
    /// Throws RunError if the state is no longer finite.
    void advance(std::int64_t steps);

    /// Calls `watch` a few times a second, between steps. An exception from it reaches the caller, and the simulation
    /// can go on; a minimisation then starts again.
    void advance(std::int64_t steps, const std::function<void()>& watch);

    /// Replaces the positions, the velocities or both; an empty one stays. They are taken as they are, and the next
    /// `advance` puts them on the constraints. Throws InputError, and changes nothing, if no run could start so.
    void set_state(std::span<const double> positions, std::span<const double> velocities);

    // These hold from now on, in this stage and all later ones, in place of the run file's values and ramps. They throw
    // InputError, and change nothing, if the present stage has no thermostat, or no barostat, or no restraint has the
    // name.
    void set_temperature(double temperature);
    void set_pressure(double pressure);
    void set_stiffness(const std::string& restraint, double stiffness);

    /// Stretches or shrinks the box along x, y and z, as a barostat does: the atoms move with it, and constraints hold.
    /// Throws InputError, and changes nothing, if the new vectors need a shear, or the system could have no barostat.
    void set_box(const Tensor& vectors);

    /// From now on, `advance` writes what [output] and [analysis] ask for to a results folder, as `run` does, but with
    /// no checkpoints. Like `advance`, this first puts the atoms on their constraints. Throws InputError if the folder
    /// holds results and is not to be overwritten, or if a recording is under way.
    void start_recording(const std::filesystem::path& folder, bool overwrite = false);

    /// Completes the folder with the last state and the summary. Does nothing if no recording is under way.
    void stop_recording();

    /// Writes the present state as .xyz, .pdb, .gro or .rst7, by the ending of `file`. Throws InputError for another
    /// ending, or for one of the simulation's own input files.
    void save(const std::filesystem::path& file);

    Thermo thermo();
    Energy energy();

    /// The value of each [[variable]], by its name. Angles are in degrees.
    std::map<std::string, double> variables();

    /// Every state of [alchemy], of which the simulation is in the first; empty with no such table.
    std::vector<AlchemicalState> alchemy();

    /// The mean of its diagonal, over the system's dimensions, is `Thermo::pressure`.
    Tensor pressure_tensor();

    /// Its three vectors, as rows; zero with no box.
    [[nodiscard]] Tensor box() const;
    [[nodiscard]] std::array<bool, 3> periodic() const;

    // As in `Atoms`. Virtual sites and frozen atoms have no mass.
    [[nodiscard]] std::vector<std::string> species() const;
    [[nodiscard]] std::vector<std::uint32_t> types() const;
    [[nodiscard]] std::vector<double> masses() const;
    [[nodiscard]] std::vector<double> charges() const;

    // Each of these holds x, y and z for every atom, in input order.
    std::vector<double> positions();  ///< not wrapped into the box
    std::vector<double> velocities();
    std::vector<double> forces();

    /// What the atoms carry beside their positions and velocities, by name, as a checkpoint's group `atoms` has it.
    std::map<std::string, Field> fields();

private:
    struct Parts;
    std::unique_ptr<Parts> parts_;
};

}  // namespace quadrel
