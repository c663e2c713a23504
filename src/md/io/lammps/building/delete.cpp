// delete_atoms.
#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "md/io/lammps/building/commands.hpp"
#include "md/io/lammps/building/dice.hpp"
#include "md/model/molecules.hpp"
#include "md/model/sphere_grid.hpp"

namespace quadrel::md {
namespace {

using Members = LammpsGroups::Members;

/// The pairs within the cutoff of `delete_atoms overlap`, for each atom on average.
constexpr std::size_t most_overlaps_for_each = 100;

/// The atoms' indices, in the order in which LAMMPS stores them.
std::vector<std::uint32_t> in_stored_order(const LammpsIds& ids) {
    std::vector<std::uint32_t> order(ids.ranks.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](std::uint32_t id) { return ids.ranks[id]; });
    return order;
}

/// `cutoff group1 group2`. LAMMPS goes through the atoms of the first group, and deletes each that is near an atom of
/// the second which is still there. It cannot tell that of a periodic image, so across a face the lower id goes.
Members overlapping(CommandWords& words, LammpsSystem& system) {
    const Place& place = words.place();
    const double cutoff = words.positive("the cutoff");
    const Members first = system.groups.members(words.word("a group"), place);
    const Members second = system.groups.members(words.word("a second group"), place);
    if (!system.molecules.bonds().rows().empty()) place.refuse("delete_atoms overlap among bonded atoms");

    const LammpsIds& ids = system.ids();
    const Box box{system.box().vectors, system.structure.box.periodic};
    if (2 * cutoff > box.narrowest_period()) place.refuse("delete_atoms overlap with a cutoff over half the box");
    std::vector<AtomIds<2>> pairs;
    visit_close_spheres(box, ids.positions, std::vector(system.size(), cutoff), 0, [&](const SpherePair& pair) {
        pairs.push_back({pair.first, pair.second});
        return pairs.size() <= most_overlaps_for_each * system.size();
    });
    if (pairs.size() > most_overlaps_for_each * system.size())
        place.fail(fmt::format("within this cutoff, atoms have over {} neighbours each", 2 * most_overlaps_for_each));
    sort_and_drop_repeats(pairs);

    const Partners near(pairs, system.size());
    const Images images(box);
    Members doomed(system.size());
    for (const std::uint32_t id : in_stored_order(ids)) {
        const auto dooms = [&](std::uint32_t other) {
            const bool is_image = images.laps_in(ids.positions[id] - ids.positions[other]) != Vec3{};
            return second[other] && (is_image ? !(second[id] && first[other]) || id < other : !doomed[other]);
        };
        doomed[id] = first[id] && std::ranges::any_of(near.of(id), dooms);
    }
    return doomed;
}

/// `fraction value exact group region seed` or `count value exact group region seed`; or in older versions of LAMMPS,
/// after `porosity`, `[group] region fraction seed`.
Members chosen_at_random(bool is_porosity, CommandWords& words, LammpsSystem& system) {
    const bool is_count = !is_porosity && words.choice("its kind", "fraction count") == "count";
    double amount = is_porosity ? 0
                    : is_count  ? static_cast<double>(words.whole("a count", 0))
                                : words.fraction("the fraction");
    const bool is_exact = !is_porosity && words.flag("whether it is exact");
    const bool has_group = !is_porosity || (words.rest().size() > 1 && !parse_real(words.rest()[1]));
    Members members = system.groups.members(has_group ? words.word("a group") : "all", words.place());
    if (!words.take("NULL")) {
        const Members inside = system.groups.members_of_region(words.word("a region"), words.place());
        for (std::size_t id = 0; id < members.size(); ++id) members[id] = members[id] && inside[id];
    }
    if (is_porosity) amount = words.fraction("the fraction");

    const auto candidates = static_cast<double>(std::ranges::count(members, true));
    if (is_count && is_exact && amount > candidates)
        words.place().fail(fmt::format("there are only {} atoms to choose from", candidates));
    Dice dice(words);
    is_count || is_exact ? dice.keep_only(members, is_count ? amount : std::floor(amount * candidates))
                         : dice.thin_out(members, amount);
    return members;
}

/// LAMMPS fills the gap of each deleted atom with the last one. Returns the atoms that are left, in that order.
std::vector<std::uint32_t> survivors(const LammpsIds& ids, const Members& doomed) {
    std::vector<std::uint32_t> order = in_stored_order(ids);
    for (std::size_t slot = 0; slot < order.size();) {
        if (!doomed[order[slot]]) {
            ++slot;
            continue;
        }
        order[slot] = order.back();
        order.pop_back();
    }
    return order;
}

void renumber_terms(std::span<const std::uint32_t> sources, bool may_cut, const Place& place, LammpsSystem& system) {
    std::vector<std::uint32_t> new_index(system.size(), new_atom);
    for (std::uint32_t id = 0; id < sources.size(); ++id) new_index[sources[id]] = id;
    for (TermTable& table : system.molecules.tables) {
        std::vector<TermRow> kept;
        for (TermRow row : table.rows()) {
            const auto atoms = std::span(row.atoms).first(table.kind().atoms);
            for (std::uint32_t& id : atoms) id = new_index[id];
            const auto lost = static_cast<std::size_t>(std::ranges::count(atoms, new_atom));
            if (lost == 0) kept.push_back(row);
            if (lost > 0 && lost < atoms.size() && !may_cut)
                place.fail(fmt::format("this would leave a {} without one of its atoms; add `bond yes` or `mol yes`",
                                       table.kind().name));
        }
        table.rows() = std::move(kept);
    }
}

}  // namespace

void delete_atoms(CommandWords words, LammpsSystem& system) {
    const Place& place = words.place();
    const std::string_view style = words.choice("its style", "group region overlap random porosity");
    Members doomed = style == "group"     ? system.groups.members(words.word("a group"), place)
                     : style == "region"  ? system.groups.members_of_region(words.word("a region"), place)
                     : style == "overlap" ? overlapping(words, system)
                                          : chosen_at_random(style == "porosity", words, system);
    bool compresses = true;
    bool may_cut = false;
    while (!words.empty()) {
        const std::string_view keyword = words.choice("a keyword", "compress bond mol");
        const bool is_on = words.flag(keyword);
        if (keyword == "compress") compresses = is_on;
        if (keyword == "bond") may_cut = is_on;
        if (keyword == "mol" && is_on) unite(doomed, whole_molecules(doomed, system.ids().molecules));
    }

    // Atoms get new ids in the order in which they are stored, unless they may have bonds.
    LammpsIds& ids = system.ids();
    compresses = compresses && ids.molecules.empty();
    std::vector<std::uint32_t> sources = survivors(ids, doomed);
    for (std::int64_t rank = 0; const std::uint32_t id : sources) {
        ids.ranks[id] = ++rank;
        if (compresses) ids.atoms[id] = rank;
    }
    if (!compresses) std::ranges::sort(sources);
    renumber_terms(sources, may_cut, place, system);
    system.rearrange(sources);
}

}  // namespace quadrel::md
