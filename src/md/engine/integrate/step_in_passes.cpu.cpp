// A cluster's atoms lie apart in memory, and a CPU that steps one cluster at a time mostly waits for them. So it moves
// all atoms in order as if they were free, then mends the moves of the clusters, and then makes the moves in order.
// On Zen 5 that takes 1.3 ms of one core for dhfr, and 5.3 with a cluster at a time.
// Between the passes, `Atoms::spare_positions` holds the displacements.

#include "md/engine/integrate/step_in_passes.hpp"

#include <array>
#include <span>

#include "kernel/cpu_team.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "md/engine/integrate/step_in_passes.cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace quadrel::kernels::HWY_NAMESPACE {
namespace {

constexpr uint waters_at_once = 16;  // whole vectors on any CPU, so that a water's lane does not change its bits

/// A vector for each of some waters, laid out so that the compiler can give each water a SIMD lane.
class ByWater {
public:
    [[nodiscard]] HWY_INLINE Vec3 at(uint lane) const { return {x_[lane], y_[lane], z_[lane]}; }

    HWY_INLINE void set(uint lane, Vec3 vector) {
        x_[lane] = vector.x;
        y_[lane] = vector.y;
        z_[lane] = vector.z;
    }

private:
    std::array<double, waters_at_once> x_{}, y_{}, z_{};
};

class Waters {
public:
    HWY_INLINE void set(uint lane, const Body& body, const ClusterMove& move) {
        FOR_EACH_MEMBER (k, WATER) offsets_[k].set(lane, body.offsets.of[k]);
        inverse_masses_.set(lane, {body.inverse_masses[0], body.inverse_masses[1], body.inverse_masses[2]});
        lengths_.set(lane, {body.lengths[0], body.lengths[1], body.lengths[2]});
        set_move(lane, move);
    }

    [[nodiscard]] HWY_INLINE ClusterMove move_at(uint lane) const {
        ClusterMove move{};
        FOR_EACH_MEMBER (k, WATER) move.of[k] = {displacements_[k].at(lane), velocities_[k].at(lane)};
        move.is_constrained = are_constrained_[lane] != 0;
        return move;
    }

    /// Lanes that were not set give nonsense, and do no harm.
    void constrain(const Motion& motion) {
        (this->*(motion.scheme == SCHEME_VERLET ? &Waters::constrain_as<SCHEME_VERLET>
                                                : &Waters::constrain_as<SCHEME_BAOAB>))(motion);
    }

private:
    /// With a constant for the scheme, the loop has no branch. All schemes with a bath are constrained alike.
    template <int scheme>
    HWY_NOINLINE void constrain_as(Motion motion) {
        motion.scheme = scheme;
        for (uint lane = 0; lane < waters_at_once; ++lane) {
            const Vec3 inverse_masses = inverse_masses_.at(lane);
            const Vec3 lengths = lengths_.at(lane);
            const Body body{{{offsets_[0].at(lane), offsets_[1].at(lane), offsets_[2].at(lane)}},
                            {inverse_masses.x, inverse_masses.y, inverse_masses.z},
                            {lengths.x, lengths.y, lengths.z}};
            set_move(lane, constrain_step(WATER, motion, &body, move_at(lane)));
        }
    }

    HWY_INLINE void set_move(uint lane, const ClusterMove& move) {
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

class Passes {
public:
    Passes(const Atoms& atoms, const Molecules& molecules, const uint* cluster_led_by, const Motion& motion)
        : atoms_(atoms), molecules_(molecules), cluster_led_by_(cluster_led_by), motion_(motion) {}

    /// prepare_moves has left the jolts, and added the outside forces.
    void find_free_moves() const {
        FOR_EACH_ITEM (atom, atoms_.count) {
            const Kind kind = kind_of(atoms_, atom);
            if (kind.role == ROLE_SITE) continue;
            const Vec3 jolt = has_bath(motion_) ? load(atoms_.spare_positions, atom) : Vec3{};
            const Vec3 force = force_on(atoms_, molecules_, atom);
            keep_force(atoms_, motion_, atom, force);
            set_move(atom, take_step(motion_, atoms_.owes_kick, kind.inverse_mass, load(atoms_.velocities, atom), force,
                                     jolt));
        }
    }

    template <Shape shape>
    void constrain(std::span<const Cluster> movers) const {
#pragma omp for schedule(static) nowait
        for (const Cluster& mover : movers) {
            const Body body = gather_cluster(shape, atoms_, mover).body;
            set_moves(shape, mover, constrain_step(shape, motion_, &body, moves_of(shape, mover)));
        }
    }

    void constrain_waters(std::span<const Cluster> movers) const {
        Waters waters;
        FOR_EACH_ITEM (batch, hwy::DivCeil(movers.size(), waters_at_once)) {
            const std::span some = movers.subspan(batch * waters_at_once);
            const uint count = min<std::size_t>(some.size(), waters_at_once);
            for (uint lane = 0; lane < count; ++lane)
                waters.set(lane, gather_cluster(WATER, atoms_, some[lane]).body, moves_of(WATER, some[lane]));
            waters.constrain(motion_);
            for (uint lane = 0; lane < count; ++lane) set_moves(WATER, some[lane], waters.move_at(lane));
        }
    }

    void make_moves() const {
        FOR_EACH_ITEM (atom, atoms_.count) {
            if (kind_of(atoms_, atom).role == ROLE_SITE) continue;
            const Vec3 position = move_atom(atoms_, motion_, atom, load(atoms_.positions, atom), move_of(atom));
            if (has_strayed(atoms_, position, load(molecules_.anchors, atom))) end_lists(atoms_);
        }
    }

private:
    [[nodiscard]] HWY_INLINE Move move_of(uint atom) const {
        return {load(atoms_.spare_positions, atom), load(atoms_.velocities, atom)};
    }

    HWY_INLINE void set_move(uint atom, Move move) const {
        store(atoms_.spare_positions, atom, move.displacement);
        store(atoms_.velocities, atom, move.velocity);
    }

    [[nodiscard]] HWY_INLINE ClusterMove moves_of(Shape shape, const Cluster& mover) const {
        ClusterMove move{};
        FOR_EACH_MEMBER (k, shape) move.of[k] = move_of(mover.atoms[k]);
        return move;
    }

    HWY_INLINE void set_moves(Shape shape, const Cluster& mover, const ClusterMove& move) const {
        FOR_EACH_MEMBER (k, shape) set_move(mover.atoms[k], move.of[k]);
        if (move.is_constrained) return;
        const uint centre = atoms_.tags[mover.atoms[0]].id;
        atomic_min(&atoms_.control->broken_cluster, cluster_led_by_[centre]);
        report_blown(atoms_, centre);
    }

    // Copies, so that the compiler knows that no store changes them.
    Atoms atoms_;
    Molecules molecules_;
    const uint* cluster_led_by_;
    Motion motion_;
};

}  // namespace

void make_passes(const Atoms& atoms, const Molecules& molecules, MOVER_PARAMETERS, const uint* cluster_led_by,
                 const Motion& motion) {
    const auto of_shape = [&](Shape shape) { return std::span(movers + layout.starts[shape], mover_counts[shape]); };
    const Passes passes(atoms, molecules, cluster_led_by, motion);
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

void step_in_passes(ATOM_PARAMETERS, MOLECULE_PARAMETERS, MOVER_PARAMETERS, const uint* cluster_led_by, Motion motion,
                    uint turn) {
    const Atoms atoms = ATOMS_ON_TURN(turn);
    if (!begin_step(atoms, turn)) return;
    HWY_DYNAMIC_DISPATCH(make_passes)(atoms, MOLECULES, layout, movers, mover_counts, cluster_led_by, motion);
}

}  // namespace quadrel::kernels
#endif
