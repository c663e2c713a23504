// A transform takes two launches: one along z and y, a plane at a time while that is in the cache, and one along x.
// Neighbouring lines share a vector, so those along z are transposed on their way in and out.
//
// The way back uses the same forward transforms on the conjugate, which has the same real part.

#include "device/cpu/fourier.hpp"

#include <hwy/aligned_allocator.h>

#include <algorithm>
#include <memory>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "device/cpu/fourier.cpp"
#include <hwy/foreach_target.h>

#include "device/cpu/line_transform-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace quadrel::kernels::HWY_NAMESPACE {
namespace {

template <class T>
class GridTransform {
public:
    explicit GridTransform(const device::FourierJob& job)
        : x_(job.points[0]),
          y_(job.points[1]),
          z_(job.points[2]),
          depth_(job.spectrum_depth()),
          grid_(static_cast<T*>(job.grid->handle())),
          spectrum_(static_cast<T*>(job.spectrum->handle())) {}

    void planes_to_waves() const {
        const Scratch scratch = make_scratch();
        FOR_EACH_ITEM (x, x_.length()) {
            for (std::size_t y = 0; y < y_.length(); y += width) rows_to_waves(x, y, scratch);
            for (std::size_t z = 0; z < depth_; z += width) {
                Point* const column = column_at(z, scratch);
                y_.apply(column, scratch.spare.get());
                for (std::size_t y = 0; y < y_.length(); ++y)
                    store_waves(column[y], row_at(x, y) * depth_ + z, depth_ - z);
            }
        }
    }

    void planes_to_values() const {
        const Scratch scratch = make_scratch();
        FOR_EACH_ITEM (x, x_.length()) {
            for (std::size_t z = 0; z < depth_; z += width) {
                Point* const column = column_at(z, scratch);
                for (std::size_t y = 0; y < y_.length(); ++y)
                    column[y] = load_waves(row_at(x, y) * depth_ + z, depth_ - z);
                y_.apply(column, scratch.spare.get());
            }
            for (std::size_t y = 0; y < y_.length(); y += width) rows_to_values(x, y, scratch);
        }
    }

    template <bool conjugates>
    void along_x() const {
        const auto line = hwy::AllocateAligned<Point>(2 * x_.length());
        const std::size_t plane = y_.length() * depth_;
        FOR_EACH_ITEM (part, hwy::DivCeil(plane, width)) {
            const std::size_t first = part * width;
            for (std::size_t x = 0; x < x_.length(); ++x) {
                const Point waves = load_waves(x * plane + first, plane - first);
                line[x] = conjugates ? waves.conjugate() : waves;
            }
            x_.apply(line.get(), &line[x_.length()]);
            for (std::size_t x = 0; x < x_.length(); ++x) store_waves(line[x], x * plane + first, plane - first);
        }
    }

private:
    using V = Lanes<T>;
    using Point = ComplexLanes<T>;
    using Square = std::array<V, V::width>;
    static constexpr std::size_t width = V::width;

    /// A thread's own. Lengths are rounded up to whole squares.
    struct Scratch {
        using Points = decltype(hwy::AllocateAligned<Point>(0));
        Points row;      ///< by z, with a lane for each y
        Points columns;  ///< by y, with a lane for each z
        Points spare;
    };

    /// Zeros, so that the lanes beyond the grid hold nothing that is slow to compute with.
    static typename Scratch::Points make_points(std::size_t count) {
        auto points = hwy::AllocateAligned<Point>(count);
        for (std::size_t index = 0; index < count; ++index) points[index] = {0, 0};
        return points;
    }

    static std::size_t padded(std::size_t length) { return hwy::RoundUpTo(length, width); }

    [[nodiscard]] Scratch make_scratch() const {
        return {make_points(padded(z_.length())), make_points(padded(depth_) / width * padded(y_.length())),
                make_points(std::max(y_.length(), z_.length()))};
    }

    [[nodiscard]] Point* column_at(std::size_t z, const Scratch& scratch) const {
        return &scratch.columns[z / width * padded(y_.length())];
    }

    [[nodiscard]] std::size_t row_at(std::size_t x, std::size_t y) const { return x * y_.length() + y; }

    /// For a vector's worth of rows from `y` on.
    void rows_to_waves(std::size_t x, std::size_t y, const Scratch& scratch) const {
        const std::size_t length = z_.length();
        for (std::size_t z = 0; z < length; z += width) {
            Square square;
            UNROLLED
            for (std::size_t k = 0; k < width; ++k)
                square[k] =
                    y + k < y_.length() ? V::load_some(grid_ + row_at(x, y + k) * length + z, length - z) : V(0);
            square = transposed<T>(square);
            UNROLLED
            for (std::size_t k = 0; k < width; ++k) scratch.row[z + k] = {square[k], 0};
        }
        z_.apply(scratch.row.get(), scratch.spare.get());
        for (std::size_t z = 0; z < depth_; z += width) transpose(&scratch.row[z], column_at(z, scratch) + y);
    }

    void rows_to_values(std::size_t x, std::size_t y, const Scratch& scratch) const {
        const std::size_t length = z_.length();
        for (std::size_t z = 0; z < depth_; z += width) transpose(column_at(z, scratch) + y, &scratch.row[z]);
        for (std::size_t z = depth_; z < length; ++z) scratch.row[z] = scratch.row[length - z].conjugate();
        z_.apply(scratch.row.get(), scratch.spare.get());
        for (std::size_t z = 0; z < length; z += width) {
            const Square square = transposed_part(&scratch.row[z], &Point::real);
            UNROLLED
            for (std::size_t k = 0; k < width; ++k) {
                if (y + k < y_.length()) square[k].store_some(grid_ + row_at(x, y + k) * length + z, length - z);
            }
        }
    }

    static HWY_INLINE Square transposed_part(const Point* points, V Point::*part) {
        Square square;
        UNROLLED
        for (std::size_t k = 0; k < width; ++k) square[k] = points[k].*part;
        return transposed<T>(square);
    }

    static void transpose(const Point* from, Point* to) {
        for (V Point::*part : {&Point::real, &Point::imaginary}) {
            const Square square = transposed_part(from, part);
            UNROLLED
            for (std::size_t k = 0; k < width; ++k) to[k].*part = square[k];
        }
    }

    /// Of the spectrum, from wave `first` on: a vector's worth, or the `most` that are left.
    [[nodiscard]] HWY_INLINE Point load_waves(std::size_t first, std::size_t most) const {
        const T* const numbers = spectrum_ + 2 * first;
        const auto [real, imaginary] = unzipped(
            V::load_some(numbers, 2 * most), 2 * most > width ? V::load_some(numbers + width, 2 * most - width) : V(0));
        return {real, imaginary};
    }

    HWY_INLINE void store_waves(Point waves, std::size_t first, std::size_t most) const {
        T* const numbers = spectrum_ + 2 * first;
        if (most >= width)
            return hn::StoreInterleaved2(waves.real.values, waves.imaginary.values, typename V::Tag{}, numbers);
        alignas(V) std::array<T, 2 * width> pairs;
        hn::StoreInterleaved2(waves.real.values, waves.imaginary.values, typename V::Tag{}, pairs.data());
        V::load(pairs.data()).store_some(numbers, 2 * most);
        if (2 * most > width) V::load(&pairs[width]).store_some(numbers + width, 2 * most - width);
    }

    LineTransform<T> x_;
    LineTransform<T> y_;
    LineTransform<T> z_;
    std::size_t depth_;
    T* grid_;
    T* spectrum_;
};

template <class T>
device::Fourier plan_as(const device::FourierJob& job) {
    using Transform = GridTransform<T>;
    const auto transform = std::make_shared<const Transform>(job);
    const auto launch_of = [&](void (Transform::*pass)() const) {
        device::Launch launch;
        launch.shape.groups = job.points[0];
        launch.buffers = {job.grid, job.spectrum};
        launch.on_host = [transform, pass, gate = job.gate.memory()] {
            if (!gate || *static_cast<const std::uint32_t*>(gate->handle()) != 0) ((*transform).*pass)();
        };
        return launch;
    };
    return {device::one_after_another(
                {launch_of(&Transform::planes_to_waves), launch_of(&Transform::template along_x<false>)}),
            device::one_after_another(
                {launch_of(&Transform::template along_x<true>), launch_of(&Transform::planes_to_values)})};
}

}  // namespace

device::Fourier plan_transforms(const device::FourierJob& job) {
    return job.is_double ? plan_as<double>(job) : plan_as<float>(job);
}

}  // namespace quadrel::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace quadrel::kernels {
HWY_EXPORT(plan_transforms);
}

namespace quadrel::device::cpu {

Fourier plan_fourier(const FourierJob& job) {
    using namespace kernels;
    return HWY_DYNAMIC_DISPATCH(plan_transforms)(job);
}

}  // namespace quadrel::device::cpu
#endif
