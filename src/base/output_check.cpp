#include "base/output_check.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <string>

#include "base/place.hpp"
#include "base/result_names.hpp"
#include "base/words.hpp"
#include "quadrel/error.hpp"

namespace quadrel {

namespace fs = std::filesystem;

namespace {

[[noreturn]] void refuse_output(const fs::path& output, const std::string& victim) {
    throw InputError(fmt::format("writing {} would overwrite {}; choose another name", output.string(), victim));
}

/// The name counts even before the file is there, since the run would take the file for its own.
bool is_result_of_a_run(const fs::path& file) {
    std::error_code ignored;
    const fs::path name = file.filename();
    const bool is_reserved = name == results::lock || std::ranges::count(results::all, name) > 0;
    return is_reserved && fs::exists(file.parent_path() / results::identity, ignored);
}

bool has_format(const fs::path& file, const OutputFormat& format) {
    if (is_one_of(lower_case(file.extension().string()), format.endings)) return true;
    std::string start(format.signature.size(), '\0');
    std::ifstream(file, std::ios::binary).read(start.data(), std::ssize(start));
    return start == format.signature;
}

}  // namespace

void protect_inputs(const fs::path& output, std::span<const fs::path> inputs) {
    for (const fs::path& input : inputs) {
        std::error_code ignored;
        if (fs::equivalent(output, input, ignored)) refuse_output(output, "the input " + input.string());
    }
}

void check_output(const fs::path& output, const OutputFormat& format, std::span<const fs::path> inputs) {
    protect_inputs(output, inputs);
    std::error_code ignored;
    const fs::path target = fs::weakly_canonical(output, ignored);  // where a symbolic link leads
    if (is_result_of_a_run(output) || is_result_of_a_run(target)) refuse_output(output, "a result of a run");

    const bool has_contents = fs::is_regular_file(target, ignored) && !fs::is_empty(target, ignored);
    if (has_contents && !has_format(target, format)) {
        refuse_output(output, fmt::format("a file that is not {}", format.name));
    }
}

void check_new_settings_file(const std::filesystem::path& path, std::string_view kind, bool overwrite) {
    const Place place{path.string()};
    if (lower_case(path.extension().string()) != ".toml")
        place.fail(fmt::format("the name of {} must end in .toml", kind));
    if (!overwrite && std::filesystem::exists(path))
        place.fail("exists already; name another with --out, or replace it with --overwrite");
}

}  // namespace quadrel
