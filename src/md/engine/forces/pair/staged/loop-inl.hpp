// The staged loop (loop.kernel.h) on the CPU. Each thread stages all atoms. It takes its own in the order of their
// classes, and spreads the rows of a class over all partners once, so the inner loop needs no gather.
//
// Highway includes this once for each instruction set, hence the guard that toggles.

#if defined(QUADREL_STAGED_LOOP_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef QUADREL_STAGED_LOOP_INL
#undef QUADREL_STAGED_LOOP_INL
#else
#define QUADREL_STAGED_LOOP_INL
#endif

#include <array>
#include <span>
#include <utility>
#include <vector>

#include "device/cpu/lanes-inl.hpp"
#include "md/engine/forces/pair/staged/loop.kernel.h"
#include "md/engine/neighbour/cpu_list/staged_halo.hpp"

HWY_BEFORE_NAMESPACE();
namespace quadrel::kernels::HWY_NAMESPACE {

/// `Formula` has the types of pair_share.kernel.h, for a SIMD vector of `T`.
template <class T, class Formula>
class StagedLanes {
public:
    using V = Lanes<T>;
    using Row = std::array<V, NUMBERS_IN_ROW>;

    StagedLanes(const Atoms& atoms, const Staging& staging, const double* payloads)
        : staging_(staging),
          count_(atoms.count),
          padded_((count_ + V::width - 1) / V::width * V::width),
          masks_(padded_ / V::width, all_lanes) {
        thread_local Column<T> memory;
        columns_ = memory.reserve((first_row_column + NUMBERS_IN_ROW) * padded_);
        for (std::size_t slot = 0; slot < padded_; ++slot) {
            const std::size_t atom = std::min<std::size_t>(slot, count_ - 1);
            for (std::size_t axis = 0; axis < 3; ++axis) {
                const double coordinate = atoms.positions.numbers[axis * count_ + atom];
                column(axis)[slot] = static_cast<T>(coordinate);
                column(3 + axis)[slot] = static_cast<T>(coordinate - column(axis)[slot]);
            }
            for (std::size_t k = 0; k < STAGED_PAYLOAD; ++k)
                column(first_payload_column + k)[slot] = static_cast<T>(payloads[atom * STAGED_PAYLOAD + k]);
        }
        masks_.back() >>= padded_ - count_;
    }

    /// The ids of the atoms whose sums make up a part.
    [[nodiscard]] std::span<const uint> atoms_in(uint part) const {
        return {staging_.by_class + start_of_part(part, staging_.shape.part_count, count_),
                staging_.by_class + start_of_part(part + 1, staging_.shape.part_count, count_)};
    }

    /// `evaluate` takes the two Payloads, the Row and the Separation, and returns a PairShare. Of that, so many `sums`
    /// are kept.
    template <int sums>
    HWY_INLINE StagedTotals sum_for(uint atom, const StagedPartners& partners, const auto& evaluate) {
        spread_rows(staging_.classes[atom]);
        mark(partners, false);
        typename Formula::Payload own{};
        for (int k = 0; k < STAGED_PAYLOAD; ++k) own.of[k] = V::all(column(first_payload_column + k)[atom]);

        // Long sums in fp32 would lose digits, so they go into doubles after each stretch.
        constexpr std::size_t stretch = 2048;
        StagedTotals totals{};
        for (std::size_t first = 0; first < padded_; first += stretch) {
            std::array<V, 3 + sums> lanes{};
            for (std::size_t slot = first; slot < std::min(first + stretch, padded_); slot += V::width) {
                typename Formula::Payload other{};
                for (int k = 0; k < STAGED_PAYLOAD; ++k) other.of[k] = V::load(column(first_payload_column + k) + slot);
                Row row;
                for (int k = 0; k < NUMBERS_IN_ROW; ++k) row[k] = V::load(column(first_row_column + k) + slot);
                const auto share = evaluate(own, other, row, separation_of(atom, slot));
                const uint mask = masks_[slot / V::width];
                UNROLLED
                for (int k = 0; k < 3 + sums; ++k)
                    lanes[k] += select<T>(mask, k < 3 ? share.to_own[k] : share.sums[k - 3], 0);
            }
            totals.outputs += Vec3{lanes[0].sum(), lanes[1].sum(), lanes[2].sum()};
            for (int k = 0; k < sums; ++k) totals.sums[k] += lanes[3 + k].sum();
        }
        mark(partners, true);
        return totals;
    }

private:
    static constexpr std::size_t first_payload_column = 6;
    static constexpr std::size_t first_row_column = first_payload_column + STAGED_PAYLOAD;
    static constexpr uint all_lanes = (1U << V::width) - 1;

    [[nodiscard]] HWY_INLINE T* column(std::size_t index) const { return columns_ + index * padded_; }

    [[nodiscard]] HWY_INLINE typename Formula::Separation separation_of(uint atom, std::size_t slot) const {
        std::array<V, 3> way;
        for (std::size_t axis = 0; axis < 3; ++axis) {
            way[axis] = V::all(column(axis)[atom]) - V::load(column(axis) + slot);
            if (std::is_same_v<T, float>)
                way[axis] += V::all(column(3 + axis)[atom]) - V::load(column(3 + axis) + slot);
        }
        return {way[0], way[1], way[2], way[0] * way[0] + way[1] * way[1] + way[2] * way[2]};
    }

    void spread_rows(uint own_class) {
        if (std::exchange(spread_class_, own_class) == own_class) return;
        const T* rows = reinterpret_cast<const T*>(staging_.rows) +
                        std::size_t{NUMBERS_IN_ROW} * own_class * staging_.shape.class_count;
        for (std::size_t slot = 0; slot < padded_; ++slot) {
            const T* row =
                rows + std::size_t{NUMBERS_IN_ROW} * staging_.classes[std::min<std::size_t>(slot, count_ - 1)];
            for (int k = 0; k < NUMBERS_IN_ROW; ++k) column(first_row_column + k)[slot] = row[k];
        }
    }

    /// Clears or sets the bits of the atoms that are not among `partners`.
    void mark(const StagedPartners& partners, bool is_set) {
        const auto mark_one = [&](uint id) {
            const uint bit = 1U << id % V::width;
            masks_[id / V::width] = is_set ? masks_[id / V::width] | bit : masks_[id / V::width] & ~bit;
        };
        for (uint k = 0; k < partners.excluded.pattern.count; ++k) mark_one(partner_in(partners.excluded, k));
        if (partners.left_out != NO_ATOM) mark_one(partners.left_out);
    }

    Staging staging_;
    uint count_;
    std::size_t padded_;       ///< to whole vectors
    std::vector<uint> masks_;  ///< for each vector, a bit for each lane that counts
    T* columns_;               ///< x, y and z; their remainders; the payload; and the rows of `spread_class_`
    uint spread_class_ = NO_ATOM;
};

}  // namespace quadrel::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
