#include "md/engine/driver/batch_length.hpp"

#include <gtest/gtest.h>

#include <map>

namespace quadrel::md {
namespace {

constexpr IdleCosts dear_attempts{8, 10, 1};

void learn(BatchLength& length, const std::map<int, std::uint32_t>& rebuilds_by_life) {
    kernels::StepControl after{};
    for (const auto& [life, rebuilds] : rebuilds_by_life) after.list_lives[life] = rebuilds;
    length.learn({}, after);
}

TEST(BatchLength, CoversTheUsualLivesAndNotTheRareLongOnes) {
    BatchLength length;
    EXPECT_EQ(length.best(dear_attempts, 1, 12), 12);
    learn(length, {{0, 500}, {4, 45}, {5, 50}, {6, 5}});
    EXPECT_EQ(length.best(dear_attempts, 1, 12), 5);
    EXPECT_EQ(length.best(dear_attempts, 2, 12), 10);
    EXPECT_EQ(length.best(dear_attempts, 1, 3), 3);
}

TEST(BatchLength, FollowsARunWhoseListsComeToLastLonger) {
    BatchLength length;
    learn(length, {{5, 100000}});
    for (int reading = 0; reading < 5; ++reading) learn(length, {{9, 400}});
    EXPECT_EQ(length.best(dear_attempts, 1, 12), 9);
}

}  // namespace
}  // namespace quadrel::md
