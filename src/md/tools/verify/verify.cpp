#include "quadrel/verify.hpp"

#include <fmt/core.h>

#include "md/run/platform.hpp"
#include "md/run/workers.hpp"
#include "md/tools/verify/verifier.hpp"

namespace quadrel {

namespace {

/// The largest system that `verify` takes. The reference sums over all pairs at least three times, at about 10 ns a
/// pair: six minutes at this size.
constexpr std::size_t most_atoms = 150'000;

}  // namespace

Verification verify(const std::filesystem::path& run_file, const Options& options) {
    const md::RunSpec spec =
        md::read_on_all_ranks(md::Reading::whole_run_file, run_file, {.assignments = options.assignments});
    if (spec.system.size() > most_atoms) {
        throw InputError(
            fmt::format("{}: {} atoms are too many to verify, as the reference visits every pair; the limit is {}. "
                        "Verify a smaller system of the same kind, with fewer `cells` or a smaller `replicate`",
                        run_file.string(), spec.system.size(), most_atoms));
    }
    const md::Platform platform(spec, options);
    md::Stepper candidate = platform.start(spec, options);
    if (candidate.schedule().last_step() == 0) tell(options, "note: the run has no steps, so none are compared");
    tell(options, "comparing with the reference, which sums over all pairs: a minute or so for 64,000 atoms");
    return {platform.device_name(), platform.precision_name(),
            md::compare_with_reference(candidate, spec.state, platform.precision())};
}

}  // namespace quadrel
