#pragma once

#include <memory>
#include <string>

#include "md/model/pieces.hpp"
#include "md/model/snapshot.hpp"

namespace quadrel::md {

// The names of a snapshot's per-atom arrays, which are also those of a checkpoint's datasets.
inline constexpr const char* positions_array = "positions";
inline constexpr const char* velocities_array = "velocities";
inline constexpr const char* state_fields_group = "atoms";
inline constexpr const char* exact_fields_group = "exact_restart/atoms";

inline std::string array_of_field(const std::string& field, const std::string& group = state_fields_group) {
    return group + '/' + field;
}

/// Calls `visit` with the name of each per-atom array of a snapshot, its vector, and the items that an atom has in it.
void for_each_atom_array(auto& snapshot, const auto& visit) {
    const auto visit_fields = [&](const char* group, auto& fields) {
        for (auto& [name, array] : fields) visit(array_of_field(name, group), array.numbers, array.width);
    };
    constexpr std::size_t one = 1;
    visit(positions_array, snapshot.state.positions, one);
    visit(velocities_array, snapshot.state.velocities, one);
    visit_fields(state_fields_group, snapshot.fields);
    if (!snapshot.exact_restart) return;
    visit("exact_restart/anchors", snapshot.exact_restart->anchors, one);
    visit("exact_restart/positions", snapshot.exact_restart->positions, one);
    visit("exact_restart/images", snapshot.exact_restart->images, one);
    visit("exact_restart/velocities", snapshot.exact_restart->velocities, one);
    visit_fields(exact_fields_group, snapshot.exact_restart->fields);
}

/// Names what the ranks of an engine have set aside, each for its own share of the atoms. They keep that for as long as
/// a copy of the claim lives. Reading it takes messages, so only the thread that calls the engine may do so, and only
/// while the engine lives.
using RanksClaim = std::shared_ptr<const std::int64_t>;

/// A snapshot whose per-atom arrays stay where they are held, to be read a piece at a time.
struct HeldSnapshot {
    Snapshot outline;  ///< all but the contents of those arrays; its fields have their names and widths
    std::map<std::string, PiecewiseArray> arrays{};  ///< by the names that `for_each_atom_array` gives
    RanksClaim claim{};                              ///< null unless they lie on several ranks

    [[nodiscard]] std::int64_t step() const { return outline.state.step; }

    /// Brings all the arrays into this process.
    [[nodiscard]] Snapshot whole() const;
};

HeldSnapshot hold_on_host(Snapshot snapshot);

/// The unwrapped positions of one step, held likewise.
struct HeldPositions {
    PositionSource read;
    RanksClaim claim{};
};

}  // namespace quadrel::md
