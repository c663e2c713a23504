// The constrained step on the CPU.
//
// The atoms of a constraint group lie apart in memory, so a CPU that steps one group at a time mostly waits for loads.
// This version makes three passes instead. The first finds the move of every atom as if it were free, in memory order.
// The second corrects the moves of each constraint group, by SETTLE or SHAKE. The third applies the moves, again in
// memory order. For the dhfr benchmark on one Zen 5 core that takes 1.3 ms, against 5.3 ms with one group at a time.
//
// Between the passes, `Atoms::next_positions` holds the displacements, which the third adds to the positions.

#include "md/engine/integrate/step_in_passes.hpp"

#include <array>
#include <span>

#include "kernel/cpu_team.hpp"
#include "md/engine/core/vec3_batch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "md/engine/integrate/step_in_passes.cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace quadrel::kernels::HWY_NAMESPACE {
namespace {

constexpr uint waters_at_once = 16;  // whole vectors on any CPU, so that a water's lane does not change its bits

using ByWater = Vec3Batch<waters_at_once>;

/// A batch of waters and their moves, for SETTLE in SIMD.
class Waters {
public:
    HWY_INLINE void set(uint lane, const Body& body, const ConstraintGroupMove& move) {
        FOR_EACH_MEMBER (k, WATER) offsets_[k].set(lane, body.offsets.of[k]);
        inverse_masses_.set(lane, {body.inverse_masses[0], body.inverse_masses[1], body.inverse_masses[2]});
        lengths_.set(lane, {body.lengths[0], body.lengths[1], body.lengths[2]});
        set_move(lane, move);
    }

    [[nodiscard]] HWY_INLINE ConstraintGroupMove move_at(uint lane) const {
        ConstraintGroupMove move{};
        FOR_EACH_MEMBER (k, WATER) move.of[k] = {displacements_[k].at(lane), velocities_[k].at(lane)};
        move.is_constrained = are_constrained_[lane] != 0;
        return move;
    }

    /// Applies SETTLE to all lanes. Lanes that were not set give meaningless results, which nothing reads.
    void constrain(const IntegratorParams& integrator) {
        (this->*(integrator.scheme == SCHEME_VERLET ? &Waters::constrain_as<SCHEME_VERLET>
                                                    : &Waters::constrain_as<SCHEME_BAOAB>))(integrator);
    }

private:
    /// The scheme is a compile-time constant so that the loop has no branch, and can be vectorised. SCHEME_BAOAB stands
    /// for all schemes with a bath, since `constrain_step` treats them alike.
    template <int scheme>
    HWY_NOINLINE void constrain_as(IntegratorParams integrator) {
        integrator.scheme = scheme;
        for (uint lane = 0; lane < waters_at_once; ++lane) {
            const Vec3 inverse_masses = inverse_masses_.at(lane);
            const Vec3 lengths = lengths_.at(lane);
            const Body body{{{offsets_[0].at(lane), offsets_[1].at(lane), offsets_[2].at(lane)}},
                            {inverse_masses.x, inverse_masses.y, inverse_masses.z},
                            {lengths.x, lengths.y, lengths.z}};
            set_move(lane, constrain_step(WATER, integrator, &body, move_at(lane)));
        }
    }

    HWY_INLINE void set_move(uint lane, const ConstraintGroupMove& move) {
        FOR_EACH_MEMBER (k, WATER) {
            displacements_[k].set(lane, move.of[k].displacement);
            velocities_[k].set(lane, move.of[k].velocity);
        }
        are_constrained_[lane] = move.is_constrained ? 1 : 0;
    }

    std::array<ByWater, 3> offsets_;
    std::array<ByWater, 3> displacements_;
    std::array<ByWater, 3> velocities_;
    ByWater inverse_masses_;
    ByWater lengths_;
    std::array<double, waters_at_once> are_constrained_{};
};

/// The three passes. Every thread of the OpenMP team calls each of them, and takes a share of its loop.
class Passes {
public:
    Passes(const Atoms& atoms, const MoleculeBuffers& molecules, const TermForces& terms,
           const IntegratorParams& integrator)
        : atoms_(atoms), molecules_(molecules), terms_(terms), integrator_(integrator) {}

    void find_free_moves() const {
        FOR_EACH_ITEM (atom, atoms_.count) {
            if (!is_bystander(atoms_, atom) && is_in_update_group(class_of(atoms_, atom)))
                set_move(atom, free_move_of(atoms_, molecules_, terms_, integrator_, atom));
        }
    }

    template <Shape shape>
    void constrain(std::span<const ConstraintGroup> update_groups) const {
#pragma omp for schedule(static) nowait
        for (const ConstraintGroup& update_group : update_groups) {
            const Body body = gather_update_group(shape, atoms_, update_group).body;
            set_moves(shape, update_group, constrain_step(shape, integrator_, &body, moves_of(shape, update_group)));
        }
    }

    void constrain_waters(std::span<const ConstraintGroup> update_groups) const {
        Waters waters;
        FOR_EACH_ITEM (batch, hwy::DivCeil(update_groups.size(), waters_at_once)) {
            const std::span some = update_groups.subspan(batch * waters_at_once);
            const uint count = min<std::size_t>(some.size(), waters_at_once);
            for (uint lane = 0; lane < count; ++lane)
                waters.set(lane, gather_update_group(WATER, atoms_, some[lane]).body, moves_of(WATER, some[lane]));
            waters.constrain(integrator_);
            for (uint lane = 0; lane < count; ++lane) set_moves(WATER, some[lane], waters.move_at(lane));
        }
    }

    void make_moves() const {
        FOR_EACH_ITEM (atom, atoms_.count) {
            if (is_ghost(atoms_, atom) || !is_in_update_group(class_of(atoms_, atom))) continue;
            const Vec3 position = move_atom(atoms_, integrator_, atom, load(atoms_.positions, atom), move_of(atom));
            if (has_strayed(atoms_, position, load(molecules_.anchors, atom))) end_lists(atoms_);
        }
    }

private:
    [[nodiscard]] HWY_INLINE Move move_of(uint atom) const {
        return {load(atoms_.next_positions, atom), load(atoms_.velocities, atom)};
    }

    HWY_INLINE void set_move(uint atom, Move move) const {
        store(atoms_.next_positions, atom, move.displacement);
        store(atoms_.velocities, atom, move.velocity);
    }

    [[nodiscard]] HWY_INLINE ConstraintGroupMove moves_of(Shape shape, const ConstraintGroup& update_group) const {
        ConstraintGroupMove move{};
        FOR_EACH_MEMBER (k, shape) move.of[k] = move_of(update_group.atoms[k]);
        return move;
    }

    HWY_INLINE void set_moves(Shape shape, const ConstraintGroup& update_group, const ConstraintGroupMove& move) const {
        FOR_EACH_MEMBER (k, shape) set_move(update_group.atoms[k], move.of[k]);
        if (!move.is_constrained) report_broken(atoms_, update_group);
    }

    // These are copies and not references, so that the compiler knows that no store to an array changes them.
    Atoms atoms_;
    MoleculeBuffers molecules_;
    TermForces terms_;
    IntegratorParams integrator_;
};

}  // namespace

void make_passes(const Atoms& atoms, const MoleculeBuffers& molecules, const TermForces& terms, UPDATE_GROUP_PARAMETERS,
                 const IntegratorParams& integrator) {
    const auto of_shape = [&](Shape shape) {
        return std::span(update_groups + layout.starts[shape], update_group_counts[shape]);
    };
    const Passes passes(atoms, molecules, terms, integrator);
    passes.find_free_moves();
    Team::own().wait_for_all();
    passes.constrain<STAR_1>(of_shape(STAR_1));
    passes.constrain<STAR_2>(of_shape(STAR_2));
    passes.constrain<STAR_3>(of_shape(STAR_3));
    passes.constrain<STAR_4>(of_shape(STAR_4));
    passes.constrain<TRIANGLE>(of_shape(TRIANGLE));
    passes.constrain_waters(of_shape(WATER));
    Team::own().wait_for_all();
    passes.make_moves();
}

}  // namespace quadrel::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace quadrel::kernels {

HWY_EXPORT(make_passes);

void step_in_passes(ATOM_PARAMETERS, MOLECULE_PARAMETERS, TERM_FORCE_PARAMETERS, UPDATE_GROUP_PARAMETERS, uint parity) {
    const Atoms atoms = ATOMS_AT_PARITY(parity);
    if (!begin_step(atoms, parity)) return;
    HWY_DYNAMIC_DISPATCH(make_passes)
    (atoms, MOLECULES, TERM_FORCES, layout, update_groups, update_group_counts, *atoms.integrator);
}

}  // namespace quadrel::kernels
#endif
