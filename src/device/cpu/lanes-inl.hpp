// A SIMD vector that reads like a number, so that a formula in the kernel dialect compiles for it.
// Highway includes this once for each instruction set, hence the guard that toggles.

#if defined(QUADREL_LANES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef QUADREL_LANES_INL
#undef QUADREL_LANES_INL
#else
#define QUADREL_LANES_INL
#endif

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

#include <array>
#include <bit>
#include <cmath>
#include <type_traits>

HWY_BEFORE_NAMESPACE();
namespace quadrel::kernels::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
struct Lanes {
    using Number = T;
    using Tag = hn::CappedTag<T, 16>;  // a list's mask has 16 bits
    static constexpr std::size_t width = hn::MaxLanes(Tag{});

    hn::Vec<Tag> values;

    Lanes() = default;
    HWY_INLINE Lanes(hn::Vec<Tag> vector) : values(vector) {}                        // NOLINT(*-explicit-*)
    HWY_INLINE Lanes(double each) : values(hn::Set(Tag{}, static_cast<T>(each))) {}  // NOLINT(*-explicit-*)

    HWY_INLINE static Lanes load(const T* from) { return hn::Load(Tag{}, from); }
    HWY_INLINE static Lanes all(T each) { return hn::Set(Tag{}, each); }
    [[nodiscard]] HWY_INLINE T sum() const { return hn::GetLane(hn::SumOfLanes(Tag{}, values)); }
    [[nodiscard]] HWY_INLINE T least() const { return hn::GetLane(hn::MinOfLanes(Tag{}, values)); }
    [[nodiscard]] HWY_INLINE T greatest() const { return hn::GetLane(hn::MaxOfLanes(Tag{}, values)); }
    HWY_INLINE void store(T* to) const { hn::Store(values, Tag{}, to); }
    HWY_INLINE void operator+=(Lanes other) { values = values + other.values; }
};

/// A parameter that takes a plain number too.
template <class T>
using LanesOrNumber = std::type_identity_t<Lanes<T>>;

// Arithmetic, with a plain number on either side or on neither.
#define QUADREL_LANES_OPERATOR(sign)                                    \
    template <class T>                                                  \
    HWY_INLINE Lanes<T> operator sign(LanesOrNumber<T> a, Lanes<T> b) { \
        return a.values sign b.values;                                  \
    }                                                                   \
    template <class T>                                                  \
    HWY_INLINE Lanes<T> operator sign(Lanes<T> a, double b) {           \
        return a sign Lanes<T>(b);                                      \
    }
QUADREL_LANES_OPERATOR(+)
QUADREL_LANES_OPERATOR(-)
QUADREL_LANES_OPERATOR(*)
QUADREL_LANES_OPERATOR(/)
#undef QUADREL_LANES_OPERATOR

template <class T>
HWY_INLINE Lanes<T> operator-(Lanes<T> x) {
    return hn::Neg(x.values);
}

// The functions of lanes would otherwise hide those of plain numbers.
using std::exp;
using std::log;
using std::sqrt;

template <class T>
HWY_INLINE Lanes<T> sqrt(Lanes<T> x) {
    return hn::Sqrt(x.values);
}
template <class T>
HWY_INLINE Lanes<T> exp(Lanes<T> x) {
    return hn::Exp(typename Lanes<T>::Tag{}, x.values);
}
template <class T>
HWY_INLINE Lanes<T> log(Lanes<T> x) {
    return hn::Log(typename Lanes<T>::Tag{}, x.values);
}

/// `value` in the lanes where left < right, and zero in the rest, even if `value` is not finite there.
template <class T>
HWY_INLINE Lanes<T> if_below(LanesOrNumber<T> left, LanesOrNumber<T> right, Lanes<T> value) {
    return hn::IfThenElseZero(left.values < right.values, value.values);
}
template <class T>
HWY_INLINE Lanes<T> floor(Lanes<T> x) {
    return hn::Floor(x.values);
}
template <class T>
HWY_INLINE Lanes<T> reciprocal(Lanes<T> x) {
    return Lanes<T>(1).values / x.values;
}

/// AVX-512 guesses 14 bits, so one of Newton's steps gives all of fp32's. The other sets guess too few.
template <class T>
HWY_INLINE Lanes<T> inverse_sqrt(Lanes<T> x) {
    if constexpr (std::is_same_v<T, float> && sizeof(x) == 64) {
        const Lanes<T> guess = hn::ApproximateReciprocalSqrt(x.values);
        return guess + 0.5 * guess * (1 - x * guess * guess);
    } else {
        return Lanes<T>(1).values / hn::Sqrt(x.values);
    }
}

/// Of the lanes of both in a row: the even ones, and the odd ones.
template <class T>
HWY_INLINE std::array<Lanes<T>, 2> unzipped(Lanes<T> first, Lanes<T> second) {
    if constexpr (Lanes<T>::width == 1) {
        return {first, second};
    } else {
        const typename Lanes<T>::Tag d;
        return {ConcatEven(d, second.values, first.values), ConcatOdd(d, second.values, first.values)};
    }
}

/// Lane k has the sum of the lanes of `vectors[k]`, for a third of the shuffles that each would take alone.
template <class T, std::size_t count = Lanes<T>::width>
HWY_INLINE Lanes<T> sum_each(const Lanes<T>* vectors) {
    if constexpr (count == 1) {
        return *vectors;
    } else {
        const auto [even, odd] = unzipped(sum_each<T, count / 2>(vectors), sum_each<T, count / 2>(vectors + count / 2));
        return even + odd;
    }
}

/// A vector whose k-th block of 16 bytes is loaded from `table + offsets[k * stride]`.
template <std::size_t stride, class Tag, class T>
HWY_INLINE hn::Vec<Tag> load_blocks(Tag d, const T* table, const std::int32_t* offsets) {
    constexpr std::size_t blocks = hn::MaxLanes(Tag{}) * sizeof(T) / 16;
    if constexpr (blocks == 1) {
        return hn::LoadU(d, table + *offsets);
    } else {
        const hn::Half<Tag> half;
        return Combine(d, load_blocks<stride>(half, table, offsets + blocks / 2 * stride),
                       load_blocks<stride>(half, table, offsets));
    }
}

/// The four columns of a table's rows, one row for each lane. `rows` holds their indices. Whole rows are loaded and
/// transposed, which takes a fraction of the time of four gathers.
template <class T>
HWY_INLINE std::array<Lanes<T>, 4> rows_at(const T* table, Lanes<T> rows) {
    const typename Lanes<T>::Tag d;
    const hn::Rebind<std::int32_t, typename Lanes<T>::Tag> index_tag;
    alignas(64) std::array<std::int32_t, Lanes<T>::width> offsets;
    if constexpr (std::is_same_v<T, float>) {
        hn::Store(hn::ShiftLeft<2>(hn::ConvertTo(index_tag, rows.values)), index_tag, offsets.data());
    } else {
        hn::Store(hn::ShiftLeft<2>(hn::DemoteTo(index_tag, rows.values)), index_tag, offsets.data());
    }
    if constexpr (Lanes<T>::width == 1) {
        return {table[offsets[0]], table[offsets[0] + 1], table[offsets[0] + 2], table[offsets[0] + 3]};
    } else {
        constexpr std::size_t in_block = 16 / sizeof(T);
        const auto load = [&](std::size_t lane, std::size_t column) HWY_ATTR __attribute__((always_inline)) {
            return load_blocks<in_block>(d, table + column, offsets.data() + lane);
        };
        const auto zip = [&](auto a, auto b) HWY_ATTR __attribute__((always_inline)) {
            return std::array<Lanes<T>, 2>{InterleaveLower(d, a, b), InterleaveUpper(d, a, b)};
        };
        if constexpr (in_block == 2) {
            const auto [first, second] = zip(load(0, 0), load(1, 0));
            const auto [third, fourth] = zip(load(0, 2), load(1, 2));
            return {first, second, third, fourth};
        } else {
            const auto [even_front, even_back] = zip(load(0, 0), load(2, 0));
            const auto [odd_front, odd_back] = zip(load(1, 0), load(3, 0));
            const auto [first, second] = zip(even_front.values, odd_front.values);
            const auto [third, fourth] = zip(even_back.values, odd_back.values);
            return {first, second, third, fourth};
        }
    }
}

template <class Tag>
HWY_INLINE std::uint32_t bits_of(Tag d, hn::Mask<Tag> mask) {
    std::array<std::uint8_t, 8> bytes{};
    hn::StoreMaskBits(d, mask, bytes.data());
    return bytes[0] | bytes[1] << 8;
}

/// A bit for each lane in which left < right.
template <class T>
HWY_INLINE std::uint32_t bits_below(Lanes<T> left, Lanes<T> right) {
    return bits_of(typename Lanes<T>::Tag{}, left.values < right.values);
}

/// As Highway takes the bits of a mask. Bytes that were set one by one would go through memory, and stall its load.
HWY_INLINE std::array<std::uint8_t, 8> mask_bytes(std::uint32_t bits) {
    static_assert(std::endian::native == std::endian::little);
    return std::bit_cast<std::array<std::uint8_t, 8>>(std::uint64_t{bits});
}

/// `chosen` in the lanes whose bit is set, and `otherwise` in the rest.
template <class T>
HWY_INLINE Lanes<T> select(std::uint32_t bits, Lanes<T> chosen, Lanes<T> otherwise) {
    const std::array bytes = mask_bytes(bits);
    return hn::IfThenElse(hn::LoadMaskBits(typename Lanes<T>::Tag{}, bytes.data()), chosen.values, otherwise.values);
}

/// For each mask, its lanes in order.
template <std::size_t width>
inline constexpr auto lanes_by_mask = [] {
    std::array<std::array<std::int32_t, width>, 1U << width> table{};
    for (std::uint32_t mask = 0; mask < table.size(); ++mask) {
        for (std::uint32_t left = mask, place = 0; left != 0; left &= left - 1)
            table[mask][place++] = std::countr_zero(left);
    }
    return table;
}();

/// Stores the chosen words end to end, and returns where they end. It writes a whole vector. Without AVX-512, GCC
/// builds the table of Highway's own version anew for each call, which on AVX2 would double the time of a search.
template <class Tag>
HWY_INLINE std::uint32_t* append_chosen(Tag d, hn::Vec<Tag> words, hn::Mask<Tag> chosen, std::uint32_t* next) {
    if constexpr (HWY_TARGET == HWY_AVX2) {
        const std::uint32_t bits = bits_of(d, chosen);
        const auto lanes = hn::SetTableIndices(d, lanes_by_mask<hn::MaxLanes(d)>[bits].data());
        hn::StoreU(hn::TableLookupLanes(words, lanes), d, next);
        return next + std::popcount(bits);
    } else {
        return next + hn::CompressStore(words, chosen, d, next);
    }
}

/// One number in the lanes whose bit is set, and zero in the rest. Without mask registers, a table is the quickest way.
template <class T>
class MaskedNumber {
public:
    using V = Lanes<T>;

    explicit MaskedNumber(T number) : number_(number) {
        for (std::uint32_t bits = 0; bits < rows; ++bits) select<T>(bits, number, 0).store(&table_[bits * V::width]);
    }

    [[nodiscard]] HWY_INLINE V in_lanes(std::uint32_t bits) const {
        if constexpr (rows == 0) {
            return select<T>(bits, V::all(number_), 0);
        } else {
            return V::load(&table_[bits % rows * V::width]);
        }
    }

private:
    static constexpr std::uint32_t rows = sizeof(V) < 64 ? 1U << V::width : 0;

    alignas(64) std::array<T, rows * V::width> table_{};
    T number_;
};

}  // namespace quadrel::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
