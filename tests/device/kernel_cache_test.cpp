#include "device/kernel_cache.hpp"

#include <gtest/gtest.h>

#include "support/scratch_folder.hpp"

namespace quadrel::device {
namespace {

class KernelCache : public ::testing::Test {
protected:
    static std::string binary_for(const std::string& recipe) { return std::string("\0\n\xFF", 3) + recipe; }

    void expect_binary(const std::filesystem::path& folder, const std::string& recipe) {
        const auto compile = [&] {
            ++compilations_;
            return binary_for(recipe);
        };
        EXPECT_EQ(cached(folder, recipe, compile), binary_for(recipe));
    }

    quadrel::testing::ScratchFolder scratch_;
    std::filesystem::path folder_ = scratch_.path() / "cache";
    int compilations_ = 0;
};

TEST_F(KernelCache, EachRecipeIsCompiledOnce) {
    for (const char* recipe : {"one", "two", "one", "two"}) expect_binary(folder_, recipe);
    EXPECT_EQ(compilations_, 2);
    EXPECT_TRUE(is_cached(folder_, "one"));
    EXPECT_FALSE(is_cached(folder_, "three"));
}

TEST_F(KernelCache, ACutEntryIsMadeAnew) {
    expect_binary(folder_, "one");
    const std::filesystem::path entry = *std::filesystem::directory_iterator(folder_);
    std::filesystem::resize_file(entry, std::filesystem::file_size(entry) - 1);
    expect_binary(folder_, "one");
    expect_binary(folder_, "one");
    EXPECT_EQ(compilations_, 2);
}

TEST_F(KernelCache, AFolderThatCannotBeMadeOnlyCostsTime) {
    const std::filesystem::path below_a_file = scratch_.write("file", "") / "cache";
    expect_binary(below_a_file, "one");
    expect_binary(below_a_file, "one");
    EXPECT_EQ(compilations_, 2);
}

}  // namespace
}  // namespace quadrel::device
