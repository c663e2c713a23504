#include "device/cuda/program_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <regex>

#include "device/batch/argument_table.hpp"

namespace quadrel::device::cuda {

ProgramText::ProgramText(const Source& source) : is_stacked_(source.is_stacked) {
    static const std::regex head(
        R"(((?:KERNEL|(?:GROUP|BOUNDED)_KERNEL\([^\n]*?\))\s+)void (\w+)(\([^{;]*\))(?=\s*\{))");
    if (is_stacked_)
        start_ = Source{"kernel/cuda_stacking.h", {}, {{"LONGEST_OWN_ARGUMENT", longest_own_argument}}}.flattened();
    const auto open_end = [&]() -> std::string& { return definitions_.empty() ? start_ : definitions_.back().rest; };

    // A head starts a line. The pattern is tried only on lines with its word, as it is too slow for the whole text.
    const std::string text = source.flattened();
    auto copied = text.begin();
    for (std::size_t at = 0; (at = text.find("KERNEL", at)) != std::string::npos; ++at) {
        const auto line = text.begin() + static_cast<std::ptrdiff_t>(text.rfind('\n', at) + 1);
        std::smatch match;
        if (line < copied || !std::regex_search(line, text.end(), match, head, std::regex_constants::match_continuous))
            continue;
        open_end().append(copied, line);
        definitions_.push_back({match[1], match[2], match[3], {}});
        copied = match[0].second;
    }
    open_end().append(copied, text.end());
}

std::vector<std::string> ProgramText::kernels() const {
    std::vector<std::string> names;
    for (const Definition& definition : definitions_) {
        if (std::ranges::count(names, definition.name) == 0) names.push_back(definition.name);
    }
    return names;
}

std::string ProgramText::keeping(std::span<const std::string> kernels) const {
    std::string text = start_;
    for (const auto& [word, name, parameters, rest] : definitions_) {
        if (std::ranges::count(kernels, name) == 0) {
            text += fmt::format("FUNCTION {}void {}", std::string(std::ranges::count(word, '\n'), '\n'), name);
        } else if (is_stacked_) {
            // The kernel becomes a function, and in its place a kernel calls that with the arguments of its own layer.
            text += fmt::format(
                "FUNCTION void {1}_in_layer{2}; {0}void {1}(STACK_PARAMETERS({1}_in_layer)) "
                "{{ CALL_IN_LAYER({1}_in_layer); }} FUNCTION void {1}_in_layer",
                word, name, parameters);
        } else {
            text += fmt::format("{}void {}", word, name);
        }
        text.append(parameters).append(rest);
    }
    return text;
}

}  // namespace quadrel::device::cuda
