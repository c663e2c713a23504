#include "device/profile/profiler.hpp"

#include <cmath>

#include "device/named_range.hpp"
#include "device/profile/limits.hpp"

namespace quadrel::device {

Profiler::Profiler(std::shared_ptr<Device> device)
    : Device(device->traits()), device_(std::move(device)), timer_(device_->make_timer()) {}

void Profiler::describe(const std::string& kernel, const Work& work) {
    work_[kernel] = work;
}

void Profiler::count_busy(const std::string& kernel, std::int64_t launches) {
    busy_[kernel] += launches;
}

void Profiler::start_over() {
    take_spans();
    kernels_.clear();
    busy_.clear();
    units_ = 0;
}

void Profiler::run(const Launch& launch) {
    if (launch.name == nullptr) {
        for (const Launch& part : launch.parts) run(part);
        return;
    }
    auto kernel = kernels_.find(std::string_view(launch.name));
    if (kernel == kernels_.end()) {
        kernel = kernels_.emplace(launch.name, KernelProfile{launch.name}).first;
        kernel->second.resources = device_->resources_of(launch);
    }
    const NamedRange range(launch.name);
    timer_->run(launch);
    queued_.push_back(&kernel->second);
    constexpr std::size_t most_queued = 4096;
    if (queued_.size() == most_queued) take_spans();
}

Fourier Profiler::plan_fourier(const FourierJob& job) {
    Fourier fourier = device_->plan_fourier(job);
    const bool is_along_x = job.axes == FourierJob::Axes::x;
    fourier.forward.name = is_along_x ? "fourier_x_forward" : "fourier_forward";
    fourier.backward.name = is_along_x ? "fourier_x_backward" : "fourier_backward";

    // A real transform of N points takes about 1.5 N log2 N multiply-adds.
    const auto points = static_cast<double>(job.grid_size());
    const double length = is_along_x ? job.points[0] : points / (job.axes == FourierJob::Axes::all ? 1 : job.points[0]);
    Work work{(job.is_double ? 8 : 4) * (points + 2 * static_cast<double>(job.spectrum_size()))};
    (job.is_double ? work.fp64 : work.fp32) = 1.5 * points * std::log2(length);
    describe(fourier.forward.name, work);
    describe(fourier.backward.name, work);
    return fourier;
}

void Profiler::take_spans() {
    const std::vector<Span> spans = timer_->take();
    for (std::size_t index = 0; index < queued_.size(); ++index) {
        KernelProfile& kernel = *queued_[index];
        ++kernel.launches;
        kernel.seconds += spans[index].length;
        kernel.gap_seconds += spans[index].gap;
    }
    queued_.clear();
}

Profile Profiler::report(std::string unit) {
    take_spans();
    const Limits limits = measure_limits(*device_);
    Profile profile{std::move(unit), units_, {}, limits.peak, limits.launch_seconds};
    for (auto [name, kernel] : kernels_) {
        kernel.busy_launches = busy_.contains(name) ? std::min(busy_[name], kernel.launches) : kernel.launches;
        if (const auto each = work_.find(name); each != work_.end()) {
            const auto [bytes, shared_bytes, fp32, fp64] = each->second;
            const auto times = static_cast<double>(kernel.busy_launches);
            kernel.work = {times * bytes, times * shared_bytes, times * fp32, times * fp64};
        }
        limits.judge(kernel);
        profile.kernels.push_back(std::move(kernel));
    }
    std::ranges::sort(profile.kernels, std::greater(), &KernelProfile::seconds);
    return profile;
}

}  // namespace quadrel::device
