#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "quadrel/error.hpp"
#include "quadrel/options.hpp"
#include "quadrel/profile.hpp"

namespace quadrel {

struct TimedBlock {
    std::int64_t steps = 0;
    double seconds = 0;

    [[nodiscard]] double us_per_step() const { return 1e6 * seconds / static_cast<double>(steps); }
};

/// What the first of several ranks sends for each step.
struct StepTraffic {
    double bytes = 0;  ///< to single ranks
    double messages = 0;
    double collective_bytes = 0;
    double collectives = 0;  ///< operations in which all ranks take part
};

struct Benchmark {
    std::string device;
    std::string device_description;
    std::string precision;
    std::size_t atoms = 0;
    std::vector<TimedBlock> blocks;
    double us_per_step = 0;              ///< the median over the blocks
    std::optional<double> ns_per_day{};  ///< under "md" units
    int ranks = 1;
    StepTraffic traffic{};
};

/// Times whole steps in the steady state. `subject` is "lj64k", "lj1m", "lj16m", "collide64k", "hs1m", "dhfr",
/// "dhfr-rf", "dhfr27", or the path of a run file, whose first stage with steps is then timed.
Benchmark bench(const std::string& subject, const Options& options = {});

/// Times each kernel of such steps.
Profile profile_bench(const std::string& subject, const Options& options = {});

}  // namespace quadrel
