#include "formats/png.hpp"

#include <fmt/core.h>
#include <png.h>

#include <string>

#include "base/output_file.hpp"
#include "quadrel/error.hpp"

namespace quadrel {

std::string png_bytes(const Picture& picture) {
    png_image image{};
    image.version = PNG_IMAGE_VERSION;
    image.width = static_cast<png_uint_32>(picture.width);
    image.height = static_cast<png_uint_32>(picture.height);
    image.format = PNG_FORMAT_RGB;
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
    std::string bytes(size, '\0');
    if (png_image_write_to_memory(&image, bytes.data(), &size, 0, picture.pixels.data(), 0, nullptr) == 0) {
        throw RunError(fmt::format("cannot make a PNG picture: {}", static_cast<const char*>(image.message)));
    }
    bytes.resize(size);
    return bytes;
}

void write_png(const std::filesystem::path& path, const Picture& picture) {
    replace_file(path, png_bytes(picture));
}

}  // namespace quadrel
