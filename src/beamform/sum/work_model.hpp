#pragma once

#include "device/profile/profiler.hpp"
#include "quadrel/scan.hpp"

namespace quadrel::ultrasound {

/// What the kernels have to do for a scan, so that a profile can give their ideal times.
class WorkModel {
public:
    WorkModel(const Scan& scan, bool is_double);

    /// After a launch for so many frames.
    void book(device::Profiler& profiler, std::size_t frames, double share_of_taps_loaded);

private:
    bool is_double_;
    double recorded_bytes_;  ///< of a frame, as are the next three
    double prepared_bytes_;
    double image_bytes_;
    double samples_;
    double paths_;      ///< from a point to an element within its aperture
    double transmits_;  ///< that count at a point, on average
    double taps_;
    double parts_;  ///< of a sample: 2 for IQ

    double launches_ = 0;
    double frames_ = 0;
    double taps_loaded_ = 0;
};

}  // namespace quadrel::ultrasound
