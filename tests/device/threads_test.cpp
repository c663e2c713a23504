#include "device/cpu/threads.hpp"

#include <gtest/gtest.h>
#include <omp.h>
#include <sys/resource.h>

#include <atomic>
#include <stdexcept>
#include <thread>

#include "device/catalogue.hpp"
#include "kernel/cpu_team.hpp"

namespace quadrel::device::testing {
namespace {

Launch on_all_threads(std::function<void()> work) {
    Launch launch;
    launch.shape.groups = 2;
    launch.on_host = std::move(work);
    return launch;
}

TEST(KeptThreads, RunEveryLaunchOnceAndInStep) {
    constexpr int threads = 5;
    const auto device = open("cpu", threads).device;
    std::atomic<int> arrivals = 0;
    std::atomic<int> out_of_step = 0;
    const Launch meeting = on_all_threads([&] {
        ++arrivals;
        kernels::Team::own().wait_for_all();
        if (arrivals % threads != 0) ++out_of_step;
    });
    Launch lone;
    lone.on_host = [&] { arrivals += threads; };

    with_threads_kept(*device, [&] {
        for (int round = 0; round < 100; ++round) {
            device->record({meeting, meeting})();
            device->run(lone);
            device->record({})();
            with_threads_kept(*device, [&] { device->run(meeting); });
        }
    });
    EXPECT_EQ(arrivals, 400 * threads);
    EXPECT_EQ(out_of_step, 0);
}

TEST(KeptThreads, PassOnAnExceptionAndLeaveAnotherDeviceItsOwn) {
    const auto device = open("cpu", 2).device;
    std::atomic<int> threads = 0;
    const auto use_another_and_fail = [&] {
        open("cpu", 3).device->run(on_all_threads([&] { ++threads; }));
        throw std::logic_error("failed");
    };
    EXPECT_THROW(with_threads_kept(*device, use_another_and_fail), std::logic_error);
    EXPECT_EQ(threads, 3);
    EXPECT_EQ(omp_get_level(), 0);
}

/// The system counts it as a voluntary switch if a thread sleeps, and not if it spins or yields.
TEST(Team, AThreadThatWaitsLongSleeps) {
    const auto sleeps_so_far = [] {
        rusage usage{};
        getrusage(RUSAGE_THREAD, &usage);
        return usage.ru_nvcsw;
    };
    std::atomic<long> sleeps = 0;
    open("cpu", 2).device->run(on_all_threads([&] {
        const long before = sleeps_so_far();
        if (omp_get_thread_num() == 1) std::this_thread::sleep_for(std::chrono::milliseconds(300));
        kernels::Team::own().wait_for_all();
        if (omp_get_thread_num() == 0) sleeps = sleeps_so_far() - before;
    }));
    EXPECT_GT(sleeps, 0);
}

TEST(TakingTurns, ABranchGivesWayBeforeEachWait) {
    std::string done;
    const auto work = [&](char name) { return host_callback([&done, name] { done += name; }); };
    const auto wait = [&](char name) { return awaiting_callback([&done, name] { done += name; }); };
    const Launch first = in_sequence({work('a'), in_sequence({wait('B'), work('c')}), wait('D')});
    const Launch second = in_sequence({work('x'), wait('Y'), work('z')});
    open("cpu", 1).device->run_with_host_callbacks(taking_turns({first, second, {}}));
    EXPECT_EQ(done, "axBcYzD");
}

}  // namespace
}  // namespace quadrel::device::testing
