#include "md/output/checksum.hpp"

#include <fmt/core.h>
#include <zlib.h>

#include <algorithm>
#include <fstream>
#include <vector>

namespace quadrel::md {

void Checksum::add(std::span<const std::byte> more) {
    if (more.empty()) return;  // given a null pointer, zlib would reset the CRC
    bytes += more.size();
    crc32 = static_cast<std::uint32_t>(crc32_z(crc32, reinterpret_cast<const Bytef*>(more.data()), more.size()));
}

bool Checksum::add_from_file(const std::filesystem::path& path, std::uint64_t end) {
    std::error_code ignored;
    if (!std::filesystem::is_regular_file(path, ignored)) return false;
    std::ifstream file(path, std::ios::binary);
    file.seekg(static_cast<std::streamoff>(bytes));
    std::vector<char> block(1 << 16);
    while (file && bytes < end) {
        file.read(block.data(), static_cast<std::streamsize>(std::min<std::uint64_t>(block.size(), end - bytes)));
        add(std::as_bytes(std::span(block).first(file.gcount())));
    }
    return file.is_open() && !file.bad();
}

std::string Checksum::text() const {
    return fmt::format("{} bytes, crc32 {:08x}", bytes, crc32);
}

}  // namespace quadrel::md
