#include "device/program.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <sstream>

#include "quadrel/error.hpp"

namespace quadrel::embedded {
std::vector<device::SourceFile> dialect();
}

namespace quadrel::device {
namespace {

using Files = std::map<std::string, std::string_view>;

/// Appends a file with all that it includes, unless `appended` has it already. #line keeps a compiler's messages
/// pointing at the real files.
void append_file(const std::string& name, const Files& files, std::set<std::string>& appended, std::string& text) {
    const bool is_for_the_host = name.ends_with(".hpp");
    if (is_for_the_host || !appended.insert(name).second) return;
    const auto file = files.find(name);
    if (file == files.end()) throw RunError(fmt::format("the kernel source {} is not embedded in this program", name));

    const std::string directive = "#include \"";
    std::istringstream lines{std::string(file->second)};
    text += fmt::format("#line 1 \"{}\"\n", name);
    int number = 1;
    for (std::string line; std::getline(lines, line); ++number) {
        if (line.starts_with(directive)) {
            append_file(line.substr(directive.size(), line.rfind('"') - directive.size()), files, appended, text);
            text += fmt::format("#line {} \"{}\"\n", number + 1, name);
        } else {
            text += (line == "#pragma once" ? "" : line) + '\n';
        }
    }
}

/// Appends what `launch` does to the last of `turns`, and opens a new turn before each wait.
void append_turns(Launch launch, std::vector<std::vector<Launch>>& turns) {
    if (launch.is_sequence()) {
        for (Launch& part : launch.parts) append_turns(std::move(part), turns);
        return;
    }
    if (launch.awaits_others) turns.emplace_back();
    turns.back().push_back(std::move(launch));
}

}  // namespace

Launch in_sequence(std::vector<Launch> parts) {
    Launch whole;
    whole.parts = std::move(parts);
    return whole;
}

Launch host_callback(std::function<void()> work) {
    Launch launch;
    launch.host_callback = std::move(work);
    return launch;
}

std::string Source::flattened() const {
    Files files_by_name;
    for (const SourceFile& file : embedded::dialect()) files_by_name.emplace(file.name, file.text);
    for (const SourceFile& file : files) files_by_name.emplace(file.name, file.text);

    std::string text;
    for (const auto& [name, value] : defines) text += fmt::format("#define {} {}\n", name, value);
    std::set<std::string> appended;
    append_file(main, files_by_name, appended, text);
    return text;
}

Launch awaiting_callback(std::function<void()> wait) {
    Launch launch = host_callback(std::move(wait));
    launch.awaits_others = true;
    return launch;
}

Launch taking_turns(std::vector<Launch> branches) {
    Launch rounds;
    for (Launch& branch : branches) {
        std::vector<std::vector<Launch>> turns(1);
        append_turns(std::move(branch), turns);
        rounds.parts.resize(std::max(rounds.parts.size(), turns.size()));
        for (std::size_t round = 0; round < turns.size(); ++round)
            rounds.parts[round].parts.push_back(in_sequence(std::move(turns[round])));
    }
    return rounds;
}

}  // namespace quadrel::device
