#pragma once

#include <span>
#include <string>
#include <vector>

#include "device/program.hpp"

namespace quadrel::device::cuda {

/// A flattened source in which the kernels have been found, so that each can be compiled without the others.
class ProgramText {
public:
    explicit ProgramText(const Source& source);

    /// In the order of the text, each once. The preprocessor has not run, so an #if may yet leave some out.
    [[nodiscard]] std::vector<std::string> kernels() const;

    /// What NVRTC takes to compile these kernels. The others become functions that nothing calls, for which it makes no
    /// code.
    [[nodiscard]] std::string keeping(std::span<const std::string> kernels) const;

    bool operator==(const ProgramText&) const = default;

private:
    /// The head of a kernel's definition, and the text from there to the next head.
    struct Definition {
        std::string word;  ///< KERNEL or one of its kin, with its arguments and the white space after them
        std::string name;
        std::string parameters;  ///< with their brackets
        std::string rest;

        bool operator==(const Definition&) const = default;
    };

    bool is_stacked_;
    std::string start_;  ///< up to the first head
    std::vector<Definition> definitions_;
};

}  // namespace quadrel::device::cuda
