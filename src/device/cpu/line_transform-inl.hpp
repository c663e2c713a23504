// The Fourier transforms of as many lines at once as a vector has lanes, by Stockham's method: each stage goes from one
// buffer to another, and leaves nothing to reorder. Highway includes this once for each instruction set.

#if defined(QUADREL_LINE_TRANSFORM_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef QUADREL_LINE_TRANSFORM_INL
#undef QUADREL_LINE_TRANSFORM_INL
#else
#define QUADREL_LINE_TRANSFORM_INL
#endif

#include <array>
#include <complex>
#include <numbers>
#include <vector>

#include "device/cpu/lanes-inl.hpp"
#include "device/dialect.h"
#include "quadrel/error.hpp"

HWY_BEFORE_NAMESPACE();
namespace quadrel::kernels::HWY_NAMESPACE {

template <class T>
struct ComplexLanes {
    using V = Lanes<T>;

    V real;
    V imaginary;

    HWY_INLINE ComplexLanes operator+(ComplexLanes b) const { return {real + b.real, imaginary + b.imaginary}; }
    HWY_INLINE ComplexLanes operator-(ComplexLanes b) const { return {real - b.real, imaginary - b.imaginary}; }
    HWY_INLINE ComplexLanes operator*(T factor) const { return {V::all(factor) * real, V::all(factor) * imaginary}; }
    HWY_INLINE ComplexLanes operator*(std::complex<T> factor) const {
        return (*this * factor.real()).plus_i_times(*this * factor.imag());
    }

    [[nodiscard]] HWY_INLINE ComplexLanes plus_i_times(ComplexLanes b) const {
        return {real - b.imaginary, imaginary + b.real};
    }
    [[nodiscard]] HWY_INLINE ComplexLanes minus_i_times(ComplexLanes b) const {
        return {real + b.imaginary, imaginary - b.real};
    }
    [[nodiscard]] HWY_INLINE ComplexLanes conjugate() const { return {real, 0 - imaginary}; }
};

template <class T>
class LineTransform {
public:
    using Point = ComplexLanes<T>;

    explicit LineTransform(std::size_t length) : roots_(length) {
        for (std::size_t k = 0; k < length; ++k)
            roots_[k] = std::polar(1.0, -2 * std::numbers::pi * static_cast<double>(k) / static_cast<double>(length));
        for (const std::size_t radix : {4, 2, 3, 5, 7}) {
            for (; length > 1 && length % radix == 0; length /= radix) radices_.push_back(radix);
        }
        if (length != 1) throw RunError("a Fourier transform needs lengths with no prime factor above 7");
    }

    [[nodiscard]] std::size_t length() const { return roots_.size(); }

    /// Point k of `line` becomes the sum over n of point n times exp(-2 pi i k n / length).
    void apply(Point* line, Point* spare) const {
        Point* from = line;
        std::size_t done = 1;
        for (const std::size_t radix : radices_) {
            const bool is_last = done * radix == length();  // that one may work in place
            Point* const to = from == line && !is_last ? spare : line;
            if (radix == 2) run_stage<2>(from, to, done);
            if (radix == 3) run_stage<3>(from, to, done);
            if (radix == 4) run_stage<4>(from, to, done);
            if (radix == 5) run_stage<5>(from, to, done);
            if (radix == 7) run_stage<7>(from, to, done);
            from = to;
            done *= radix;
        }
    }

private:
    /// `done` is the product of the radices before.
    template <std::size_t radix>
    HWY_NOINLINE void run_stage(const Point* from, Point* to, std::size_t done) const {
        const std::size_t stride = length() / radix;
        const std::array own_roots = powers_of<radix>(stride);
        for (std::size_t first = 0; first < stride; first += done) {
            const std::array twiddles = powers_of<radix>(first);
            for (std::size_t offset = 0; offset < done; ++offset) {
                std::array<Point, radix> points;
                UNROLLED
                for (std::size_t k = 0; k < radix; ++k) points[k] = from[first + offset + k * stride];
                const std::array waves = butterfly(points, own_roots);
                UNROLLED
                for (std::size_t k = 0; k < radix; ++k)
                    to[radix * first + offset + k * done] = k == 0 || first == 0 ? waves[k] : waves[k] * twiddles[k];
            }
        }
    }

    template <std::size_t count>
    [[nodiscard]] HWY_INLINE std::array<std::complex<T>, count> powers_of(std::size_t root) const {
        std::array<std::complex<T>, count> powers;
        for (std::size_t k = 0; k < count; ++k) powers[k] = roots_[k * root];
        return powers;
    }

    /// The transform of a few points. For an odd count, waves k and -k share their products.
    template <std::size_t radix>
    static HWY_INLINE std::array<Point, radix> butterfly(const std::array<Point, radix>& a,
                                                         const std::array<std::complex<T>, radix>& roots) {
        if constexpr (radix == 2) {
            return {a[0] + a[1], a[0] - a[1]};
        } else if constexpr (radix == 4) {
            return {(a[0] + a[2]) + (a[1] + a[3]), (a[0] - a[2]).minus_i_times(a[1] - a[3]),
                    (a[0] + a[2]) - (a[1] + a[3]), (a[0] - a[2]).plus_i_times(a[1] - a[3])};
        } else {
            std::array<Point, radix> waves;
            waves[0] = a[0];
            UNROLLED
            for (std::size_t k = 1; k <= radix / 2; ++k) {
                Point even = a[0] + (a[1] + a[radix - 1]) * roots[k].real();
                Point odd = (a[1] - a[radix - 1]) * roots[k].imag();
                UNROLLED
                for (std::size_t n = 2; n <= radix / 2; ++n) {
                    even = even + (a[n] + a[radix - n]) * roots[k * n % radix].real();
                    odd = odd + (a[n] - a[radix - n]) * roots[k * n % radix].imag();
                }
                waves[0] = waves[0] + (a[k] + a[radix - k]);
                waves[k] = even.plus_i_times(odd);
                waves[radix - k] = even.minus_i_times(odd);
            }
            return waves;
        }
    }

    std::vector<std::complex<T>> roots_;  ///< exp(-2 pi i k / length)
    std::vector<std::size_t> radices_;
};

}  // namespace quadrel::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
