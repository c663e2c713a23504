#include "md/engine/forces/bonded/term_table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <span>
#include <tuple>

#include "md/physics/bonded/bonded_terms.hpp"
#include "md/physics/ewald/ewald.hpp"
#include "md/physics/pair/pair_terms.hpp"
#include "quadrel/error.hpp"

namespace quadrel::md {
namespace {

using namespace kernels;

constexpr std::size_t most_members = std::size_t{1} << 31;

/// Which pairs of atoms the constraints keep at one distance.
class Rigidity {
public:
    Rigidity(const System& system, const std::vector<ConstraintGroup>& constraint_groups)
        : centres_(system.size(), NO_ATOM), triangles_(system.size(), NO_ATOM) {
        for (const ConstraintGroup& constraint_group : constraint_groups) {
            for (const uint id : std::span(constraint_group.atoms, member_count(constraint_group.shape))) {
                (constraint_group.shape >= TRIANGLE ? triangles_ : centres_)[id] = constraint_group.atoms[0];
            }
        }
        for (const VirtualSite& site : system.topology.sites) {
            const uint triangle = triangles_[site.atoms[1]];
            if (std::ranges::all_of(site.parents(), [&](uint parent) { return triangles_[parent] == triangle; }))
                triangles_[site.atoms[0]] = triangle;
        }
    }

    [[nodiscard]] bool holds(uint a, uint b) const {
        return centres_[a] == b || centres_[b] == a || (triangles_[a] != NO_ATOM && triangles_[a] == triangles_[b]);
    }

private:
    // By id: the central atom of an atom's constraint group if that is a star, and the group's first atom if it is a
    // triangle, or else NO_ATOM. A virtual site belongs to a triangle that has all of its parents.
    std::vector<uint> centres_;
    std::vector<uint> triangles_;
};

/// A term before it is sorted into the table.
struct Draft {
    TermParams params;
    std::span<const uint> atoms;
    ushort kind;
    ushort energy_term;
    bool is_far;
    bool is_idle = false;  ///< constraints cancel its forces, so only a measurement works it out

    /// The sort key, which gives the order that `TermList::terms` describes. It has nothing to do with MPI's ranks.
    [[nodiscard]] auto sort_key() const { return std::tuple(is_idle, is_far, atoms.front() / ID_RANGE, kind); }
};

std::vector<Draft> draft_terms(const System& system, const std::vector<MapParams>& maps) {
    const Topology& topology = system.topology;
    std::vector<Draft> drafts;
    const auto add = [&](const auto& items, ushort kind, ushort energy_term, auto params_for) {
        for (const auto& item : items) {
            drafts.push_back({params_for(item), item.atoms, kind, energy_term, imaging_of(item) != Imaging::nearest});
        }
    };
    const auto as_bond = [](const HarmonicBond& bond) { return TermParams{.bond = params_of(bond)}; };
    add(topology.bonds, TERM_BOND, AS_BOND, as_bond);
    add(topology.urey_bradleys, TERM_BOND, AS_ANGLE, as_bond);
    add(topology.fene_bonds, TERM_FENE, AS_BOND,
        [](const FeneBond& bond) { return TermParams{.fene = params_of(bond)}; });
    add(topology.angles, TERM_ANGLE, AS_ANGLE,
        [](const HarmonicAngle& angle) { return TermParams{.angle = params_of(angle)}; });
    add(topology.cosine_angles, TERM_COSINE_ANGLE, AS_ANGLE,
        [](const CosineAngle& angle) { return TermParams{.cosine_angle = params_of(angle)}; });
    add(topology.torsions, TERM_TORSION, AS_TORSION,
        [](const PeriodicTorsion& torsion) { return TermParams{.torsion = params_of(torsion)}; });
    add(topology.impropers, TERM_IMPROPER, AS_IMPROPER,
        [](const HarmonicTorsion& torsion) { return TermParams{.improper = params_of(torsion)}; });
    add(topology.torsion_pairs, TERM_MAP, AS_CMAP,
        [&](const TorsionPair& pair) { return TermParams{.map = maps[pair.map]}; });
    add(topology.scaled_pairs, TERM_SCALED_PAIR, AS_LJ14,
        [&](const ScaledPair& pair) { return TermParams{.scaled_pair = params_of(pair, system.force_field.coulomb)}; });
    add(topology.weighted_pairs, TERM_WEIGHTED_PAIR, AS_LJ14, [](const WeightedPair& pair) {
        return TermParams{.weights = {pair.lennard_jones, pair.coulomb}};
    });

    const auto set_of = [&](const auto& restraint) {
        return restraint.set == no_restraint_set ? static_cast<uint>(topology.restraint_sets.size()) : restraint.set;
    };
    add(topology.restraints, TERM_RESTRAINT, AS_RESTRAINT, [&](const Restraint& restraint) {
        const auto index = static_cast<uint>(&restraint - topology.restraints.data());
        return TermParams{.restraint = {params_of(restraint), index, set_of(restraint)}};
    });
    const auto as_interval = [&](const auto& restraint) {
        return TermParams{.interval = {params_of(restraint), set_of(restraint)}};
    };
    add(topology.distance_restraints, TERM_DISTANCE_RESTRAINT, AS_RESTRAINT, as_interval);
    add(topology.angle_restraints, TERM_ANGLE_RESTRAINT, AS_RESTRAINT, as_interval);
    add(topology.dihedral_restraints, TERM_DIHEDRAL_RESTRAINT, AS_RESTRAINT, as_interval);
    return drafts;
}

/// Adds a term for each charged, excluded pair. Under PME it cancels the mesh, which acts between all charges. Under a
/// reaction field it gives the pair that field.
void draft_excluded_pairs(const System& system, const Rigidity& rigidity, std::vector<Draft>& drafts) {
    const Coulomb& coulomb = system.force_field.coulomb;
    const bool has_mesh = coulomb.method == CoulombMethod::pme;
    const double alpha = has_mesh ? ewald_splitting(coulomb) : 0;
    const ReactionField field = reaction_field_of(coulomb);
    for (const AtomIds<2>& pair : system.topology.exclusions) {
        const auto [a, b] = pair;
        const double charges = coulomb.constant * system.charges[a] * system.charges[b];
        if (charges == 0) continue;
        const bool is_far = system.topology.imaging_of_exclusion(pair) != Imaging::nearest;
        const bool is_idle = !is_far && rigidity.holds(a, b);
        const TermParams params =
            has_mesh ? TermParams{.excluded_pair = {charges, alpha}}
                     : TermParams{.reaction = {charges * field.k, charges * field.c, field.cutoff_squared}};
        const std::uint16_t kind = has_mesh ? TERM_EXCLUDED_PAIR : TERM_REACTION;
        drafts.push_back({params, pair, kind, AS_COULOMB, is_far, is_idle});
    }
}

}  // namespace

void TermList::deal_out_slots(std::span<const std::uint32_t> member_rows, std::size_t rows) {
    // A row has two ranges of slots: the first for the terms of a step, and the second for the idle terms.
    const std::size_t busy_terms = near_terms + far_terms;
    const std::size_t first_idle = busy_terms < terms.size() ? terms[busy_terms].first_member : members.size();
    const auto range_of = [&](std::size_t member) { return 2 * member_rows[member] + (member >= first_idle ? 1 : 0); };
    slot_starts.assign(2 * rows + 1, 0);
    for (std::size_t member = 0; member < members.size(); ++member) ++slot_starts[range_of(member) + 1];
    std::partial_sum(slot_starts.begin(), slot_starts.end(), slot_starts.begin());

    std::vector<uint> free_slots = slot_starts;
    for (std::size_t member = 0; member < members.size(); ++member)
        members[member].slot = free_slots[range_of(member)]++;
}

TermTable make_term_table(const System& system, const std::vector<ConstraintGroup>& constraint_groups) {
    MapTable maps = map_table(system.topology.maps);
    std::vector<Draft> drafts = draft_terms(system, maps.all_params);
    if (system.force_field.coulomb.acts_on_exclusions()) {
        draft_excluded_pairs(system, Rigidity(system, constraint_groups), drafts);
    }
    std::ranges::stable_sort(drafts, {}, &Draft::sort_key);

    TermTable table;
    table.patches = std::move(maps.patches);
    table.restraint_sets = system.topology.restraint_sets;
    for (const Restraint& restraint : system.topology.restraints)
        table.references.push_back({restraint.position, restraint.arm});
    std::size_t member_total = 0;
    for (const Draft& draft : drafts) member_total += draft.atoms.size();
    if (member_total > most_members) {
        throw InputError(
            fmt::format("the bonded terms name {} atoms in all, and the limit is {}", member_total, most_members));
    }

    std::vector<uint> ids;
    ids.reserve(member_total);
    table.terms.reserve(drafts.size());
    for (const Draft& draft : drafts) {
        table.terms.push_back({draft.params, static_cast<uint>(ids.size()), draft.kind, draft.energy_term});
        ids.insert(ids.end(), draft.atoms.begin(), draft.atoms.end());
        if (!draft.is_idle) ++(draft.is_far ? table.far_terms : table.near_terms);
    }
    table.members.reserve(ids.size());
    for (const uint id : ids) table.members.push_back({id, 0});
    table.deal_out_slots(ids, system.size());
    if (table.far_terms > 0) {
        const Box& own_box = system.topology.own_box;
        table.own_box = make_lattice(own_box.vectors, Images(own_box).to_fractions());
        table.laps = system.topology.laps;
        table.laps.resize(system.size());
    }
    return table;
}

}  // namespace quadrel::md
