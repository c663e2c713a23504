#include "device/cuda/cubins.hpp"

#include <gmock/gmock.h>

#include <cstdlib>
#include <latch>

#include "device/cuda/exit_delay.hpp"
#include "support/cuda_compiles.hpp"

namespace quadrel::device::cuda {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

constexpr std::string_view three_kernels = R"(#include "kernel/dialect.h"
// A KERNEL void in_a_comment(int x) { is none.
KERNEL void set_first(GLOBAL float* values) { values[0] = 1; }
#if SMALL
GROUP_KERNEL(32)
void set_second(GLOBAL float* values) { values[1] = 2; }
#else
GROUP_KERNEL(64) void set_second(GLOBAL float* values) { values[1] = WORD; }
#endif
BOUNDED_KERNEL((SMALL ? 32 : 64), 2)
void set_third(GLOBAL float* values,
               float value) {
    values[2] = value;
}
)";

ProgramText text_of_three(bool is_sound, bool is_stacked = false) {
    return ProgramText({"three.h", {{"three.h", three_kernels}}, {{"SMALL", is_sound}}, is_stacked});
}

TEST(ProgramText, FindsEachKernelOnce) {
    EXPECT_THAT(text_of_three(true).kernels(), ::testing::ElementsAre("set_first", "set_second", "set_third"));
}

TEST(Cubins, OnlyAProgramThatIsNewToTheCacheIsCompiledAheadOfNeed) {
    for (const bool is_new : {true, false}) {
        std::atomic<int> compiled = 0;
        SpareThreads threads(1);
        const Compiler counting{[&](const std::string&) { return std::to_string(++compiled); },
                                [&](const std::string&) { return !is_new; }};
        Cubins cubins(text_of_three(true), counting, threads);

        std::latch queue_is_empty(1);
        const auto last = std::make_shared<Compilation>(
            std::packaged_task<std::string()>([&] { return queue_is_empty.count_down(), ""; }));
        threads.offer(last);
        queue_is_empty.wait();
        EXPECT_EQ(compiled, is_new ? 3 : 0);
        EXPECT_EQ(cubins.of("set_first"), is_new ? "3" : "1");
    }
}

using CubinsOfNvrtc = testing::CudaCompilerTest;

TEST_F(CubinsOfNvrtc, EachHasOneKernel) {
    SpareThreads threads(2);
    for (const bool is_stacked : {false, true}) {
        Cubins cubins(text_of_three(true, is_stacked), compiler_for(hopper), threads);
        const std::vector<std::string> kernels = cubins.text().kernels();
        for (const std::string& kernel : kernels) {
            for (const std::string& other : kernels)
                EXPECT_EQ(cubins.of(kernel).find(".text." + other) != std::string::npos, other == kernel) << other;
        }
    }
}

TEST_F(CubinsOfNvrtc, AnErrorNamesItsFileAndLine) {
    SpareThreads threads(1);
    Cubins cubins(text_of_three(false), compiler_for(hopper), threads);
    EXPECT_THAT([&] { cubins.of("set_second"); },
                ::testing::ThrowsMessage<RunError>(
                    AllOf(HasSubstr("three.h(8): error"), HasSubstr("WORD"), Not(HasSubstr("warning")))));
}

TEST(ExitDelay, HoldsUpAnExitBeforeAnyHandlerRuns) {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    const auto exit_early = [] {
        static std::atomic<bool> is_done = false;
        std::latch has_begun(1);
        const std::jthread compiling([&] {
            const auto delay = delay_exit();
            std::atexit([] { std::_Exit(is_done ? 0 : 1); });
            has_begun.count_down();
            std::this_thread::sleep_for(std::chrono::milliseconds(50));
            is_done = true;
        });
        has_begun.wait();
        std::exit(2);
    };
    EXPECT_EXIT(exit_early(), ::testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace quadrel::device::cuda
