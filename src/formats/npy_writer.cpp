#include <fmt/format.h>

#include <bit>
#include <string>

#include "base/output_file.hpp"
#include "formats/npy.hpp"

namespace quadrel {

namespace {

using namespace std::string_view_literals;

/// Format 1.0: the magic string, a 16-bit length, and a Python dictionary padded so that the data are aligned.
void write_npy_as(const std::filesystem::path& path, std::string_view type, const Extents& shape,
                  std::string_view bytes) {
    constexpr auto magic = "\x93NUMPY\x01\x00"sv;
    constexpr std::size_t alignment = 64;
    constexpr char byte_order = std::endian::native == std::endian::little ? '<' : '>';

    std::string text = fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': {}, }}", byte_order, type,
                                   describe_shape(shape));
    text.append(alignment - 1 - (magic.size() + 2 + text.size()) % alignment, ' ') += '\n';
    replace_file(path, [&](OutputFile& file) {
        file.append(std::string(magic) + static_cast<char>(text.size() & 0xff) + static_cast<char>(text.size() >> 8));
        file.append(text);
        file.append(bytes);
    });
}

}  // namespace

void write_npy(const std::filesystem::path& path, const Array& array) {
    const char kind = array.type == Array::Type::int16 ? 'i' : array.is_complex ? 'c' : 'f';
    write_npy_as(path, fmt::format("{}{}", kind, array.item_bytes()), array.shape, bytes_of<std::byte>(array.bytes));
}

void write_npy(const std::filesystem::path& path, std::span<const double> values, const Extents& shape) {
    write_npy_as(path, "f8", shape, bytes_of(values));
}

}  // namespace quadrel
