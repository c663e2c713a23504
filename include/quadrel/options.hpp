#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace quadrel {

/// Where and how to compute. What is set here overrides the run file's key of the same name.
struct Options {
    std::optional<std::string> device;     ///< "auto", "cuda[:N]", "opencl[:N]", "cpu" or "reference"
    std::optional<std::string> precision;  ///< "mixed" or "double"
    std::optional<int> threads;            ///< for the device "cpu", or to compile kernels for "cuda"

    /// Gets each line that is meant for the user: warnings, the device and why it was chosen, the seed.
    std::function<void(const std::string&)> log;

    /// Each is "KEY=VALUE" as for --set, such as "stage.heat.steps=1000", and replaces that key of the run file.
    std::vector<std::string> assignments{};
};

}  // namespace quadrel
