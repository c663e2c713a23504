#include "device/batch/batch.hpp"

#include <algorithm>

#include "device/back_ends.hpp"
#include "device/batch/meeting.hpp"
#include "device/cpu/threads.hpp"

namespace quadrel::device {

Batch::Batch(const std::shared_ptr<Device>& device, std::size_t members) : devices_(members, device) {
    const Traits& traits = device->traits();
    std::size_t threads = 1;
    if (traits.stacks_launches && members > 1) {
        threads = members;
        meeting_ = std::make_unique<Meeting>(device, members);
        for (std::size_t member = 0; member < members; ++member) devices_[member] = meeting_->make_device(member);
    } else if (traits.is_host && device->profiler() == nullptr) {
        threads = std::min(members, traits.compute_units);
        for (std::shared_ptr<Device>& own : devices_) own = cpu::open(static_cast<int>(traits.compute_units / threads));
    }
    pool_ = std::make_unique<ThreadPool>(threads);
}

Batch::~Batch() = default;

void Batch::for_each(const std::function<void(std::size_t)>& job, const std::function<void()>& watch) {
    if (!meeting_) {
        const auto with_own_threads = [&](std::size_t member) {
            with_threads_kept(*devices_[member], [&] { job(member); });
        };
        return pool_->for_each(size(), with_own_threads, watch);
    }
    const auto until_leaving = [&](std::size_t member) {
        const std::shared_ptr<void> leaving(nullptr, [this](void* /*nothing*/) { meeting_->leave(); });
        job(member);
    };
    meeting_->open();
    pool_->for_each(size(), until_leaving, watch);
}

}  // namespace quadrel::device
