#include "md/run/platform.hpp"

#include <fmt/core.h>

#include "device/catalogue.hpp"
#include "md/run/crew.hpp"
#include "quadrel/devices.hpp"

namespace quadrel::md {

namespace {

Options options_in(const RunSpec& spec) {
    return {spec.device, spec.precision == Precision::full ? "double" : "mixed", spec.threads, {}};
}

}  // namespace

Log log_of(const Options& options) {
    return options.log ? options.log : Log(keep_quiet);
}

void tell_notes(const RunSpec& spec, const Options& options) {
    for (const std::string& note : spec.notes) tell(options, "note: " + note);
}

Platform::Platform(const RunSpec& spec, const Options& options)
    : Choice(choose_for_rank(overriding(options, options_in(spec)))) {}

void Platform::introduce(const RunSpec& spec, const Options& options) const {
    announce(options);
    if (!crew().is_alone()) tell(options, fmt::format("{} ranks, each with a device of that kind", crew().size()));
    tell(options, fmt::format("{} atoms, seed {}{}", spec.system.size(), spec.seed,
                              spec.seed_was_drawn ? " (drawn; set `seed` in the run file to repeat a run)" : ""));
}

Stepper Platform::load(const RunSpec& spec, const Options& options) const {
    return {spec.system, spec.state, Schedule(spec.stages),
            start_with_crew(spec, *this, overriding(options, options_in(spec))), log_of(options)};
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
