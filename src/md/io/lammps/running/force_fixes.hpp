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

    /// The atoms that `setforce` and `freeze` hold.
    [[nodiscard]] Members held() const { return held_by(fixes_, "setforce freeze"); }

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

        Vec3 gravity{};
        std::vector<Wall> walls{};
        std::vector<GranularWall> granular_walls{};
        std::vector<Restraint> springs{};

        bool operator==(const Fix& other) const { return words == other.words; }
    };
    using Fixes = std::map<std::string, Fix, std::less<>>;
    using Pushers = std::vector<std::pair<const Fix&, Members>>;  ///< the fixes that add forces, with their groups

    [[nodiscard]] Members held_by(const Fixes& fixes, std::string_view fix_styles) const;
    void read_set_forces(CommandWords& words) const;
    void read_gravity(CommandWords& words, Fix& fix);
    void read_springs(CommandWords& words, Fix& fix);
    [[nodiscard]] bool pushes(const Fix& fix, std::size_t id) const;
    void require_stillness(const Fix& holder, std::size_t id, const Pushers& pushers) const;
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
