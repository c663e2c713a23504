#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/place.hpp"
#include "base/vec3.hpp"
#include "md/io/common/stated_forces.hpp"
#include "md/io/common/velocity_command.hpp"
#include "md/model/box.hpp"
#include "md/model/dynamics.hpp"
#include "md/model/eam_potential.hpp"
#include "md/model/labels.hpp"
#include "md/model/topology.hpp"

namespace quadrel::md {

struct Species {
    std::string name;
    Place place;  ///< of its first atom
    std::optional<double> mass;
};

/// A group of a GROMACS index file, or of a LAMMPS input.
struct IndexGroup {
    std::string name;
    std::vector<std::uint32_t> ids;
};

/// Whose conventions a force field was fitted with, where its file shows that and states no cutoffs of its own.
enum class ForceFieldFamily {
    unknown,
    amber,   ///< a prmtop from LEaP or ParmEd
    charmm,  ///< a PSF, a prmtop from chamber, or a GROMACS topology with Urey-Bradley terms
};

/// What a prmtop has for implicit solvent.
struct IntrinsicRadii {
    Place place;
    std::string set;  ///< as the file describes it
    std::vector<double> radii;
    std::vector<double> screens;
};

/// What a reader finds in a file, converted to the run's units. The run file supplies the rest.
struct Structure {
    Box box;
    std::optional<Place> box_lacks_angles;  ///< where a prmtop gives one angle of a box that has three of its own
    bool lacks_box = false;  ///< the format has none, so any box that the coordinates have is the system's
    Vec3 corner;             ///< where the box's vectors start; it matters only to walls at its faces
    std::optional<Stated<int>> stated_dimensions;
    std::vector<Species> species;
    std::vector<std::uint32_t> types;  ///< each atom's index into `species`
    std::vector<Vec3> positions;

    // One per atom, or empty where the file has none.
    std::vector<Vec3> velocities;
    std::vector<Vec3> momenta;  ///< in place of velocities, which follow once the masses are known
    std::vector<double> masses;
    std::vector<double> charges;
    std::vector<double> diameters;          ///< of hard cores, or with `grains` of those
    std::vector<Vec3> spins;                ///< angular velocities, which only grains and rough spheres keep
    std::vector<Vec3> reference_positions;  ///< where restraints hold the atoms, if not at `positions`
    std::optional<Box>
        box_of_input;  ///< if a `state` has another, to which `reference_positions` and the restraints were scaled
    std::vector<double> optional_cores;  ///< diameters that become hard cores only if the run file asks for collisions
    std::vector<bool> frozen;  ///< by the file; they lose their masses once the run file's selections are made
    std::vector<std::uint8_t> coasting_axes;  ///< as in System

    std::vector<VelocityCommand> velocity_commands;  ///< they act on `velocities`, in this order

    /// The file's position restraints hold the atoms where the coordinates have them, which it cannot know.
    bool restrains_to_coordinates = false;

    std::string usual_final_format = "none";  ///< for the last state: that of the program that the file is from
    std::vector<IndexGroup> groups;

    StatedForces forces;
    std::optional<Stated<EamPotential>> eam;
    std::map<std::array<std::uint32_t, 2>, Stated<std::vector<WellStep>>> wells;  ///< as in md::Wells
    std::optional<Stated<Grains>> grains;                                         ///< without their diameters and spins
    std::vector<Stated<Wall>> walls;
    Vec3 gravity;
    std::optional<IntrinsicRadii> intrinsic_radii;
    std::optional<Stated<ImplicitSolvent>> implicit_solvent;
    ForceFieldFamily family = ForceFieldFamily::unknown;

    /// With every term that the file has, constrained or not. Exclusions may be in any order, and repeat.
    Topology topology;
    bool constraints_replace_terms = false;  ///< as under LAMMPS's fix shake; OpenMM evaluates all that its file has
    bool places_sites_unwrapped =
        false;  ///< from their parents as they stand, as OpenMM does, and not from nearest images
    bool has_chosen_constraints = false;  ///< the reader has already done what the key `constraints` asks for
    Labels labels;

    // What an OpenMM System asks of every stage that does not say otherwise.
    std::int64_t remove_drift_every = 0;
    std::optional<Stated<Barostat>> barostat;
    std::optional<Barostat>
        idle_barostat;  ///< one with a frequency of 0, whose settings serve a stage that turns it on

    /// The values that an OpenMM System's global parameters had when its forces were read.
    std::map<std::string, double, std::less<>> global_parameters;

    std::vector<std::filesystem::path> files;  ///< all that were read, the one asked for first
    std::vector<std::string> notes;

    [[nodiscard]] std::size_t size() const { return types.size(); }
    [[nodiscard]] int dimensions() const { return stated_dimensions ? stated_dimensions->value : 3; }
};

/// Whether the rows are independent, by more than round-off, and span a volume that a double can hold.
bool spans_volume(const Mat3& vectors);

/// The same box with an open third vector of (0, 0, 1), as a system in two dimensions has it.
Box in_plane(Box box);

/// The System, its State and the copies that output takes. A run on the CPU needs about as much again for the engine.
inline constexpr double host_bytes_per_atom = 200;

/// Throws InputError if so many atoms are over the limit, or would not fit the host's memory. The count is a double
/// since it may be a product that overflows any integer.
void require_room_for(double atoms, const Place& place);

}  // namespace quadrel::md
