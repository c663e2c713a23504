#pragma once

#include <gtest/gtest.h>

#include <regex>

#include "device/cuda/compiler.hpp"
#include "device/cuda/program_text.hpp"
#include "quadrel/error.hpp"

namespace quadrel::device::testing {

/// NVRTC needs no GPU, so kernels are compiled wherever the toolkit is installed.
class CudaCompilerTest : public ::testing::Test {
protected:
    static constexpr int hopper = 90;

    void SetUp() override {
        try {
            cuda::compiler_version_for(hopper);
        } catch (const InputError& error) {
            GTEST_SKIP() << error.what();
        }
    }

    /// One text for all kernels, which compiles faster on few cores than a text for each.
    static std::string whole_text(const Source& source) {
        const cuda::ProgramText text(source);
        return text.keeping(text.kernels());
    }

    static void expect_kernel(const Source& source, const std::string& name) {
        EXPECT_NE(cuda::compiler_for(hopper).compile(whole_text(source)).find(name), std::string::npos);
    }

    /// Every kernel of the source must have been rewritten.
    static void expect_stacked_kernel(const Source& plain_source, const std::string& name) {
        Source source = plain_source;
        source.is_stacked = true;
        expect_kernel(source, name);
        const std::regex plain(R"(\n *\w*KERNEL\b[^;{]*\bvoid \w+\((?!STACK_PARAMETERS))");
        EXPECT_FALSE(std::regex_search(whole_text(source), plain));
    }
};

}  // namespace quadrel::device::testing
