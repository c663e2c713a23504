// An XTC frame is a header of big-endian 32-bit words, and then a stream of bits. Positions are rounded to integers.
// Some atoms are written in full, counted from the frame's lowest corner. Each of those may be followed by a run of
// atoms that are written as small differences, which takes fewer bits. Three integers are always packed into one
// number, as its digits in a mixed radix.
#include "md/io/trajectory/xtc_writer.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <string>
#include <utility>

namespace quadrel::md {
namespace {

constexpr std::int32_t xtc_magic = 1995;
constexpr double steps_per_length = 1000;  ///< the format calls this its precision
constexpr std::size_t most_uncompressed_atoms = 9;
constexpr std::size_t longest_run = 8;

// A difference takes a whole number of bits for its three integers together, within these limits. The format's table
// goes on beyond, but no longer follows the formula of `radix_for`.
constexpr int fewest_difference_bits = 9;
constexpr int most_difference_bits = 36;

using Point = std::array<std::int64_t, 3>;
__extension__ using Packed = unsigned __int128;  // three integers take up to 72 bits

/// How many values each of three integers can have if together they take `bits`.
std::int64_t radix_for(int bits) {
    return static_cast<std::int64_t>(std::exp2(bits / 3.0));
}

int bits_in(Packed number) {
    const auto high = static_cast<std::uint64_t>(number >> 64);
    return static_cast<int>(high != 0 ? 64 + std::bit_width(high) : std::bit_width(static_cast<std::uint64_t>(number)));
}

/// Bytes that are filled from their highest bit.
class BitStream {
public:
    /// Up to 32 bits, the highest first.
    void put(std::uint64_t value, int bits) {
        pending_ = pending_ << bits | value;
        for (pending_bits_ += bits; pending_bits_ >= 8; pending_bits_ -= 8)
            bytes_.push_back(static_cast<char>(pending_ >> (pending_bits_ - 8)));
    }

    void put_word(std::int64_t value) { put(static_cast<std::uint32_t>(value), 32); }
    void put_real(double value) { put(std::bit_cast<std::uint32_t>(static_cast<float>(value)), 32); }

    /// The number with these digits, its lowest byte first.
    void put_packed(const Point& digits, const Point& radices, int bits) {
        Packed number = (static_cast<Packed>(digits[0]) * radices[1] + digits[1]) * radices[2] + digits[2];
        for (; bits > 0; bits -= 8, number >>= 8) put(static_cast<std::uint8_t>(number), std::min(bits, 8));
    }

    /// The last byte is filled up with zeros.
    std::string take() && {
        if (pending_bits_ > 0) put(0, 8 - pending_bits_);
        return std::move(bytes_);
    }

private:
    std::string bytes_;
    std::uint64_t pending_ = 0;
    int pending_bits_ = 0;
};

/// Whether `to - from`, with half of the radix added, can be written in digits of that radix.
bool is_small_difference(const Point& from, const Point& to, std::int64_t radix) {
    return std::max({std::abs(to[0] - from[0]), std::abs(to[1] - from[1]), std::abs(to[2] - from[2])}) < radix / 2;
}

/// Compresses the positions of one frame. That goes by their extent, so it holds them all, rounded to integers.
class XtcPositions {
public:
    explicit XtcPositions(const PiecewiseFrame& frame) {
        points_.reserve(frame.atoms);
        frame.for_each_piece([&](std::size_t /*first*/, const std::vector<Vec3>& positions) {
            for (const Vec3& position : positions) {
                const Vec3 scaled = steps_per_length * position;
                points_.push_back({std::llround(scaled.x), std::llround(scaled.y), std::llround(scaled.z)});
            }
        });
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const auto [low, high] = std::ranges::minmax(points_, {}, [&](const Point& point) { return point[axis]; });
            lowest_[axis] = low[axis];
            extents_[axis] = high[axis] - low[axis] + 1;
        }
        full_bits_ = bits_in(static_cast<Packed>(extents_[0]) * extents_[1] * extents_[2]);
        difference_bits_ = best_difference_bits();
        radix_ = radix_for(difference_bits_);
    }

    void write_header(BitStream& header) const {
        header.put_real(steps_per_length);
        for (const std::int64_t low : lowest_) header.put_word(low);
        for (std::size_t axis = 0; axis < 3; ++axis) header.put_word(lowest_[axis] + extents_[axis] - 1);
        header.put_word(difference_bits_);
    }

    /// In a run, the first two atoms trade places: the second is written in full, and the first as a difference from
    /// it. The third is then a difference from the first, and each later one from the one before. That suits a water,
    /// whose oxygen comes first and is near both of its hydrogens.
    [[nodiscard]] std::string compressed() const {
        BitStream stream;
        std::size_t last_run = longest_run + 1;
        for (std::size_t first = 0; first < points_.size(); first += last_run + 1) {
            const auto origin_of = [&](std::size_t k) { return points_[first + (k == 0 ? 1 : k == 1 ? 0 : k)]; };
            const auto target_of = [&](std::size_t k) { return points_[first + (k == 0 ? 0 : k + 1)]; };
            std::size_t run = 0;
            while (run < longest_run && first + run + 1 < points_.size() &&
                   is_small_difference(origin_of(run), target_of(run), radix_))
                ++run;

            put_in_full(points_[first + (run > 0 ? 1 : 0)], stream);

            // One bit tells whether the length of a run has changed. Five more then hold three times the length, and
            // 1 to say that differences keep their number of bits.
            stream.put(run != last_run ? 1 : 0, 1);
            if (std::exchange(last_run, run) != run) stream.put(3 * run + 1, 5);
            for (std::size_t k = 0; k < run; ++k) put_difference(origin_of(k), target_of(k), stream);
        }
        return std::move(stream).take();
    }

private:
    /// The number that saves the most, judged by the differences between consecutive atoms.
    [[nodiscard]] int best_difference_bits() const {
        const std::size_t stride = points_.size() / 4096 * 6 + 1;  // a sample that meets every atom of a water
        std::pair<std::int64_t, int> best{0, fewest_difference_bits};
        for (int bits = fewest_difference_bits; bits <= most_difference_bits; ++bits) {
            const std::int64_t radix = radix_for(bits);
            std::int64_t saved = 0;
            for (std::size_t k = 1; k < points_.size(); k += stride)
                saved += is_small_difference(points_[k - 1], points_[k], radix) ? full_bits_ - bits : 0;
            best = std::max(best, {saved, bits});
        }
        return best.second;
    }

    void put_in_full(const Point& point, BitStream& stream) const {
        constexpr std::int64_t largest_packed_extent = 0xFFFFFF;
        const Point digits{point[0] - lowest_[0], point[1] - lowest_[1], point[2] - lowest_[2]};
        if (std::ranges::max(extents_) <= largest_packed_extent) return stream.put_packed(digits, extents_, full_bits_);
        for (std::size_t axis = 0; axis < 3; ++axis) stream.put(digits[axis], bits_in(extents_[axis]));
    }

    void put_difference(const Point& from, const Point& to, BitStream& stream) const {
        Point digits{};
        for (std::size_t axis = 0; axis < 3; ++axis) digits[axis] = to[axis] - from[axis] + radix_ / 2;
        stream.put_packed(digits, {radix_, radix_, radix_}, difference_bits_);
    }

    std::vector<Point> points_;
    Point lowest_{};
    Point extents_{};
    int full_bits_ = 0;
    int difference_bits_ = 0;
    std::int64_t radix_ = 0;
};

}  // namespace

void XtcWriter::append(const PiecewiseFrame& frame) {
    const PiecewiseFrame turned = checked(in_standard_orientation(frame), largest_xtc_coordinate);
    const auto atoms = static_cast<std::int64_t>(frame.atoms);

    BitStream words;
    const auto put_vector = [&](Vec3 vector) {
        for (const double part : {vector.x, vector.y, vector.z}) words.put_real(part);
    };
    words.put_word(xtc_magic);
    words.put_word(atoms);
    words.put_word(frame.step);  // its low 32 bits, as in GROMACS
    words.put_real(frame.time);
    for (const Vec3& vector : turned.box.vectors) put_vector(turned.box.any_periodic() ? vector : Vec3{});
    words.put_word(atoms);

    std::string compressed;
    if (frame.atoms <= most_uncompressed_atoms) {
        std::ranges::for_each(turned.whole().positions, put_vector);
    } else {
        const XtcPositions positions(turned);
        compressed = positions.compressed();
        positions.write_header(words);
        words.put_word(std::ssize(compressed));
        compressed.resize((compressed.size() + 3) / 4 * 4);
    }
    file().append(std::move(words).take() + compressed);
}

}  // namespace quadrel::md
