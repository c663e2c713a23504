#include "md/run/platform.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "device/catalogue.hpp"
#include "device/cpu/threads.hpp"
#include "md/engine/core/device_atoms.hpp"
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

/// What makes this run slower on several ranks than their share of the work would say.
std::vector<const char*> lost_on_several_ranks(const RunSpec& spec, const device::Choice& choice) {
    const System& system = spec.system;
    const bool is_cpu = choice.is_reference() || choice.device()->traits().is_host;
    const auto in_any_stage = [&](auto has) { return std::ranges::any_of(spec.stages, has); };
    std::vector<const char*> losses;
    if (!is_cpu) losses.push_back("there are no step graphs, and the forces of a step are found one after another");
    if (!is_cpu && !(choice.device_name().starts_with("cuda") && all_ranks().takes_cuda_memory()))
        losses.push_back("messages go through the host's memory, since this MPI does not read the device's");
    if (system.has_collisions() || system.grains || (!is_cpu && !is_molecular(system)))
        losses.push_back("every step of this system ends with all ranks waiting to agree on the next");
    if (system.force_field.range() == no_cutoff) losses.push_back("with no cutoff, each has ghosts of all atoms");
    if (in_any_stage([](const Stage& stage) { return stage.minimize.has_value(); }))
        losses.push_back("the first rank minimises, and the others only help with the forces");
    return losses;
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
    if (const comm::Communicator& ranks = all_ranks(); !ranks.is_alone()) {
        tell(options,
             fmt::format("{} ranks under {}, each with a device of that kind", ranks.size(), ranks.library_name()));
        for (const char* loss : lost_on_several_ranks(spec, *this))
            tell(options, fmt::format("note: on several ranks, {}", loss));
    }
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
