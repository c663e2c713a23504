#pragma once

#include <map>
#include <memory>
#include <string>

#include "device/cuda/compiler.hpp"
#include "device/cuda/program_text.hpp"
#include "device/spare_threads.hpp"

namespace quadrel::device::cuda {

/// The machine code of a program, as a cubin for each kernel. NVRTC takes the kernels of one text in turn, and some
/// take it seconds. Apart, they compile side by side, and nothing waits for a kernel that it does not use.
class Cubins {
public:
    /// Returns at once. If the program is new to the cache, it offers all kernels to `threads`.
    Cubins(ProgramText text, Compiler compiler, SpareThreads& threads);

    [[nodiscard]] const ProgramText& text() const { return *text_; }

    /// Waits for this kernel alone, and throws a RunError if it does not compile. For one thread at a time.
    const std::string& of(const std::string& kernel);

private:
    const std::shared_ptr<Compilation>& compilation_of(const std::string& kernel);

    std::shared_ptr<const ProgramText> text_;  ///< shared with the compilations, which may outlast this object
    Compiler compiler_;
    std::map<std::string, std::shared_ptr<Compilation>> compilations_;
};

}  // namespace quadrel::device::cuda
