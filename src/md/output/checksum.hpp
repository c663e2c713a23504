#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <limits>
#include <span>
#include <string>

namespace quadrel::md {

/// The length and the CRC-32 of some bytes, which may come in several parts.
struct Checksum {
    std::uint64_t bytes = 0;
    std::uint32_t crc32 = 0;

    void add(std::span<const std::byte> more);

    /// Adds the part of a file from the offset `bytes` up to the offset `end`, or to the file's end if that comes
    /// first. So the checksum of a growing file is extended without reading it all again. Returns false if `path` is no
    /// regular file, or cannot be read.
    bool add_from_file(const std::filesystem::path& path,
                       std::uint64_t end = std::numeric_limits<std::uint64_t>::max());

    [[nodiscard]] std::string text() const;

    bool operator==(const Checksum&) const = default;
};

}  // namespace quadrel::md
