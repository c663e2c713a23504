// Between the atoms and the mesh, on the CPU. A vector covers an atom's points along z.

#include "md/engine/pme/stencils.hpp"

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
    void spread(T* values) const {
        const int first_plane = mesh_.points.x * group_index() / group_count();
        const int end_plane = mesh_.points.x * (group_index() + 1) / group_count();
        std::fill(values + row_at(first_plane, 0), values + row_at(end_plane, 0), T{0});

        for (uint atom = 0; atom < atoms_.count; ++atom) {
            if (is_ghost(atoms_, atom)) continue;
            const Vec3 s = box_fractions(atoms_, atom);
            const Foothold foot = foothold(s.x, mesh_.points.x);
            const int to_own_planes = wrap_point(first_plane - foot.first + mesh_.points.x, mesh_.points.x);
            if (to_own_planes >= order && (foot.first < first_plane || foot.first >= end_plane)) continue;

            const Shares x = shares_for(foot);
            const Shares y = shares_for(foothold(s.y, mesh_.points.y));
            const Shares z = shares_for(foothold(s.z, mesh_.points.z));
            const auto charge = static_cast<T>(kind_of(atoms_, atom).charge);
            for (Window window = window_from(z, 0); window.point < order; window = window_from(z, window.end())) {
                const auto along_z = window.lanes_of(z.values);
                for (int i = 0; i < order; ++i) {
                    const int plane = wrap_point(x.first + i, mesh_.points.x);
                    if (plane < first_plane || plane >= end_plane) continue;
                    const auto in_plane = hn::Set(d, charge * x.value(i)) * along_z;
                    for (int j = 0; j < order; ++j) {
                        T* row = values + row_at(plane, wrap_point(y.first + j, mesh_.points.y)) + window.start;
                        hn::StoreU(hn::MulAdd(hn::Set(d, y.value(j)), in_plane, hn::LoadU(d, row)), d, row);
                    }
                }
            }
        }
    }

    void gather(const T* potential, Vectors forces) const {
        FOR_EACH_ITEM (atom, atoms_.count) {
            if (is_ghost(atoms_, atom)) continue;
            const Vec3 s = box_fractions(atoms_, atom);
            const Shares x = shares_for(foothold(s.x, mesh_.points.x));
            const Shares y = shares_for(foothold(s.y, mesh_.points.y));
            const Shares z = shares_for(foothold(s.z, mesh_.points.z));
            auto slope_x = hn::Zero(d);
            auto slope_y = hn::Zero(d);
            auto slope_z = hn::Zero(d);
            for (Window window = window_from(z, 0); window.point < order; window = window_from(z, window.end())) {
                const auto z_values = window.lanes_of(z.values);
                const auto z_slopes = window.lanes_of(z.slopes);
                for (int i = 0; i < order; ++i) {
                    const int plane = wrap_point(x.first + i, mesh_.points.x);
                    auto value = hn::Zero(d);
                    auto slope = hn::Zero(d);
                    for (int j = 0; j < order; ++j) {
                        const auto row = hn::LoadU(
                            d, potential + row_at(plane, wrap_point(y.first + j, mesh_.points.y)) + window.start);
                        value = hn::MulAdd(hn::Set(d, y.value(j)), row, value);
                        slope = hn::MulAdd(hn::Set(d, y.slope(j)), row, slope);
                    }
                    slope_x = hn::MulAdd(hn::Set(d, x.slope(i)) * z_values, value, slope_x);
                    slope_y = hn::MulAdd(hn::Set(d, x.value(i)) * z_values, slope, slope_y);
                    slope_z = hn::MulAdd(hn::Set(d, x.value(i)) * z_slopes, value, slope_z);
                }
            }
            const Vec3 slope{sum(slope_x), sum(slope_y), sum(slope_z)};
            store(forces, atom, force_from_slope(atoms_, mesh_, kind_of(atoms_, atom).charge, slope));
        }
    }

private:
    using Tag = hn::CappedTag<T, MOST_ORDER>;
    static constexpr Tag d{};
    static constexpr int width = hn::MaxLanes(d);

    /// By point, with room for a vector of zeros on either side.
    using Padded = std::array<T, 3 * MOST_ORDER>;

    /// Of a charge, along one axis.
    struct Shares {
        int first;
        Padded values{};
        Padded slopes{};

        [[nodiscard]] T value(int point) const { return values[MOST_ORDER + point]; }
        [[nodiscard]] T slope(int point) const { return slopes[MOST_ORDER + point]; }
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
        const int wanted = wrap_point(z.first + point, mesh_.points.z);
        const int start = min(wanted, mesh_.points.z - width);
        return {point, start, wanted - start};
    }

    [[nodiscard]] HWY_INLINE Shares shares_for(Foothold foot) const {
        Shares shares{foot.first};
        const auto offset = hn::Set(d, static_cast<T>(foot.offset));
        for (int point = 0; point < order; point += width) {
            auto value = hn::LoadU(d, splines_ + (order - 1) * MOST_ORDER + point);
            auto slope = hn::Zero(d);
            for (int power = order - 2; power >= 0; --power) {
                slope = hn::MulAdd(slope, offset, value);
                value = hn::MulAdd(value, offset, hn::LoadU(d, splines_ + power * MOST_ORDER + point));
            }
            hn::StoreU(value, d, &shares.values[MOST_ORDER + point]);
            hn::StoreU(slope, d, &shares.slopes[MOST_ORDER + point]);
        }
        return shares;
    }

    [[nodiscard]] int row_at(int x, int y) const { return (x * mesh_.points.y + y) * mesh_.points.z; }
    static HWY_INLINE double sum(hn::Vec<Tag> lanes) { return hn::GetLane(hn::SumOfLanes(d, lanes)); }

    // Copies, so that the compiler knows that no store changes them.
    Atoms atoms_;
    Mesh mesh_;
    const T* splines_;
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
