#include "device/program.hpp"

#include <fmt/core.h>

#include <sstream>

namespace quadrel::embedded {
std::vector<device::SourceFile> dialect();
}

namespace quadrel::device {
namespace {

using Files = std::map<std::string, std::string_view>;

/// Appends the file and takes it out of `waiting`. #line keeps a compiler's messages pointing at the real files.
void append_file(const std::string& name, Files& waiting, std::string& text) {
    const auto file = waiting.extract(name);
    if (!file) return;  // included before, or only for the host

    const std::string directive = "#include \"";
    std::istringstream lines{std::string(file.mapped())};
    text += fmt::format("#line 1 \"{}\"\n", name);
    int number = 1;
    for (std::string line; std::getline(lines, line); ++number) {
        if (line.starts_with(directive)) {
            append_file(line.substr(directive.size(), line.rfind('"') - directive.size()), waiting, text);
            text += fmt::format("#line {} \"{}\"\n", number + 1, name);
        } else {
            text += (line == "#pragma once" ? "" : line) + '\n';
        }
    }
}

}  // namespace

Launch one_after_another(std::vector<Launch> parts) {
    Launch whole;
    whole.parts = std::move(parts);
    return whole;
}

Launch interlude(std::function<void()> work) {
    Launch launch;
    launch.interlude = std::move(work);
    return launch;
}

std::string Source::flattened() const {
    Files waiting;
    for (const SourceFile& file : embedded::dialect()) waiting.emplace(file.name, file.text);
    for (const SourceFile& file : files) waiting.emplace(file.name, file.text);

    std::string text;
    for (const auto& [name, value] : defines) text += fmt::format("#define {} {}\n", name, value);
    append_file(main, waiting, text);
    return text;
}

}  // namespace quadrel::device
