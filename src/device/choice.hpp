#pragma once

#include <memory>
#include <string>

#include "device/device.hpp"
#include "quadrel/options.hpp"

namespace quadrel {

/// Passes a line to the user's log, if there is one.
void tell(const Options& options, const std::string& line);

/// `options`, with what they leave open as a file has `stated` it.
Options overriding(Options options, const Options& stated);

}  // namespace quadrel

namespace quadrel::device {

inline constexpr const char* reference_name = "reference";
inline constexpr const char* reference_description = "plain loops in fp64; slow, for checking";

/// What a job is computed on: a device and a precision, or the reference.
class Choice {
public:
    /// Opens what `options` ask for: by default "auto" and "mixed". Throws InputError if that cannot be used.
    explicit Choice(const Options& options, int local_rank = 0);

    /// The CPU, for the reference.
    [[nodiscard]] const std::shared_ptr<Device>& device() const { return device_; }

    [[nodiscard]] bool is_reference() const { return is_reference_; }
    [[nodiscard]] bool is_double() const { return is_double_ || is_reference_; }
    [[nodiscard]] bool device_was_named() const { return why_chosen_.empty(); }

    [[nodiscard]] std::string device_name() const { return is_reference_ ? reference_name : device_->name(); }
    [[nodiscard]] std::string device_description() const;
    [[nodiscard]] std::string precision_name() const { return is_double() ? "double" : "mixed"; }

    /// For a job whose numbers fp32 cannot hold, or that has no use for it. `announce` gives the reason.
    void fall_back_to_double(std::string reason);

    /// As `precision_name` before any such fall back.
    [[nodiscard]] std::string precision_asked_for() const { return why_double_.empty() ? precision_name() : "mixed"; }

    /// For a member of a Batch that shares the present device.
    void use_device(std::shared_ptr<Device> own) { device_ = std::move(own); }

    /// From now on `device` times its kernels. Throws InputError for the reference, which has none.
    Profiler& start_profiling();

    /// Logs the device, why it was chosen, and the precision.
    void announce(const Options& options) const;

private:
    bool is_reference_;
    bool is_double_;
    std::shared_ptr<Device> device_;
    std::string why_chosen_;
    std::string why_double_;  ///< if mixed precision was asked for
};

}  // namespace quadrel::device
