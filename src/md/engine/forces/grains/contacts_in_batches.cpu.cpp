// The step of soft grains on the CPU.
//
// Taken one at a time, a contact is a long chain of roots and divisions, behind branches that no CPU can foresee:
// whether two grains touch, and whether they slide. This version takes a run of grains through short loops instead. It
// notes the pairs that touch, gathers their data, finds all their forces in SIMD, and adds those up.

#include "md/engine/forces/grains/contacts_in_batches.hpp"

#include <array>
#include <span>
#include <utility>

#include "md/engine/core/vec3_batch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "md/engine/forces/grains/contacts_in_batches.cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace quadrel::kernels::HWY_NAMESPACE {
namespace {

constexpr uint grains_in_run = 64;
constexpr uint neighbours_at_once = 16;

/// Whole SIMD vectors, and no power of two, or the arrays of a batch would share sets of the cache.
constexpr uint contacts_at_once = 72;

/// Steps one run of grains after another. A batch of contacts never spans two runs, so no bit depends on the threads.
class GrainRun {
public:
    GrainRun(const Atoms& atoms, const GrainArrays& grains) : atoms_(atoms), grains_(grains) {}

    void step(uint first, double* term_forces) {
        first_ = first;
        loads_ = {};
        const uint end = min(first + grains_in_run, atoms_.count);
        for (uint atom = first; atom < end; ++atom) {
            fetch_ahead(atom);
            for (uint index = 0; index < grains_.neighbour_counts[atom]; index += neighbours_at_once)
                note_near(atom, index);
        }
        add_contacts();
        for (uint atom = first; atom < end; ++atom) {
            GrainLoad total{loads_[atom - first].force, loads_[atom - first].twist, {}};
            HistoryRow row = row_so_far(atom);
            add_walls(atoms_, grains_, atom, &row, &total);
            apply_load(atoms_, grains_, atom, total, term_forces);
        }
    }

private:
    /// Rows of histories lie too far apart for the CPU to fetch them ahead by itself, and the lists are too many
    /// streams. A line of the cache holds the same entry of 16 grains' lists, so those grains take turns with the
    /// first 12.
    HWY_INLINE void fetch_ahead(uint atom) const {
        const ContactHistory* row = row_of(grains_, atom, true).entries;
        __builtin_prefetch(row, 1);
        __builtin_prefetch(row + 1, 1);
        __builtin_prefetch(grains_.neighbours + std::size_t{atom % 12} * atoms_.count +
                           min(atom + 48, atoms_.count - 1));
    }

    [[nodiscard]] HWY_INLINE HistoryRow row_so_far(uint atom) const {
        HistoryRow row = row_of(grains_, atom, true);
        row.renewed = loads_[atom - first_].renewed;
        row.has_overflowed = loads_[atom - first_].has_overflowed;
        return row;
    }

    /// Notes those of a grain's neighbours, from the one at `first` on, that the largest grain would touch in their
    /// place.
    HWY_INLINE void note_near(uint atom, uint first) {
        const Vec3 position = load(atoms_.positions, atom);
        const double longest = grains_.bodies[atom].radius + grains_.params.largest_radius;
        const uint* entries = grains_.neighbours + std::size_t{first} * atoms_.count + atom;
        if (near_count_ + neighbours_at_once > contacts_at_once) add_contacts();
        uint count = near_count_;
        const std::size_t end = min(grains_.neighbour_counts[atom] - first, neighbours_at_once);
        for (std::size_t k = 0; k < end; ++k) {
            const uint entry = entries[k * atoms_.count];
            const Vec3 way = way_from(atoms_, grains_, entry, position);
            near_[count] = {atom, entry};
            count += dot(way, way) < longest * longest ? 1 : 0;
        }
        near_count_ = count;
    }

    HWY_NOINLINE void add_contacts() {
        uint count = 0;
        for (const auto [atom, entry] : std::span(near_).first(std::exchange(near_count_, 0))) {
            const uint other = atom_in(entry);
            const Vec3 way = way_from(atoms_, grains_, entry, load(atoms_.positions, atom));
            if (!touches(grains_, grains_.bodies[atom].radius, other, way)) continue;
            const uint k = count++;
            const GrainPair pair = pair_of_grains(atoms_, grains_, atom, other, way);
            owners_[k] = atom - first_;
            ways_.set(k, way);
            radii_and_masses_.set(k, {pair.radius, pair.other_radius, pair.inverse_masses});
            velocities_.set(k, pair.velocity);
            rim_motions_.set(k, pair.rim_motion);
            HistoryRow row = row_so_far(atom);
            histories_[k] = renew_history(&row, atoms_.tags[other].id + 1.0);
            loads_[atom - first_].renewed = row.renewed;
            loads_[atom - first_].has_overflowed = row.has_overflowed;
            shears_.set(k, histories_[k]->shear);
        }
        (this->*(grains_.params.law.is_hertzian != 0 ? &GrainRun::find_forces<1> : &GrainRun::find_forces<0>))(count);
        for (uint k = 0; k < count; ++k) {
            histories_[k]->shear = shears_.at(k);
            Load& sum = loads_[owners_[k]];
            sum.force += forces_.at(k);
            sum.twist += twists_.at(k);
        }
    }

    /// The lanes past `count` give results that nothing reads.
    template <int is_hertzian>
    HWY_NOINLINE void find_forces(uint count) {
        ContactParams law = grains_.params.law;
        law.is_hertzian = is_hertzian;
        const double elapsed = time_since_renewal(atoms_);
        const std::size_t lanes = hwy::RoundUpTo(count, 8);
#pragma omp simd
        for (std::size_t k = 0; k < lanes; ++k) find_force(k, law, elapsed);
    }

    HWY_INLINE void find_force(std::size_t k, const ContactParams& law, double elapsed) {
        const Vec3 sizes = radii_and_masses_.at(k);
        const Touch touch =
            touch_of_grains({ways_.at(k), sizes.x, sizes.y, sizes.z, velocities_.at(k), rim_motions_.at(k)});
        const ContactResult contact = contact_force(law, touch, shears_.at(k), elapsed);
        forces_.set(k, contact.force);
        twists_.set(k, contact.twist);
        shears_.set(k, contact.shear);
    }

    /// What one grain's contacts have come to so far.
    struct Load {
        Vec3 force;
        Vec3 twist;
        uint renewed;  ///< these two are those of its HistoryRow
        bool has_overflowed;
    };

    Atoms atoms_;
    GrainArrays grains_;
    uint first_ = 0;
    std::array<Load, grains_in_run> loads_{};

    std::array<std::array<uint, 2>, contacts_at_once> near_{};  ///< a grain, and the halo entry of a neighbour
    uint near_count_ = 0;

    // By contact.
    std::array<uint, contacts_at_once> owners_{};  ///< within the run
    std::array<ContactHistory*, contacts_at_once> histories_{};
    alignas(64) Vec3Batch<contacts_at_once> ways_, radii_and_masses_, velocities_,
        rim_motions_, shears_, forces_, twists_;
};

}  // namespace

void step_runs(const Atoms& atoms, const GrainArrays& grains, double* term_forces) {
    GrainRun run(atoms, grains);
#pragma omp for schedule(static) nowait
    for (uint first = 0; first < atoms.count; first += grains_in_run) run.step(first, term_forces);
}

}  // namespace quadrel::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace quadrel::kernels {

HWY_EXPORT(step_runs);

void step_grains_in_batches(ATOM_PARAMETERS, GRAIN_PARAMETERS, double* term_forces, uint parity) {
    const Atoms atoms = ATOMS_AT_PARITY(parity);
    if (may_step(atoms)) HWY_DYNAMIC_DISPATCH(step_runs)(atoms, GRAIN_ARRAYS, term_forces);
}

}  // namespace quadrel::kernels
#endif
