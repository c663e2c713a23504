#include "md/engine/updaters/sampler.hpp"

namespace quadrel::md {

device::Source sampler_source() {
    return engine_source("md/engine/updaters/sampler.kernel.h", {{"DOUBLE_PRECISION", 1}});
}

void Sampler::set_interval(std::int64_t every) {
    every_ = every;
    if (!program_) program_ = atoms_.device().compile(sampler_source());
    atoms_.device().grow(samples_, capacity);
}

std::span<const kernels::SampledTotals> Sampler::fetch(std::size_t count) {
    fetched_.resize(count);
    samples_.memory()->read(fetched_.data(), std::span(fetched_).size_bytes());
    return fetched_;
}

device::Launch Sampler::launch(std::uint32_t index, std::uint32_t /*parity*/) const {
    return program_->bind(QUADREL_KERNEL(take_sample), {1, kernels::SUM_GROUP}, atoms_.control(), totals_.buffer(),
                          box_.buffer(), samples_, every_, index);
}

}  // namespace quadrel::md
