// Keeps a slip in the name of an output, such as `--forces run.toml`, from destroying a file.
#pragma once

#include <filesystem>
#include <span>
#include <string_view>

namespace quadrel {

/// A kind of file that is written under a name of the user's choice.
struct OutputFormat {
    std::string_view name;       ///< for messages, with its article
    std::string_view endings;    ///< the usual ones, separated by spaces
    std::string_view signature;  ///< the bytes that such a file starts with
};

inline constexpr OutputFormat npy_format{"a NumPy array", ".npy", "\x93NUMPY"};
inline constexpr OutputFormat png_format{"a PNG picture", ".png", "\x89PNG"};
inline constexpr OutputFormat html_format{"an HTML page", ".html .htm", "<!DOCTYPE html"};

/// Throws InputError if `output` is one of `inputs`, by whatever path or link.
void protect_inputs(const std::filesystem::path& output, std::span<const std::filesystem::path> inputs);

/// Call this before the work whose result is to be written to `output`. An earlier output of the same format may be
/// replaced. Throws InputError if `output` names one of `inputs`, a result in the folder of a run, or an existing file
/// that has neither the ending nor the signature of `format`.
void check_output(const std::filesystem::path& output, const OutputFormat& format,
                  std::span<const std::filesystem::path> inputs = {});

/// Throws InputError unless `path` may be written as a new TOML file. `kind` is for the message, as in "a run file".
void check_new_settings_file(const std::filesystem::path& path, std::string_view kind, bool overwrite);

}  // namespace quadrel
