#include "probe/experiments/roots.kernel.h"

#include <cmath>
#include <limits>

#include "probe/experiments/experiments.hpp"

namespace quadrel::probe {
namespace {

/// The largest relative error among the first threads' sums of `count` roots. It is NaN if any is.
double error_of_roots(const std::vector<double>& sums, std::uint32_t count) {
    double worst = 0;
    for (std::uint32_t thread = 0; thread < std::min<std::size_t>(sums.size(), 4096); ++thread) {
        long double exact = 0;
        for (std::uint32_t root = 0; root < count; ++root)
            exact += 1 / std::sqrt(1.0L * root + kernels::first_radicand(thread));
        const auto error = static_cast<double>(std::abs(sums[thread] / exact - 1));
        if (std::isnan(error) || error > worst) worst = error;
    }
    return worst;
}

Table roots_in(const device::Rig& rig, bool is_double) {
    const auto program =
        rig.device().compile(kernel_source("experiments/roots.kernel.h", {{"DOUBLE_PRECISION", is_double}}));
    const device::Shape shape = rig.filling();
    const auto sums = rig.device().allocate<double>(shape.groups * shape.group_size);
    const double epsilon = is_double ? std::numeric_limits<double>::epsilon() : std::numeric_limits<float>::epsilon();
    const auto row_of = [&](const char* label, auto kernel) -> Row {
        const auto error_after = [&](std::uint32_t count) {
            sums.write(std::vector<double>(sums.size()));
            rig.device().run(program->bind(kernel, shape, count, sums));
            return error_of_roots(sums.read(), count);
        };
        const std::uint32_t count = rig.repeats(2048);
        if (!(error_after(count) < 1e-3)) rig.report_wrong(kernel.name);
        return {label,
                {billions({1.0 * count * sums.size(), rig.time(program->bind(kernel, shape, count, sums))}),
                 Figure{error_after(1) / epsilon}}};
    };
    return {
        fmt::format("In {}. \"instruction\" is the form that Quadrel's kernels use", is_double ? "fp64" : "fp32"),
        "form",
        {{"rate", "10^9/s"}, {"largest error", "epsilon"}},
        {row_of("1/sqrt", QUADREL_KERNEL(add_roots_by_division)), row_of("rsqrt", QUADREL_KERNEL(add_roots_by_rsqrt)),
         row_of("instruction", QUADREL_KERNEL(add_roots_by_instruction))}};
}

}  // namespace

Outcome probe_roots(const device::Rig& rig) {
    const Table single = roots_in(rig, false);
    const Table twice = roots_in(rig, true);
    const auto gain = [](const Table& table) {
        return times_as(figure_at(table, "rsqrt", 0), figure_at(table, "1/sqrt", 0));
    };
    const auto error = [](const Table& table) { return rounded(figure_at(table, "rsqrt", 1).value, 2); };
    return {{single, twice},
            fmt::format("rsqrt is {} fast as 1/sqrt in fp32, and {} fast in fp64. Its largest errors are {} and {} "
                        "times the type's epsilon.",
                        gain(single), gain(twice), error(single), error(twice)),
            is_clearly_more(figure_at(single, "rsqrt", 0), figure_at(single, "1/sqrt", 0))
                ? " The compiler may not change one into the other, since 1/sqrt has to round the root and then the "
                  "quotient."
                : ""};
}

}  // namespace quadrel::probe
