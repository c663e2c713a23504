#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "md/io/common/structure.hpp"
#include "md/io/lammps/atoms.hpp"
#include "md/io/lammps/building/regions.hpp"

namespace quadrel::md {

/// The groups of a LAMMPS input. One that cannot be worked out is no fault until a command needs its atoms.
class LammpsGroups {
public:
    using Arguments = std::span<const std::string_view>;
    using Members = std::vector<bool>;

    /// All three belong to the reader, which fills them as it goes.
    LammpsGroups(const LammpsIds& ids, const Structure& structure, const LammpsRegions& regions)
        : ids_(ids), structure_(structure), regions_(regions) {}

    /// From the words after `group`.
    void define(Arguments words);

    /// Follows `LammpsSystem::rearrange`.
    void rearrange(std::span<const std::uint32_t> sources);

    /// After a run or a minimisation, only LAMMPS knows which atoms a region has.
    void forget_positions() { atoms_have_moved_ = true; }
    [[nodiscard]] bool knows_positions() const { return !atoms_have_moved_; }

    /// None if the group is not known.
    [[nodiscard]] std::optional<Members> find(std::string_view name) const;

    /// The same, but throws InputError at `place`.
    [[nodiscard]] Members members(std::string_view name, const Place& place) const;

    /// All that are known, for a run file's selections.
    [[nodiscard]] std::vector<IndexGroup> known() const;

    /// Whether `group rest subtract all NAME` has made the one from the other, and neither has changed since.
    [[nodiscard]] bool is_rest_of(std::string_view rest, std::string_view name) const;

    [[nodiscard]] std::size_t atom_count() const { return structure_.size(); }

    /// Those that the region has now. Throws InputError if that is not known.
    [[nodiscard]] Members members_of_region(std::string_view name, const Place& place) const;

    /// The atoms that a set command is for, from its first two words, such as "type 3*5".
    [[nodiscard]] Members named_by_set(std::string_view style, std::string_view word, const Place& place) const;

private:
    /// What a group holds after a command, whose words from its style on are given.
    [[nodiscard]] std::optional<Members> apply(std::string_view own_name, Arguments words, Members group) const;
    [[nodiscard]] std::optional<Members> combine(Arguments words) const;
    [[nodiscard]] std::optional<Members> in_region(std::string_view name) const;

    const LammpsIds& ids_;
    const Structure& structure_;
    const LammpsRegions& regions_;
    std::map<std::string, std::optional<Members>, std::less<>> groups_;
    std::map<std::string, std::string, std::less<>> rest_of_;  ///< see `is_rest_of`
    bool atoms_have_moved_ = false;
};

/// Among the `sources` of a rearrangement, an atom that did not exist before.
inline constexpr std::uint32_t new_atom = 0xFFFFFFFF;

/// Gives each atom the value that the atom `sources[id]` had, or else `fresh`.
template <class Value>
void rearrange_values(std::vector<Value>& values, std::span<const std::uint32_t> sources, Value fresh = {}) {
    std::vector<Value> moved;
    moved.reserve(sources.size());
    for (const std::uint32_t source : sources) moved.push_back(source == new_atom ? fresh : Value(values[source]));
    values = std::move(moved);
}

/// Adds the atoms of `other`, which has the same size.
void unite(LammpsGroups::Members& group, const LammpsGroups::Members& other);

/// The atoms that share a molecule with one of the group. The molecule id 0 stands for none.
LammpsGroups::Members whole_molecules(const LammpsGroups::Members& group, const std::vector<std::int64_t>& molecules);

/// Whether `group` has every atom of `other`.
bool covers(const LammpsGroups::Members& group, const LammpsGroups::Members& other);

}  // namespace quadrel::md
