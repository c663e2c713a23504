#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>

#include "md/io/common/structure.hpp"
#include "md/io/lammps/bonded/molecules.hpp"
#include "md/io/lammps/building/groups.hpp"
#include "md/io/lammps/building/regions.hpp"
#include "md/io/lammps/styles.hpp"

namespace quadrel::md {

/// What the commands of a LAMMPS input have built so far. `structure` is in the run's units, and has unwrapped
/// positions. `ids()` has the same atoms as LAMMPS holds them, which is what regions and new ids go by.
class LammpsSystem {
public:
    /// `input` stands for the place of the default units.
    LammpsSystem(const Units& of_run, const Place& input) : run_units(of_run), stated_units_{"lj", input} {
        structure.forces.mixing = Mixing::geometric;
    }

    // Its members refer to each other.
    LammpsSystem(const LammpsSystem&) = delete;
    LammpsSystem& operator=(const LammpsSystem&) = delete;

    /// Throws InputError if Quadrel has no such units, whatever the run's are.
    void state_units(std::string_view name, const Place& place);

    /// LAMMPS's default is lj. The units are checked against the run's only by the first command that needs them, since
    /// those that a `clear` wipes out before then need not go with the run's.
    const LammpsUnits& units();

    /// For commands that come before then. Only the names and the defaults are sure to be right.
    [[nodiscard]] LammpsUnits units_as_stated() const;

    /// From the words of `boundary`, for x, y and z.
    void set_boundary(CommandWords& words);

    /// Sets the box, in the structure too. The atoms stay where they are, and are not wrapped.
    void set_box(const LammpsBox& new_box, const Place& place);

    LammpsIds& ids() { return molecules.ids; }
    [[nodiscard]] const LammpsBox& box() const { return molecules.ids.box; }
    [[nodiscard]] std::size_t size() const { return structure.size(); }
    [[nodiscard]] bool has_spheres() const { return atom_style == AtomStyle::sphere; }

    /// 1, or the lattice's spacing, as the last `units` among a command's remaining words says. That must be all they
    /// say.
    [[nodiscard]] Vec3 read_length_unit(CommandWords& words) const;

    /// LAMMPS's image flags: the periods from an atom's wrapped position to its unwrapped one.
    [[nodiscard]] std::vector<Vec3> images();

    /// Gives the atoms these positions, in LAMMPS's units, with the periods that unwrap them. It wraps them into the
    /// box.
    void put_atoms(std::span<const Vec3> positions, std::span<const Vec3> periods);

    /// Makes the atom `id` what the atom `sources[id]` was, or for `new_atom` one of type 1, with LAMMPS's defaults.
    /// That goes for all that is kept by atom, but for the rows of bonds and the like.
    void rearrange(std::span<const std::uint32_t> sources);

    /// In LAMMPS's units.
    void set_mass(std::uint32_t type, double mass, const Place& place);

    void add_velocity_command(VelocityCommand command);

    /// What the data file and the `velocity` commands leave an atom with, but for their scaling and their removal of
    /// momentum. A component that is drawn at random, or is not known, is NaN.
    [[nodiscard]] Vec3 first_velocity(std::size_t id) const;

    /// LAMMPS carries out each `velocity` with the masses of its moment, and Quadrel with the last ones.
    void outdate_velocities(const Place& place);

    /// The value of a word of a formula that the box, the lattice or the groups give; see `LammpsVariables::Keywords`.
    [[nodiscard]] std::optional<double> keyword(std::string_view word, std::string_view argument,
                                                bool box_is_known) const;

    const Units run_units;
    AtomStyle atom_style = AtomStyle::atomic;
    std::array<std::string, 3> boundary{"pp", "pp", "pp"};  ///< a letter for the lower face, and one for the upper
    bool has_box = false;

    Structure structure;
    LammpsMolecules molecules;
    LammpsRegions regions;
    LammpsGroups groups{molecules.ids, structure, regions};

private:
    Stated<std::string> stated_units_;
    std::optional<LammpsUnits> units_;
};

}  // namespace quadrel::md
