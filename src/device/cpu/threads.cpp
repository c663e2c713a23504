#include "device/cpu/threads.hpp"

#include <omp.h>

#include <algorithm>
#include <exception>
#include <utility>

#include "kernel/cpu_team.hpp"

namespace quadrel::device {
namespace {

/// Every thread of the team calls this.
void take_part(kernels::Team& team, std::span<const Launch> launches) {
    team.join();
    for (const Launch& launch : launches) {
        launch.on_host();
        team.wait_for_all();
    }
}

/// The threads of an open parallel region. The first does the host's work, and hands launches to the others.
class KeptThreads {
public:
    explicit KeptThreads(int count) : count_(count) {}

    [[nodiscard]] int count() const { return count_; }

    /// For the first thread. With no launches, it dismisses the others.
    void hand_out(std::span<const Launch> launches) {
        launches_ = launches;
        team_.wait_for_all();
        take_part(team_, launches);
    }

    /// For the others.
    void serve() {
        while (true) {
            team_.wait_for_all();
            const std::span<const Launch> launches = launches_;  // the first thread soon sets the next ones
            if (launches.empty()) return;
            take_part(team_, launches);
        }
    }

private:
    int count_;
    kernels::Team team_;
    std::span<const Launch> launches_;
};

/// Those that this thread is the first of.
thread_local KeptThreads* kept_threads = nullptr;

bool are_kept(int threads) {
    return kept_threads != nullptr && kept_threads->count() == threads;
}

}  // namespace

void with_threads_kept(const Device& device, const std::function<void()>& work) {
    const auto threads = static_cast<int>(device.traits().compute_units);
    if (!device.traits().is_host || threads == 1 || are_kept(threads)) return work();

    KeptThreads kept(threads);
    std::exception_ptr failure;  // none may leave a parallel region
#pragma omp parallel num_threads(threads)
    if (omp_get_thread_num() == 0) {
        // `work` may call a user's function, whose own parallel regions must still get their threads.
        const int levels = omp_get_max_active_levels();
        omp_set_max_active_levels(std::max(levels, omp_get_active_level() + 1));
        KeptThreads* const outer = std::exchange(kept_threads, &kept);
        try {
            work();
        } catch (...) {
            failure = std::current_exception();
        }
        kept_threads = outer;
        omp_set_max_active_levels(levels);
        kept.hand_out({});
    } else {
        kept.serve();
    }
    if (failure) std::rethrow_exception(failure);
}

void cpu::run_in_team(std::span<const Launch> launches, int threads) {
    // The team is whole or one thread: OpenMP would end and restart threads to follow any other size.
    const bool worth_sharing =
        std::ranges::any_of(launches, [](const Launch& launch) { return launch.shape.groups > 1; });
    if (worth_sharing && are_kept(threads)) return kept_threads->hand_out(launches);

    kernels::Team team;
#pragma omp parallel num_threads(worth_sharing ? threads : 1)
    take_part(team, launches);
}

}  // namespace quadrel::device
