#include "device/spare_threads.hpp"

#include <gmock/gmock.h>

#include <latch>

#include "quadrel/error.hpp"

namespace quadrel::device {
namespace {

std::shared_ptr<Compilation> compilation_of(auto work) {
    return std::make_shared<Compilation>(std::packaged_task<std::string()>(std::move(work)));
}

TEST(SpareThreads, CompileSideBySideAndEachThingOnce) {
    constexpr int count = 3;
    std::latch all_have_begun(count);
    std::atomic<int> runs = 0;
    SpareThreads threads(count);
    std::vector<std::shared_ptr<Compilation>> compilations;
    for (int index = 0; index < count; ++index) {
        threads.offer(compilations.emplace_back(compilation_of([&, index] {
            ++runs;
            all_have_begun.arrive_and_wait();
            return std::to_string(index);
        })));
    }
    all_have_begun.wait();
    for (int index = 0; index < count; ++index) EXPECT_EQ(compilations[index]->result(), std::to_string(index));
    EXPECT_EQ(runs, count);
}

TEST(SpareThreads, WhatIsNeededDoesNotWaitInTheQueueAndWhatIsDroppedIsNotDone) {
    std::latch may_end(1);
    std::latch queue_is_empty(1);
    SpareThreads threads(1);
    const auto slow = compilation_of([&] { return may_end.wait(), "slow"; });
    const auto needed = compilation_of([] { return "needed"; });
    auto dropped = compilation_of([] { return ADD_FAILURE(), "dropped"; });
    const auto last = compilation_of([&] { return queue_is_empty.count_down(), "last"; });
    for (const auto& compilation : {slow, needed, dropped, last}) threads.offer(compilation);

    EXPECT_EQ(needed->result(), "needed");
    dropped.reset();
    may_end.count_down();
    queue_is_empty.wait();
}

TEST(SpareThreads, AFailureGoesToAllWhoAskForTheResult) {
    std::latch has_begun(1);
    SpareThreads threads(1);
    const auto failing = compilation_of([&]() -> std::string {
        has_begun.count_down();
        throw RunError("no such word");
    });
    threads.offer(failing);
    has_begun.wait();
    for (int time = 0; time < 2; ++time)
        EXPECT_THAT([&] { failing->result(); }, ::testing::ThrowsMessage<RunError>("no such word"));
}

}  // namespace
}  // namespace quadrel::device
