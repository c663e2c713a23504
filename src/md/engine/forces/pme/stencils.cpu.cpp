// PME's charge spreading and force gathering on the CPU, in Highway's SIMD. An atom's stencil is the order^3 grid
// points that its B-splines reach. A SIMD vector covers the stencil's points along z, which are neighbours in memory.

#include "md/engine/forces/pme/stencils.hpp"

#include <algorithm>
#include <array>
#include <span>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "md/engine/forces/pme/stencils.cpu.cpp"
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

    /// Each thread owns a slab of planes along x, and adds to it the atoms that reach it, in their order. So there are
    /// no atomics, and no sum depends on the number of threads.
    void spread(T* values) {
        const int planes = mesh_.brick.x;
        const int first_plane = planes * group_index() / group_count();
        const int end_plane = planes * (group_index() + 1) / group_count();
        std::fill(values + row_at(first_plane, 0), values + row_at(end_plane, 0), T{0});
        const auto reaches_own_planes = [=](int plane) {
            return wrap_point(end_plane - 1 - plane + planes, planes) < end_plane - first_plane + order - 1;
        };

        for (uint first = 0; first < atoms_.count; first += batch_size) {
            for (const Stencil& stencil : prepare_batch<false>(first, reaches_own_planes))
                spread_one(stencil, values, row_at(first_plane, 0), row_at(end_plane, 0));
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

    /// Each part of the work is done for this many atoms before the next part starts, so that the processor can overlap
    /// the atoms. On Zen 5, the stencils of the benchmark dhfr take half as long again with one atom at a time.
    static constexpr uint batch_size = 32;

    /// A number for each of a stencil's points along one axis, from index MOST_ORDER on. A vector's worth of zeros on
    /// either side lets a load overhang the points.
    using Padded = std::array<T, 3 * MOST_ORDER>;

    /// The B-spline weights of one charge along one axis, and their derivatives.
    struct Shares {
        int first;  ///< the first grid point
        alignas(32) Padded values{};
        Padded slopes{};
        std::array<uint, MOST_ORDER> indices{};  ///< along x and y: what each point adds to an index of the mesh

        [[nodiscard]] T value(int point) const { return values[MOST_ORDER + point]; }
        [[nodiscard]] T slope(int point) const { return slopes[MOST_ORDER + point]; }
    };

    struct Stencil {
        uint atom;
        double charge;
        Shares x, y, z;
    };

    /// The part of a row of the mesh along z that one SIMD vector covers. A vector must not cross the row's end, so
    /// near the end the window starts early, and its lanes before `point` get a weight of zero.
    struct Window {
        int point;    ///< the first of the stencil's points that the window covers
        int start;    ///< the index in the row of lane 0
        int skipped;  ///< how many lanes come before `point`

        [[nodiscard]] int end() const { return point - skipped + width; }
        [[nodiscard]] HWY_INLINE hn::Vec<Tag> lanes_of(const Padded& shares) const {
            return hn::IfThenZeroElse(hn::FirstN(d, skipped), hn::LoadU(d, &shares[MOST_ORDER + point - skipped]));
        }
    };

    [[nodiscard]] HWY_INLINE Window window_from(const Shares& z, int point) const {
        const int wanted = wrap_point(z.first + point, mesh_.brick.z);
        const int start = min(wanted, mesh_.brick.z - width);
        return {point, start, wanted - start};
    }

    /// The grid points of a batch's atoms along one axis, laid out so that the compiler can give each atom a SIMD lane.
    struct GridPoints {
        std::array<int, batch_size> firsts;
        std::array<double, batch_size> offsets;

        [[nodiscard]] GridPoint at(uint k) const { return {firsts[k], offsets[k]}; }

        HWY_INLINE void set(uint k, GridPoint grid_point, int corner, int points, int brick) {
            firsts[k] = in_brick(grid_point.first, corner, points, brick);
            offsets[k] = grid_point.offset;
        }
    };

    [[nodiscard]] HWY_INLINE std::array<GridPoints, 3> grid_points_of(uint first, uint count) const {
        std::array<std::array<double, batch_size>, 3> positions{};
        for (uint k = 0; k < count; ++k) {
            const Vec3 position = position_in_box(atoms_, first + k);
            for (std::size_t axis = 0; axis < 3; ++axis) positions[axis][k] = position[axis];
        }
        std::array<GridPoints, 3> along;
        for (uint k = 0; k < batch_size; ++k) {
            const Vec3 s = lattice_coordinates(box_, {positions[0][k], positions[1][k], positions[2][k]});
            along[0].set(k, grid_point(s.x, mesh_.points.x), mesh_.corner.x, mesh_.points.x, mesh_.brick.x);
            along[1].set(k, grid_point(s.y, mesh_.points.y), mesh_.corner.y, mesh_.points.y, mesh_.brick.y);
            along[2].set(k, grid_point(s.z, mesh_.points.z), mesh_.corner.z, mesh_.points.z, mesh_.brick.z);
        }
        return along;
    }

    static bool is_of_ghost(kernels::Tag tag) { return (tag.atom_class & GHOST) != 0; }

    /// Makes the stencils of the batch of atoms that starts at `first`. It leaves out ghosts, and atoms whose first
    /// plane along x fails `wants_plane`. The next call overwrites the result.
    template <bool with_slopes, class Filter>
    HWY_INLINE std::span<Stencil> prepare_batch(uint first, Filter wants_plane) {
        const uint size = min(batch_size, atoms_.count - first);
        if (std::all_of(atoms_.tags + first, atoms_.tags + first + size, is_of_ghost)) return {};
        const auto [x, y, z] = grid_points_of(first, size);
        std::array<uint, batch_size> wanted;
        std::size_t count = 0;
        for (uint k = 0; k < size; ++k) {
            wanted[count] = k;
            count += !is_ghost(atoms_, first + k) && wants_plane(x.firsts[k]) ? 1 : 0;
        }
        for (std::size_t index = 0; index < count; ++index) {
            const uint k = wanted[index];
            Stencil& stencil = batch_[index];
            stencil.atom = first + k;
            stencil.charge = class_of(atoms_, first + k).charge;
            find_shares<with_slopes>(x.at(k), stencil.x);
            find_shares<with_slopes>(y.at(k), stencil.y);
            find_shares<with_slopes>(z.at(k), stencil.z);
            find_indices(mesh_.brick.x, row_at(1, 0), stencil.x);
            find_indices(mesh_.brick.y, row_at(0, 1), stencil.y);
        }
        return {batch_.data(), count};
    }

    template <bool with_slopes>
    HWY_INLINE void find_shares(GridPoint grid_point, Shares& shares) const {
        shares.first = grid_point.first;
        const auto offset = hn::Set(d, static_cast<T>(grid_point.offset));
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

    static HWY_INLINE void find_indices(uint points, uint stride, Shares& shares) {
        const hn::CappedTag<uint, MOST_ORDER> du;
        for (uint point = 0; point < order; point += hn::Lanes(du)) {
            const auto unwrapped = hn::Iota(du, point) + hn::Set(du, shares.first);
            const auto wrapped = hn::Min(unwrapped, unwrapped - hn::Set(du, points));  // unsigned: below 0 is huge
            hn::StoreU(wrapped * hn::Set(du, stride), du, &shares.indices[point]);
        }
    }

    /// Adds one charge to the mesh, but only in this thread's slab: the planes whose offsets in `values` lie from
    /// `first` up to, and not including, `end`.
    HWY_INLINE void spread_one(const Stencil& stencil, T* values, uint first, uint end) const {
        const auto& [atom, charge, x, y, z] = stencil;
        std::array<hn::Vec<Tag>, order> along_y;
        for (int j = 0; j < order; ++j) along_y[j] = hn::Set(d, y.value(j));
        for (Window window = window_from(z, 0); window.point < order; window = window_from(z, window.end())) {
            const auto along_z = hn::Set(d, static_cast<T>(charge)) * window.lanes_of(z.values);
            const std::array rows = rows_of(y, values + window.start);
            UNROLLED
            for (int i = 0; i < order; ++i) {
                const uint plane = x.indices[i];
                if (plane < first || plane >= end) continue;
                const auto in_plane = hn::Set(d, x.value(i)) * along_z;
                UNROLLED
                for (int j = 0; j < order; ++j)
                    hn::StoreU(hn::MulAdd(along_y[j], in_plane, hn::LoadU(d, rows[j] + plane)), d, rows[j] + plane);
            }
        }
    }

    /// Where the stencil's rows would be in the mesh's first plane.
    template <class Value>
    static HWY_INLINE std::array<Value*, order> rows_of(const Shares& y, Value* start) {
        std::array<Value*, order> rows{};
        for (int j = 0; j < order; ++j) rows[j] = start + y.indices[j];
        return rows;
    }

    /// The derivative of the interpolated potential along each axis of the mesh, per grid spacing.
    [[nodiscard]] HWY_INLINE Vec3 slope_at(const Stencil& stencil, const T* potential) const {
        const auto& [atom, charge, x, y, z] = stencil;
        auto slope_x = hn::Zero(d);
        auto slope_y = hn::Zero(d);
        auto slope_z = hn::Zero(d);
        for (Window window = window_from(z, 0); window.point < order; window = window_from(z, window.end())) {
            const std::array rows = rows_of(y, potential + window.start);
            auto by_x = hn::Zero(d);
            auto by_y = hn::Zero(d);
            auto plain = hn::Zero(d);
            UNROLLED
            for (int i = 0; i < order; ++i) {
                const auto first_row = hn::LoadU(d, rows[0] + x.indices[i]);
                auto value = hn::Set(d, y.value(0)) * first_row;
                auto slope = hn::Set(d, y.slope(0)) * first_row;
                UNROLLED
                for (int j = 1; j < order; ++j) {
                    const auto row = hn::LoadU(d, rows[j] + x.indices[i]);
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

    [[nodiscard]] int row_at(int x, int y) const { return (x * mesh_.brick.y + y) * mesh_.brick.z; }
    static HWY_INLINE double sum(hn::Vec<Tag> lanes) { return hn::GetLane(hn::SumOfLanes(d, lanes)); }

    // These are copies and not references, so that the compiler knows that no store to the mesh changes them.
    Atoms atoms_;
    Mesh mesh_;
    const T* splines_;
    Lattice box_ = atoms_.system_params->box;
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

void spread_charges(ATOM_PARAMETERS, Mesh mesh, const float* splines, uint64* /*charge_sums*/, float* values,
                    uint* gate, uint parity) {
    const Atoms atoms = ATOMS_AT_PARITY(parity);
    if (is_first_thread()) *gate = needs_forces(atoms, parity) ? 1 : 0;
    if (needs_forces(atoms, parity)) HWY_DYNAMIC_DISPATCH(spread)(atoms, mesh, splines, values);
}

void gather_forces(ATOM_PARAMETERS, Mesh mesh, const float* splines, const float* potential, double* mesh_forces,
                   uint parity) {
    const Atoms atoms = ATOMS_AT_PARITY(parity);
    if (!needs_forces(atoms, parity)) return;
    HWY_DYNAMIC_DISPATCH(gather)(atoms, mesh, splines, potential, Vectors{mesh_forces, atoms.count});
}

}  // namespace quadrel::kernels
#endif
