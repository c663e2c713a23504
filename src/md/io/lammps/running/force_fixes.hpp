#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "md/io/lammps/building/system.hpp"
#include "md/io/lammps/script.hpp"

namespace quadrel::md {

/// The fixes of a LAMMPS input that add a force or hold atoms: gravity, walls, spring/self, setforce and freeze. They
/// belong to the system, so all runs must have the same.
class LammpsForceFixes {
public:
    using Members = LammpsGroups::Members;

    LammpsForceFixes(LammpsScript& script, LammpsSystem& system) : script_(script), system_(system) {}

    /// Takes the `fix` at which the script stands, unless it is of another style. `has_run` tells whether the atoms
    /// have left their first positions.
    bool add(std::string_view style, bool has_run);
    void remove(std::string_view id) { fixes_.erase(std::string(id)); }

    /// Whether a fix has noted where the atoms are, so that no command may change them any more.
    [[nodiscard]] bool knows_positions() const;

    /// The atoms that `setforce` and `freeze` leave no force at all.
    [[nodiscard]] Members held() const { return held_by(fixes_); }

    /// For each atom, the Axes along which it keeps its velocity, and is not simply frozen.
    [[nodiscard]] std::vector<std::uint8_t> coasting_axes() const { return coasting_under(fixes_); }

    /// For a run that takes steps, or else for a minimisation or a `run 0`.
    void note_run(bool takes_steps);

    /// Whether one of the latter had other fixes than the system has.
    [[nodiscard]] bool differ_in_a_minimization() const { return differ_without_steps_; }

    /// Adds the forces to the structure, whose `frozen` atoms are so far those that no fix integrates, and freezes
    /// those that are held.
    void finish();

private:
    struct Fix {
        std::string style;
        std::string group;
        Place place;
        std::vector<std::string> words;  ///< from the group on
        std::size_t rank = 0;            ///< in the order in which LAMMPS applies the fixes

        Axes cleared_axes = 0;  ///< along which it sets the force to zero
        Vec3 gravity{};
        std::vector<Wall> walls{};
        std::vector<GranularWall> granular_walls{};
        std::vector<Restraint> springs{};

        bool operator==(const Fix& other) const { return words == other.words; }
    };
    using Fixes = std::map<std::string, Fix, std::less<>>;

    /// For each atom, the Axes along which the fixes from this rank on set its force to zero.
    [[nodiscard]] std::vector<std::uint8_t> cleared_by(const Fixes& fixes, std::size_t first_rank = 0) const;
    [[nodiscard]] Members held_by(const Fixes& fixes) const;
    [[nodiscard]] std::vector<std::uint8_t> coasting_under(const Fixes& fixes) const;
    [[nodiscard]] Axes read_set_forces(CommandWords& words) const;
    void read_gravity(CommandWords& words, Fix& fix);
    void read_springs(CommandWords& words, Fix& fix);
    [[nodiscard]] bool pushes(const Fix& fix, std::size_t id, Axes axes) const;
    void require_clearing_last(const Fixes& fixes) const;
    void check_velocities(const Fix& holder) const;
    void freeze(const Fixes& fixes);

    LammpsScript& script_;
    LammpsSystem& system_;
    Fixes fixes_;
    std::size_t fixes_so_far_ = 0;
    std::optional<Fixes> in_runs_;
    bool has_taken_steps_ = false;
    bool differ_without_steps_ = false;
};

}  // namespace quadrel::md
