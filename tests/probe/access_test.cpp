#include <fmt/core.h>
#include <gmock/gmock.h>

#include <array>
#include <numeric>
#include <random>
#include <set>

#include "quadrel/probe.hpp"

namespace quadrel::probe {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

Cost cost_of(const std::string& index, int bytes = 4, int lanes = 32, int banks = 32) {
    return predict({index, bytes, lanes, banks}).cost;
}

TEST(Warp, AStrideConflictsByItsCommonFactorWithTheBanks) {
    for (const int banks : {16, 31, 32, 64}) {
        for (int stride = 1; stride <= 130; ++stride) {
            EXPECT_EQ(cost_of(fmt::format("tid*{}+5", stride), 4, banks, banks).ways, std::gcd(stride, banks));
        }
    }
}

TEST(Warp, KnownPatterns) {
    struct Known {
        const char* index;
        int bytes, ways, passes, sectors;
    };
    for (const auto& [index, bytes, ways, passes, sectors] : std::vector<Known>{{"tid", 4, 1, 1, 4},
                                                                                {"tid+1", 4, 1, 1, 5},
                                                                                {"7", 4, 1, 1, 1},
                                                                                {"tid*9", 4, 1, 1, 32},
                                                                                {"tid/2*32", 4, 16, 16, 16},
                                                                                {"tid", 1, 1, 1, 1},
                                                                                {"tid*4", 1, 1, 1, 4},
                                                                                {"tid*8", 1, 2, 2, 8},
                                                                                {"tid", 2, 1, 1, 2},
                                                                                {"tid", 8, 1, 2, 8},
                                                                                {"tid*2", 8, 2, 4, 16},
                                                                                {"tid/2", 8, 1, 1, 4},
                                                                                {"tid%16", 8, 1, 2, 4},
                                                                                {"tid", 16, 1, 4, 16},
                                                                                {"tid*8", 16, 8, 32, 32},
                                                                                {"0", 16, 1, 2, 1},
                                                                                {"tid", 12, 1, 3, 12},
                                                                                {"tid", 3, 1, 3, 3},
                                                                                {"2", 12, 1, 3, 2}}) {
        const Cost cost = cost_of(index, bytes);
        EXPECT_EQ(std::tie(cost.ways, cost.passes, cost.sectors), std::tie(ways, passes, sectors))
            << index << ", " << bytes << " bytes";
    }
}

std::string random_index(std::mt19937& random) {
    std::array<unsigned, 5> picks{};
    for (unsigned& pick : picks) pick = random();
    return fmt::format("tid % {} * {} + tid / {} * {} + {}", 1 + picks[0] % 32, 1 << picks[1] % 8, 1 + picks[2] % 16,
                       picks[3] % 40, picks[4] % 9);
}

TEST(Warp, SectorsAreThoseOfTheBytesAndNoCostIsBelowItsLeast) {
    std::mt19937 random(2);
    for (int trial = 0; trial < 300; ++trial) {
        const int bytes = 1 + trial % 16;
        const AccessReport report = predict({random_index(random), bytes});
        std::set<std::int64_t> sectors;
        for (const Lane& lane : report.lanes) {
            for (int byte = 0; byte < bytes; ++byte) sectors.insert((lane.index * bytes + byte) / 32);
        }
        const Cost& cost = report.cost;
        EXPECT_EQ(cost.sectors, static_cast<int>(sectors.size()));
        EXPECT_GE(cost.sectors, cost.least_sectors);
        EXPECT_EQ(cost.passes == cost.least_passes, cost.ways == 1);
        EXPECT_EQ(cost_of(report.access.index + " + 128", bytes).passes, cost.passes);
    }
}

TEST(Warp, TheCostliestOfTheBlockIsReported) {
    const AccessReport report = predict({.index = "tid % 32 << tid / 32 % 3", .block = {128}});
    EXPECT_EQ(std::tie(report.warp, report.warps, report.cost.ways), std::tuple(2, 4, 4));
    EXPECT_EQ(report.lanes.at(3).index, 12);
}

TEST(Warp, AStructTakesAsManyInstructionsAsItsAlignmentDemands) {
    const auto cost_with = [](const std::string& declarations) {
        const Cost cost = predict({.index = "a[tid]", .declarations = declarations}).cost;
        return std::tuple(cost.instructions, cost.passes, cost.sectors, cost.requested_sectors);
    };
    EXPECT_EQ(cost_with("struct { float x, y, z, w; } a[32]"), std::tuple(4, 16, 16, 64));
    EXPECT_EQ(cost_with("struct __align__(16) { float x, y, z, w; } a[32]"), std::tuple(1, 4, 16, 16));
    EXPECT_EQ(cost_with("typedef struct { float x, y, z; } __align__(16) P; P* a"), std::tuple(1, 4, 16, 16));
    EXPECT_EQ(cost_with("float3 a[32]"), std::tuple(3, 3, 12, 36));
}

TEST(Warp, OnlyAReadMergesThePhasesOfLanesInPairs) {
    EXPECT_EQ(predict({.index = "tid / 2", .bytes = 16}).cost.passes, 2);
    EXPECT_EQ(predict({.index = "tid / 2", .bytes = 16, .is_write = true}).cost.passes, 4);
}

/// The question that a user asks after following the cure.
Access after(const Cure& cure, Access access) {
    access.index = cure.index;
    if (!cure.declaration.empty()) access.declarations = cure.declaration;
    return access;
}

int price_of(const AccessReport& report) {
    return report.memory == Memory::shared ? report.cost.passes : report.cost.sectors;
}

TEST(Cures, CostWhatTheySayAndKeepElementsApart) {
    std::mt19937 random(3);
    int cures = 0;
    for (int trial = 0; trial < 300; ++trial) {
        Access access{.index = random_index(random), .memory = trial % 2 ? Memory::global : Memory::shared};
        const char* type = std::array{"char", "short", "float", "double", "float4"}[trial % 5];
        if (trial % 3 == 0) access.bytes = 1 << trial % 5;
        if (trial % 3 == 1) {
            access.index = fmt::format("a[{}]", access.index);
            access.declarations = fmt::format("{} a[8192]", type);
        }
        if (trial % 3 == 2) {
            const int row = 8 * (1 + random() % 8);
            access.index = fmt::format("a[({0}) / {1}][({0}) % {1}]", access.index, row);
            access.declarations = fmt::format("{} a[1024][{}]", type, row);
        }
        const AccessReport before = predict(access);
        for (const Cure& cure : before.cures) {
            const AccessReport cured = predict(after(cure, access));
            EXPECT_EQ(std::tie(cured.cost.passes, cured.cost.sectors), std::tie(cure.cost.passes, cure.cost.sectors))
                << cure.index;
            EXPECT_GT(cure.predicted_gain, 1);
            EXPECT_DOUBLE_EQ(cure.predicted_gain * price_of(cured), price_of(before));
            for (std::size_t a = 0; a < 32; ++a) {
                for (std::size_t b = 0; b < a; ++b) {
                    ASSERT_EQ(cured.lanes[a].index == cured.lanes[b].index,
                              before.lanes[a].index == before.lanes[b].index)
                        << cure.index;
                }
            }
            ++cures;
        }
    }
    EXPECT_GT(cures, 200);
}

std::vector<std::string> advice_for(const Access& access) {
    std::vector<std::string> advice;
    for (const Cure& cure : predict(access).cures) advice.push_back(cure.advice);
    return advice;
}

TEST(Cures, TheUsualOnesAreFound) {
    const std::vector<Cure> column = predict({"tid*32"}).cures;
    ASSERT_EQ(column.size(), 3U);
    EXPECT_EQ(column[0].advice, "Pad each row of 32 elements to 33");
    for (const Cure& cure : column) EXPECT_EQ(std::tie(cure.cost.ways, cure.predicted_gain), std::tuple(1, 32));
    EXPECT_EQ(predict({.index = "tid*9+2", .memory = Memory::global}).cures.at(0).cost.sectors, 4);
    EXPECT_EQ(predict({.index = "tid+1", .memory = Memory::global}).cures.at(0).index, "(tid+1) + 31");
}

TEST(Cures, SayWhenTheArrayOutgrowsStaticSharedMemory) {
    const auto padding_of = [](const char* declaration) {
        return advice_for({.index = "t[tid][0]", .declarations = declaration}).front();
    };
    EXPECT_THAT(padding_of("__shared__ float t[96][128]"), ::testing::HasSubstr("49536 bytes"));
    EXPECT_EQ(padding_of("__shared__ float t[64][128]"), "Pad each row of 128 elements to 129");
}

TEST(Cures, ThereAreNoneWithoutAConflict) {
    for (const char* index : {"tid", "tid*33", "tid*9", "7"}) EXPECT_THAT(advice_for({index}), IsEmpty()) << index;
    EXPECT_THAT(advice_for({.index = "tid", .bytes = 36, .member = Member{8, 4}}), IsEmpty());
    EXPECT_THAT(advice_for({.index = "t[tid][0]", .declarations = "__shared__ float t[32][33]"}), IsEmpty());
    EXPECT_THAT(advice_for({.index = "blockIdx.x * blockDim.x + threadIdx.x", .block = {256}}), IsEmpty());
}

TEST(Cures, AreForTheMemoryThatTheArrayIsIn) {
    const auto memory_of = [](const Access& access) {
        const AccessReport report = predict(access);
        return std::pair(report.memory, report.is_memory_assumed);
    };
    EXPECT_EQ(memory_of({"tid"}), std::pair(Memory::shared, true));
    EXPECT_EQ(memory_of({"blockIdx.x + tid"}), std::pair(Memory::global, true));
    EXPECT_EQ(memory_of({.index = "a[tid]", .declarations = "float* a"}), std::pair(Memory::global, false));
    EXPECT_EQ(memory_of({.index = "a[blockIdx.x]", .declarations = "extern __shared__ int a[]"}),
              std::pair(Memory::shared, false));
    EXPECT_EQ(memory_of({.index = "a[tid]", .declarations = "float* a", .memory = Memory::shared}),
              std::pair(Memory::shared, false));
}

TEST(Cures, OfATileHoldForEveryWarp) {
    const Access tile{.index = "t[threadIdx.x][threadIdx.y]", .block = {16, 16}, .declarations = "float t[16][16]"};
    const std::vector<Cure> cures = predict(tile).cures;
    ASSERT_EQ(cures.size(), 3U);
    EXPECT_EQ(cures[0].declaration, "float t[16][18]");  // a warp spans two columns, so 17 would leave a conflict
    for (const Cure& cure : cures) EXPECT_EQ(predict(after(cure, tile)).cost.passes, cure.cost.passes) << cure.index;
}

TEST(Cures, OfAStructPadItOrTakeItApart) {
    const std::vector<Cure> cures =
        predict({.index = "p[tid].b", .declarations = "struct { float a, b, c[6]; } p[32]"}).cures;
    ASSERT_GE(cures.size(), 2U);
    EXPECT_EQ(std::tie(cures[0].advice, cures[0].bytes), std::tuple("Pad the struct from 32 to 36 bytes", 36));
    EXPECT_EQ(std::tie(cures[1].declaration, cures[1].index), std::tuple("float p_b[32]", "p_b[tid]"));
    EXPECT_THAT(advice_for({.index = "p[tid]", .declarations = "struct { float x, y, z, w; } *p", .is_write = true}),
                ElementsAre("Declare the struct with __align__(16), so that it has 16 bytes"));
}

TEST(Cures, AWalkDownAColumnSwapsTheThreads) {
    const Access column{.index = "a[threadIdx.x * 1024 + threadIdx.y]", .block = {16, 16}, .declarations = "float* a"};
    const Cure cure = predict(column).cures.at(0);
    EXPECT_EQ(cure.index, "a[threadIdx.y * 1024 + threadIdx.x]");
    EXPECT_EQ(std::tuple(predict(after(cure, column)).cost.sectors, cure.cost.sectors), std::tuple(4, 4));
}

TEST(Cures, AGatherSortsItsIndexArray) {
    std::vector<std::int64_t> order(4096);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::shuffle(order, std::mt19937(4));
    Access gather{.index = "data[order[tid]]", .declarations = "float* data", .index_arrays = {{"order", order}}};
    EXPECT_THAT(advice_for(gather), ElementsAre("Sort the index array order"));
    EXPECT_EQ(predict(gather).cures.at(0).cost.sectors, 4);
    gather.index_arrays["order"].back() = -1;
    EXPECT_THAT(advice_for(gather), IsEmpty());
}

}  // namespace
}  // namespace quadrel::probe
