// Between the atoms and the mesh, on the CPU. A vector covers an atom's points along z.

#include "md/engine/pme/stencils.hpp"

#include <array>
#include <span>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "md/engine/pme/stencils.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace quadrel::kernels::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <class T, int order>
class Stencils {
public:
    Stencils(const Atoms& atoms, const Mesh& mesh, const float* splines)
        : atoms_(atoms), mesh_(mesh), splines_(reinterpret_cast<const T*>(splines)) {}

    /// Each thread fills some planes of x, from the atoms in order. So no sum depends on the number of threads.
    void spread(T* values) {
        const int first_plane = mesh_.points.x * group_index() / group_count();
        const int end_plane = mesh_.points.x * (group_index() + 1) / group_count();
        std::fill(values + row_at(first_plane, 0), values + row_at(end_plane, 0), T{0});
        const auto reaches_own_planes = [&](int plane) {
            const int to_own_planes = wrap_point(first_plane - plane + mesh_.points.x, mesh_.points.x);
            return to_own_planes < order || (plane >= first_plane && plane < end_plane);
        };

        for (uint first = 0; first < atoms_.count; first += batch_size) {
            for (const Stencil& stencil : prepare_batch<false>(first, reaches_own_planes))
                spread_one(stencil, values, first_plane, end_plane);
        }
    }

    void gather(const T* potential, Vectors forces) {
        FOR_EACH_ITEM (batch, hwy::DivCeil(atoms_.count, batch_size)) {
            const std::span stencils = prepare_batch<true>(batch * batch_size, [](int) { return true; });
            std::array<Vec3, batch_size> slopes;
            for (std::size_t k = 0; k < stencils.size(); ++k) slopes[k] = slope_at(stencils[k], potential);
            for (std::size_t k = 0; k < stencils.size(); ++k)
                store(forces, stencils[k].atom, force_from_slope(atoms_, mesh_, stencils[k].charge, slopes[k]));
        }
    }

private:
    using Tag = hn::CappedTag<T, MOST_ORDER>;
    static constexpr Tag d{};
    static constexpr int width = hn::MaxLanes(d);

    /// Each part of the work is done for so many atoms in turn, so that the processor can overlap them. On
    /// Zen 5, dhfr's stencils take 2.0 ms of one core so, and 3.1 with one atom at a time.
    static constexpr uint batch_size = 16;

    /// By point, with room for a vector of zeros on either side.
    using Padded = std::array<T, 3 * MOST_ORDER>;

    /// Of a charge, along one axis.
    struct Shares {
        Foothold foot;
        alignas(32) Padded values{};
        Padded slopes{};

        [[nodiscard]] T value(int point) const { return values[MOST_ORDER + point]; }
        [[nodiscard]] T slope(int point) const { return slopes[MOST_ORDER + point]; }
    };

    struct Stencil {
        uint atom;
        double charge;
        Shares x, y, z;
    };

    /// A vector's worth of a row. Near the row's end it starts early, and skips the lanes before `point`.
    struct Window {
        int point;
        int start;
        int skipped;

        [[nodiscard]] int end() const { return point - skipped + width; }
        [[nodiscard]] HWY_INLINE hn::Vec<Tag> lanes_of(const Padded& shares) const {
            return hn::IfThenZeroElse(hn::FirstN(d, skipped), hn::LoadU(d, &shares[MOST_ORDER + point - skipped]));
        }
    };

    [[nodiscard]] HWY_INLINE Window window_from(const Shares& z, int point) const {
        const int wanted = wrap_point(z.foot.first + point, mesh_.points.z);
        const int start = min(wanted, mesh_.points.z - width);
        return {point, start, wanted - start};
    }

    /// Of the atoms from `first` on, those that are no ghosts and whose first plane is wanted.
    template <bool with_slopes, class Filter>
    HWY_INLINE std::span<Stencil> prepare_batch(uint first, Filter wants_plane) {
        std::size_t count = 0;
        for (uint atom = first; atom < min(first + batch_size, atoms_.count); ++atom) {
            const Vec3 s = box_fractions(atoms_, atom);
            Stencil& stencil = batch_[count];
            stencil.x.foot = foothold(s.x, mesh_.points.x);
            if (is_ghost(atoms_, atom) || !wants_plane(stencil.x.foot.first)) continue;
            stencil.y.foot = foothold(s.y, mesh_.points.y);
            stencil.z.foot = foothold(s.z, mesh_.points.z);
            stencil.atom = atom;
            stencil.charge = kind_of(atoms_, atom).charge;
            ++count;
        }
        const std::span stencils(batch_.data(), count);
        for (Stencil& stencil : stencils) {
            find_shares<with_slopes>(stencil.x);
            find_shares<with_slopes>(stencil.y);
            find_shares<with_slopes>(stencil.z);
        }
        return stencils;
    }

    template <bool with_slopes>
    HWY_INLINE void find_shares(Shares& shares) const {
        const auto offset = hn::Set(d, static_cast<T>(shares.foot.offset));
        for (int point = 0; point < order; point += width) {
            auto value = hn::LoadU(d, splines_ + (order - 1) * MOST_ORDER + point);
            auto slope = hn::Zero(d);
            for (int power = order - 2; power >= 0; --power) {
                slope = hn::MulAdd(slope, offset, value);
                value = hn::MulAdd(value, offset, hn::LoadU(d, splines_ + power * MOST_ORDER + point));
            }
            hn::StoreU(value, d, &shares.values[MOST_ORDER + point]);
            if (with_slopes) hn::StoreU(slope, d, &shares.slopes[MOST_ORDER + point]);
        }
    }

    /// Where the stencil's rows start within a plane.
    [[nodiscard]] HWY_INLINE std::array<std::ptrdiff_t, order> rows_of(const Shares& y) const {
        std::array<std::ptrdiff_t, order> rows{};
        for (int j = 0; j < order; ++j) rows[j] = row_at(0, wrap_point(y.foot.first + j, mesh_.points.y));
        return rows;
    }

    HWY_INLINE void spread_one(const Stencil& stencil, T* values, int first_plane, int end_plane) const {
        const auto& [atom, charge, x, y, z] = stencil;
        const std::array rows = rows_of(y);
        std::array<hn::Vec<Tag>, order> along_y;
        for (int j = 0; j < order; ++j) along_y[j] = hn::Set(d, y.value(j));
        const int x_first = x.foot.first;  // copies, since a vector's store might change anything
        const Index3 points = mesh_.points;
        for (Window window = window_from(z, 0); window.point < order; window = window_from(z, window.end())) {
            const auto along_z = hn::Set(d, static_cast<T>(charge)) * window.lanes_of(z.values);
            UNROLLED
            for (int i = 0; i < order; ++i) {
                const int plane = wrap_point(x_first + i, points.x);
                if (plane < first_plane || plane >= end_plane) continue;
                T* const corner = values + plane * points.y * points.z + window.start;
                const auto in_plane = hn::Set(d, x.value(i)) * along_z;
                UNROLLED
                for (int j = 0; j < order; ++j)
                    hn::StoreU(hn::MulAdd(along_y[j], in_plane, hn::LoadU(d, corner + rows[j])), d, corner + rows[j]);
            }
        }
    }

    /// Of the potential, per point along each axis.
    [[nodiscard]] HWY_INLINE Vec3 slope_at(const Stencil& stencil, const T* potential) const {
        const auto& [atom, charge, x, y, z] = stencil;
        const std::array rows = rows_of(y);
        auto slope_x = hn::Zero(d);
        auto slope_y = hn::Zero(d);
        auto slope_z = hn::Zero(d);
        for (Window window = window_from(z, 0); window.point < order; window = window_from(z, window.end())) {
            auto by_x = hn::Zero(d);
            auto by_y = hn::Zero(d);
            auto plain = hn::Zero(d);
            UNROLLED
            for (int i = 0; i < order; ++i) {
                const T* corner = potential + row_at(wrap_point(x.foot.first + i, mesh_.points.x), 0) + window.start;
                auto value = hn::Zero(d);
                auto slope = hn::Zero(d);
                UNROLLED
                for (int j = 0; j < order; ++j) {
                    const auto row = hn::LoadU(d, corner + rows[j]);
                    value = hn::MulAdd(hn::Set(d, y.value(j)), row, value);
                    slope = hn::MulAdd(hn::Set(d, y.slope(j)), row, slope);
                }
                by_x = hn::MulAdd(hn::Set(d, x.slope(i)), value, by_x);
                by_y = hn::MulAdd(hn::Set(d, x.value(i)), slope, by_y);
                plain = hn::MulAdd(hn::Set(d, x.value(i)), value, plain);
            }
            slope_x = hn::MulAdd(window.lanes_of(z.values), by_x, slope_x);
            slope_y = hn::MulAdd(window.lanes_of(z.values), by_y, slope_y);
            slope_z = hn::MulAdd(window.lanes_of(z.slopes), plain, slope_z);
        }
        return {sum(slope_x), sum(slope_y), sum(slope_z)};
    }

    [[nodiscard]] int row_at(int x, int y) const { return (x * mesh_.points.y + y) * mesh_.points.z; }
    static HWY_INLINE double sum(hn::Vec<Tag> lanes) { return hn::GetLane(hn::SumOfLanes(d, lanes)); }

    // Copies, so that the compiler knows that no store changes them.
    Atoms atoms_;
    Mesh mesh_;
    const T* splines_;
    std::array<Stencil, batch_size> batch_{};
};

template <class T, int order>
void spread_as(const Atoms& atoms, const Mesh& mesh, const float* splines, float* values) {
    Stencils<T, order>(atoms, mesh, splines).spread(reinterpret_cast<T*>(values));
}

template <class T, int order>
void gather_as(const Atoms& atoms, const Mesh& mesh, const float* splines, const float* potential, Vectors forces) {
    Stencils<T, order>(atoms, mesh, splines).gather(reinterpret_cast<const T*>(potential), forces);
}

}  // namespace

void spread(const Atoms& atoms, const Mesh& mesh, const float* splines, float* values) {
    const bool is_low = mesh.order == USUAL_ORDER;
    (mesh.is_double != 0
         ? (is_low ? spread_as<double, USUAL_ORDER> : spread_as<double, MOST_ORDER>)
         : (is_low ? spread_as<float, USUAL_ORDER> : spread_as<float, MOST_ORDER>))(atoms, mesh, splines, values);
}

void gather(const Atoms& atoms, const Mesh& mesh, const float* splines, const float* potential, Vectors forces) {
    const bool is_low = mesh.order == USUAL_ORDER;
    (mesh.is_double != 0 ? (is_low ? gather_as<double, USUAL_ORDER> : gather_as<double, MOST_ORDER>)
                         : (is_low ? gather_as<float, USUAL_ORDER> : gather_as<float, MOST_ORDER>))(
        atoms, mesh, splines, potential, forces);
}

}  // namespace quadrel::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace quadrel::kernels {

HWY_EXPORT(spread);
HWY_EXPORT(gather);

void spread_charges(ATOM_PARAMETERS, Mesh mesh, const float* splines, uint64* /*tallies*/, float* values, uint* gate,
                    uint turn) {
    const Atoms atoms = ATOMS_ON_TURN(turn);
    if (is_first_thread()) *gate = needs_forces(atoms, turn) ? 1 : 0;
    if (needs_forces(atoms, turn)) HWY_DYNAMIC_DISPATCH(spread)(atoms, mesh, splines, values);
}

void gather_forces(ATOM_PARAMETERS, Mesh mesh, const float* splines, const float* potential, double* forces,
                   uint turn) {
    const Atoms atoms = ATOMS_ON_TURN(turn);
    if (!needs_forces(atoms, turn)) return;
    HWY_DYNAMIC_DISPATCH(gather)(atoms, mesh, splines, potential, Vectors{forces, atoms.count});
}

}  // namespace quadrel::kernels
#endif
