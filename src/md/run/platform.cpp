#include "md/run/platform.hpp"

#include <fmt/core.h>

#include "device/catalogue.hpp"
#include "device/cpu/threads.hpp"
#include "md/engine/core/pair_arithmetic.hpp"
#include "md/run/workers.hpp"
#include "quadrel/devices.hpp"

namespace quadrel::md {

namespace {

/// Why the engine would do its pair arithmetic in fp64 even in mixed precision; null if it would not.
const char* obstacle_to_fp32(const RunSpec& spec) {
    const System& system = spec.system;
    const double range = system.force_field.range();
    if (range == 0) return nullptr;  // there are no pair forces
    if (PairArithmetic(system.force_field, Precision::mixed).double_precision || !atoms_suit_fp32(system))
        return "fp32 cannot hold these sizes, energies or charges";
    if (range == no_cutoff && (system.has_collisions() || !all_ranks().is_alone()))
        return system.has_collisions() ? "there are collisions and no cutoff" : "there are several ranks and no cutoff";
    return nullptr;
}

}  // namespace

Log log_of(const Options& options) {
    return options.log ? options.log : Log(keep_quiet);
}

Options options_for(const RunSpec& spec, const Options& options) {
    return overriding(options, {spec.device, spec.precision == Precision::fp64 ? "double" : "mixed", spec.threads, {}});
}

void tell_notes(const RunSpec& spec, const Options& options) {
    for (const std::string& note : spec.notes) tell(options, "note: " + note);
    for (const std::string& warning : spec.warnings) tell(options, "warning: " + warning);
}

Platform::Platform(const RunSpec& spec, const Options& options) : Choice(choose_for_rank(options_for(spec, options))) {
    if (const char* obstacle = is_double() ? nullptr : obstacle_to_fp32(spec)) fall_back_to_double(obstacle);
}

void Platform::keeping_threads(const std::function<void()>& work) const {
    is_reference() ? work() : device::with_threads_kept(*device(), work);
}

void Platform::introduce(const RunSpec& spec, const Options& options) const {
    announce(options);
    if (!all_ranks().is_alone())
        tell(options, fmt::format("{} ranks, each with a device of that kind", all_ranks().size()));
    tell(options, fmt::format("{} atoms, seed {}{}", spec.system.size(), spec.seed,
                              spec.seed_was_drawn ? " (drawn; set `seed` in the run file to repeat a run)" : ""));
}

Stepper Platform::load(const RunSpec& spec, const Options& options) const {
    return {spec.system, spec.state, Schedule(spec.stages), start_on_all_ranks(spec, *this, options_for(spec, options)),
            log_of(options)};
}

Stepper Platform::start(const RunSpec& spec, const Options& options) const {
    tell_notes(spec, options);
    introduce(spec, options);
    return load(spec, options);
}

}  // namespace quadrel::md

std::vector<quadrel::DeviceInfo> quadrel::list_devices() {
    std::vector<DeviceInfo> devices;
    for (const device::Listing& listing : device::list_devices()) {
        devices.push_back({listing.name, listing.usable, listing.is_gpu, listing.detail});
    }
    devices.push_back({device::reference_name, true, false, device::reference_description});
    return devices;
}
