#include "device/choice.hpp"

#include <fmt/core.h>

#include <utility>

#include "device/catalogue.hpp"
#include "device/profile/profiler.hpp"
#include "quadrel/error.hpp"

namespace quadrel {

void tell(const Options& options, const std::string& line) {
    if (options.log) options.log(line);
}

Options overriding(Options options, const Options& stated) {
    if (!options.device) options.device = stated.device;
    if (!options.precision) options.precision = stated.precision;
    if (!options.threads) options.threads = stated.threads;
    return options;
}

}  // namespace quadrel

namespace quadrel::device {

Choice::Choice(const Options& options, int local_rank)
    : is_reference_(options.device == reference_name), is_double_(options.precision == "double") {
    if (options.precision && !is_double_ && options.precision != "mixed") {
        throw InputError(fmt::format(R"(precision must be "double" or "mixed", not "{}")", *options.precision));
    }
    // More than any machine has. OpenMP ends the process if it cannot start the threads that it is asked for.
    constexpr int most_threads = 4096;
    if (options.threads && (*options.threads < 1 || *options.threads > most_threads)) {
        throw InputError(fmt::format("threads must be from 1 to {}, not {}", most_threads, *options.threads));
    }
    Opened opened =
        open(is_reference_ ? "cpu" : options.device.value_or("auto"), options.threads.value_or(0), local_rank);
    device_ = std::move(opened.device);
    why_chosen_ = std::move(opened.reason);
}

std::string Choice::device_description() const {
    return is_reference_ ? reference_description : device_->description();
}

void Choice::fall_back_to_double(std::string reason) {
    if (is_double()) return;
    is_double_ = true;
    why_double_ = std::move(reason);
}

Profiler& Choice::start_profiling() {
    if (is_reference_) throw InputError("the reference has no kernels to profile; choose another device");
    device_ = std::make_shared<Profiler>(device_);
    return *device_->profiler();
}

void Choice::announce(const Options& options) const {
    if (!device_was_named()) tell(options, fmt::format("auto chose {}: {}", device_name(), why_chosen_));
    tell(options, fmt::format("device {} ({}), {} precision{}", device_name(), device_description(), precision_name(),
                              why_double_.empty() ? "" : " in place of mixed, since " + why_double_));
}

}  // namespace quadrel::device
