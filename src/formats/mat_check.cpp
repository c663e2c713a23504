// After its header, a MATLAB file of version 5 is a series of elements. Each has a type, a length and its bytes. A
// variable is an element that holds further ones, or a zlib stream that unpacks to such an element.
#include <fmt/core.h>
#include <zlib.h>

#include <algorithm>
#include <fstream>
#include <limits>
#include <memory>
#include <streambuf>

#include "formats/mat_versions.hpp"

namespace quadrel {

namespace {

/// The bytes that a zlib stream unpacks to. It is the next `length` bytes of `file`.
class Unpacked final : public std::streambuf {
public:
    Unpacked(std::istream& file, std::uint64_t length) : file_(file), left_(length), status_(inflateInit(&stream_)) {}

    /// Whether the stream has been read to its end, and has the right checksum.
    [[nodiscard]] bool is_whole() const { return status_ == Z_STREAM_END; }

private:
    int_type underflow() override {
        while (status_ == Z_OK) {
            if (stream_.avail_in == 0) {
                stream_.avail_in = static_cast<uInt>(std::min<std::uint64_t>(left_, packed_.size()));
                stream_.next_in = reinterpret_cast<Bytef*>(packed_.data());
                file_.read(packed_.data(), stream_.avail_in);
                left_ -= stream_.avail_in;
            }
            stream_.next_out = reinterpret_cast<Bytef*>(unpacked_.data());
            stream_.avail_out = static_cast<uInt>(unpacked_.size());
            status_ = inflate(&stream_, Z_NO_FLUSH);
            setg(unpacked_.data(), unpacked_.data(), reinterpret_cast<char*>(stream_.next_out));
            if (gptr() != egptr()) return traits_type::to_int_type(*gptr());
        }
        return traits_type::eof();
    }

    std::istream& file_;
    std::uint64_t left_;
    z_stream stream_{};
    std::unique_ptr<z_stream, decltype(&inflateEnd)> closer_{&stream_, inflateEnd};
    int status_;
    std::vector<char> packed_ = std::vector<char>(1 << 16);
    std::vector<char> unpacked_ = std::vector<char>(1 << 18);
};

class ElementCheck {
public:
    explicit ElementCheck(const std::filesystem::path& path) : place_{path.string()}, file_(path, std::ios::binary) {
        constexpr std::uint64_t header_bytes = 128;
        file_.seekg(header_bytes - 2);
        is_big_endian_ = file_.get() == 'M';
        const std::uint64_t end = file_size(path);
        for (start_ = header_bytes; start_ + tag_bytes <= end;) {
            file_.seekg(static_cast<std::streamoff>(start_));
            const Tag tag = next_tag(file_, end - start_);
            if (tag.type == variable_type) check_variable(file_, tag.length, 0);
            if (tag.type == packed_type) check_stream(tag.length);
            start_ += tag_bytes + (tag.type == packed_type ? tag.length : padded(tag.length));
        }
    }

private:
    static constexpr std::uint32_t int32_type = 5;
    static constexpr std::uint32_t variable_type = 14;
    static constexpr std::uint32_t packed_type = 15;
    static constexpr std::uint32_t sparse_class = 5;
    static constexpr std::uint64_t word_bytes = 4;
    static constexpr std::uint64_t tag_bytes = 8;

    struct Tag {
        std::uint32_t type;
        std::uint64_t length;  ///< of what follows the tag, with no padding
    };

    static std::uint64_t padded(std::uint64_t length) { return (length + tag_bytes - 1) / tag_bytes * tag_bytes; }

    [[noreturn]] void fail(std::string_view fault) const {
        place_.fail(fmt::format("the file is damaged or cut short: the variable at byte {} {}", start_, fault));
    }

    std::uint32_t next_word(std::istream& from) const {
        std::uint32_t word = 0;
        for (int k = 0; k < 4; ++k) word |= (from.get() & 0xFFU) << 8 * (is_big_endian_ ? 3 - k : k);
        if (!from) fail("ends early, or does not unpack");
        return word;
    }

    /// The tag of an element that must fit into `room` bytes.
    Tag next_tag(std::istream& from, std::uint64_t room) const {
        const std::uint32_t type = next_word(from);
        const std::uint32_t second_word = next_word(from);
        const std::uint64_t length = type >> 16 != 0 ? 0 : second_word;  // up to 4 bytes lie in the tag itself
        if (tag_bytes + length > room) fail("has an element that is longer than what holds it");
        return {type, length};
    }

    void skip(std::istream& from, std::uint64_t bytes) {
        const auto count = static_cast<std::streamsize>(bytes);
        if (&from == &file_) {
            file_.seekg(count, std::ios::cur);
        } else if (from.ignore(count).gcount() + tag_bytes <= bytes) {  // the last padding may be missing
            fail("ends early, or does not unpack");
        }
    }

    /// A variable's first element has its class in the lowest byte, and the second has its size along each axis. matio
    /// takes memory by that size, and goes down into nested variables with no limit.
    void check_variable(std::istream& from, std::uint64_t length, int depth) {
        check_mat_nesting(place_, fmt::format("byte {}", start_), depth, 0);
        bool is_sparse = false;
        std::uint64_t room = length;
        for (int index = 0; room >= tag_bytes; ++index) {
            const Tag tag = next_tag(from, room);
            std::uint64_t read = 0;
            if (tag.type == variable_type) {
                check_variable(from, tag.length, depth + 1);
                read = tag.length;
            } else if (index == 0 && tag.length >= word_bytes) {
                is_sparse = (next_word(from) & 0xFFU) == sparse_class;
                read = word_bytes;
            } else if (index == 1 && tag.type == int32_type && !is_sparse) {
                double items = 1;
                for (; read + word_bytes <= tag.length; read += word_bytes) items *= next_word(from);
                check_items(items, length);
            }
            const std::uint64_t taken = std::min(padded(tag.length), room - tag_bytes);
            skip(from, taken - read);
            room -= tag_bytes + taken;
        }
        skip(from, room);
    }

    /// An item takes at least a byte. Structs with no fields take none, so that small sizes are let through.
    void check_items(double items, std::uint64_t bytes) const {
        constexpr double harmless = 1e6;
        if (items > std::max(harmless, static_cast<double>(bytes)))
            fail(fmt::format("claims {:.3g} items in {} bytes", items, bytes));
    }

    /// zlib compares the checksum only at the end of the stream, which matio does not read.
    void check_stream(std::uint64_t length) {
        Unpacked unpacked(file_, length);
        std::istream from(&unpacked);
        const Tag tag = next_tag(from, std::numeric_limits<std::uint64_t>::max());
        if (tag.type == variable_type) check_variable(from, tag.length, 0);
        from.ignore(std::numeric_limits<std::streamsize>::max());
        if (!unpacked.is_whole()) fail("does not unpack, or has a wrong checksum");
    }

    Place place_;
    std::ifstream file_;
    bool is_big_endian_ = false;
    std::uint64_t start_ = 0;  ///< of the outermost element that is being checked
};

}  // namespace

void check_version_5(const std::filesystem::path& path) {
    const ElementCheck check(path);
}

}  // namespace quadrel
