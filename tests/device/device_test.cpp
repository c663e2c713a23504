#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <fstream>
#include <numeric>
#include <sstream>

#include "base/words.hpp"
#include "device/sample_kernels.h"
#include "quadrel/error.hpp"
#include "support/devices.hpp"

namespace quadrel::device::testing {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::ThrowsMessage;

class OnEveryDevice : public ::testing::TestWithParam<std::string> {
protected:
    [[nodiscard]] std::shared_ptr<Program> compile_samples() const {
        std::ostringstream text;
        text << std::ifstream(SAMPLE_KERNELS).rdbuf();
        return device_->compile({"samples.h", {{"samples.h", text.str()}}, {{"DOUBLE_PRECISION", 1}}});
    }

    std::shared_ptr<Device> device_ = open(GetParam()).device;
};
INSTANTIATE_TEST_SUITE_P(Device, OnEveryDevice, ::testing::ValuesIn(usable_devices()),
                         [](const auto& each) { return label(each.param); });

TEST_P(OnEveryDevice, RecordedLaunchesRunInOrderAndVisitEveryItemOnce) {
    constexpr std::uint32_t count = 300'007;  // more than any grid has threads
    std::vector<Vec3> points(count);
    for (std::uint32_t i = 0; i < count; ++i) points[i] = {1.0 * i, 1, -1};
    const auto buffer = device_->upload(points);
    const auto program = compile_samples();
    const auto mapping = [&](kernels::Affine map) {
        return program->bind(QUADREL_KERNEL(transform), device_->shape_for_items(count), buffer, count, map);
    };

    const auto double_then_shift = device_->record({mapping({{}, 2}), mapping({{1, 2, 3}, 1})});
    double_then_shift();
    double_then_shift();
    for (Vec3& point : points) point = 4 * point + Vec3{3, 6, 9};
    EXPECT_TRUE(buffer.read() == points);
    EXPECT_TRUE(buffer.read_aside() == points);
}

TEST_P(OnEveryDevice, AtomicsLoseNothing) {
    std::vector<std::uint32_t> values(10'000);
    std::iota(values.begin(), values.end(), 5);
    const auto totals = device_->upload(std::vector<std::uint32_t>{0, 999, 0});
    const auto program = compile_samples();
    device_->run(program->bind(QUADREL_KERNEL(gather_totals), device_->shape_for_items(values.size()),
                               device_->upload(values), std::uint32_t{10'000}, totals));
    EXPECT_THAT(totals.read(), ElementsAre(50'045'000, 5, 10'004));
}

TEST_P(OnEveryDevice, WideAtomicsCarryAndBorrow) {
    std::vector<std::int64_t> values(10'000);
    for (std::int64_t i = 0; i < 10'000; ++i) values[i] = (i % 3 == 0 ? i : -i) * 123'456'789'012;
    const auto total = device_->upload(std::vector<std::int64_t>{0});
    const auto unsigned_total = device_->upload(std::vector<std::uint64_t>{0});
    const auto program = compile_samples();
    device_->run(program->bind(QUADREL_KERNEL(add_wide), device_->shape_for_items(values.size()),
                               device_->upload(values), std::uint32_t{10'000}, total, unsigned_total));
    const std::int64_t wanted = std::accumulate(values.begin(), values.end(), std::int64_t{0});
    EXPECT_THAT(total.read(), ElementsAre(wanted));
    EXPECT_THAT(unsigned_total.read(), ElementsAre(static_cast<std::uint64_t>(wanted)));
}

TEST_P(OnEveryDevice, BranchesKeepTheirOrderBetweenWhatComesBeforeAndAfter) {
    constexpr std::uint32_t count = 50'000;
    const auto left = device_->upload(std::vector<Vec3>(count));
    const auto right = device_->upload(std::vector<Vec3>(count));
    const auto program = compile_samples();
    const auto mapping = [&](const Buffer<Vec3>& points, double scale, double shift) {
        return program->bind(QUADREL_KERNEL(transform), device_->shape_for_items(count), points, count,
                             kernels::Affine{{shift, 0, 0}, scale});
    };

    const Launch both = device_->concurrently({{mapping(left, 2, 0), mapping(left, 1, 3)}, {}, {mapping(right, 5, 1)}});
    device_->record({mapping(left, 1, 1), both, both, mapping(left, -1, 0)})();
    device_->run(both);
    device_->run(device_->concurrently({}));
    EXPECT_TRUE(left.read() == std::vector(count, Vec3{-23, 0, 0}));
    EXPECT_TRUE(right.read() == std::vector(count, Vec3{31, 0, 0}));
}

TEST_P(OnEveryDevice, ARecordedLoopRunsUntilItsFlagIsZero) {
    const auto program = compile_samples();
    const auto left = device_->upload(std::vector<Vec3>(1));
    const auto right = device_->upload(std::vector<Vec3>(1));
    const auto counter = device_->allocate<std::uint32_t>(1);
    const Launch count_down = program->bind(QUADREL_KERNEL(count_down), {}, counter);
    const auto shift = [&](const Buffer<Vec3>& point, double x) {
        return program->bind(QUADREL_KERNEL(transform), {}, point, std::uint32_t{1}, kernels::Affine{{x, 0, 0}, 1});
    };
    const Launch both = device_->concurrently({{shift(left, 1)}, {shift(right, 2)}});
    const auto loop =
        device_->record_loops({{in_sequence({shift(left, 100), count_down}), counter, in_sequence({both, count_down})},
                               {shift(right, 1000)}});
    for (const std::uint32_t start : {4U, 1U, 3U}) {
        counter.write({&start, 1});
        loop();
    }
    EXPECT_EQ(left.read().front().x, 305);
    EXPECT_EQ(right.read().front().x, 3010);
}

TEST_P(OnEveryDevice, AnErrorInASourceShowsWhenItsKernelIsFirstNeeded) {
    if (device_->traits().is_host) GTEST_SKIP() << "its kernels were compiled with the program";
    const char* text = "#include \"kernel/dialect.h\"\nKERNEL void wrong(GLOBAL int* x) { *x = unknown_word; }\n";
    const auto program = device_->compile({"wrong.h", {{"wrong.h", text}}, {}});
    EXPECT_THAT([&] { return program->max_group_size("wrong"); }, ThrowsMessage<RunError>(HasSubstr("unknown_word")));
}

TEST_P(OnEveryDevice, TooMuchMemoryIsAnInputError) {
    EXPECT_THAT([&] { device_->allocate<std::byte>(std::size_t{1} << 50); },
                ThrowsMessage<InputError>(HasSubstr("too large for the memory of " + GetParam())));
}

// Suites run on whatever devices are present, so without this a lost driver would only make them fewer.
TEST(Catalogue, TheDevicesThatTheTestsAreAskedToCoverArePresent) {
    const char* asked = std::getenv("QUADREL_TEST_DEVICES");
    for (const std::string_view name : split_words(asked != nullptr ? asked : "cpu opencl"))
        EXPECT_NO_THROW(open(std::string(name))) << name;
}

TEST(Catalogue, AMissingDeviceIsNamed) {
    for (const std::string name : {"cuda:99", "opencl:99", "opencl:x", "metal"}) {
        EXPECT_THAT([&] { open(name); }, ThrowsMessage<InputError>(HasSubstr(name)));
    }
}

TEST(Catalogue, AutoTakesAGpuIfThereIsOneAndSaysWhy) {
    const auto is_usable_gpu = [](const Listing& listing) { return listing.usable && listing.is_gpu; };
    const Opened opened = open("auto");
    EXPECT_EQ(opened.device->name() != "cpu", std::ranges::any_of(list_devices(), is_usable_gpu));
    EXPECT_THAT(opened.reason, HasSubstr("GPU"));
}

TEST(Source, EachFileIsIncludedOnceAndKeepsItsLineNumbers) {
    const Source source{"main.h",
                        {{"main.h", "#include \"a.h\"\n#include \"a.h\"\n#include \"host.hpp\"\nint last;\n"},
                         {"a.h", "#pragma once\nint from_a;\n"}},
                        {{"WIDTH", 3}}};
    const std::string text = source.flattened();
    EXPECT_THAT(text, AllOf(HasSubstr("#define WIDTH 3\n"), HasSubstr("#line 1 \"a.h\"\n\nint from_a;"),
                            HasSubstr("#line 4 \"main.h\"\nint last;"), Not(HasSubstr("#include"))));
    EXPECT_EQ(text.find("from_a"), text.rfind("from_a"));
}

TEST(Source, AnIncludeThatIsNotEmbeddedIsAnError) {
    const Source source{"main.h", {{"main.h", "#include \"missing.h\"\n"}}, {}};
    EXPECT_THAT([&] { return source.flattened(); }, ::testing::ThrowsMessage<RunError>(HasSubstr("missing.h")));
}

}  // namespace
}  // namespace quadrel::device::testing
