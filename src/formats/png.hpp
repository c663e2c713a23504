#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace quadrel {

using Rgb = std::array<std::uint8_t, 3>;

struct Picture {
    std::size_t width = 0;
    std::size_t height = 0;
    std::vector<Rgb> pixels;  ///< row after row, from the top
};

// These throw RunError.
std::string png_bytes(const Picture& picture);
void write_png(const std::filesystem::path& path, const Picture& picture);

}  // namespace quadrel
