#include "device/cuda/cubins.hpp"

#include <algorithm>
#include <array>

namespace quadrel::device::cuda {

Cubins::Cubins(ProgramText text, Compiler compiler, SpareThreads& threads)
    : text_(std::make_shared<const ProgramText>(std::move(text))), compiler_(std::move(compiler)) {
    // A program's own kernels stand last, after those of the files that it includes. They are the likeliest to be
    // needed, and mostly the slowest to compile, so they go first.
    const std::vector<std::string> kernels = text_->kernels();

    // If the cache has the first, an earlier run has left there what it needed. Any others would likely be compiled in
    // vain, and hold up the end of a short run.
    if (kernels.empty() || compiler_.has_cached(text_->keeping(std::array{kernels.back()}))) return;
    std::for_each(kernels.rbegin(), kernels.rend(), [&](const auto& kernel) { threads.offer(compilation_of(kernel)); });
}

const std::string& Cubins::of(const std::string& kernel) {
    return compilation_of(kernel)->result();
}

const std::shared_ptr<Compilation>& Cubins::compilation_of(const std::string& kernel) {
    std::shared_ptr<Compilation>& compilation = compilations_[kernel];
    if (!compilation) {
        compilation = std::make_shared<Compilation>(
            std::packaged_task<std::string()>([text = text_, compile = compiler_.compile, kernel] {
                return compile(text->keeping(std::array{kernel}));
            }));
    }
    return compilation;
}

}  // namespace quadrel::device::cuda
