#pragma once

#include <memory>
#include <string>

#include "device/device.hpp"

namespace quadrel::md {

/// The source of `file`, which is one of this folder's kernel files, such as "moments.kernel.h".
device::Source analysis_source(const std::string& file);

/// One kernel file of the analysis, compiled for a device, with a short way to launch its kernels.
class AnalysisProgram {
public:
    AnalysisProgram(device::Device& device, const std::string& file)
        : device_(device), program_(device.compile(analysis_source(file))) {}

    /// Queues a kernel that loops over `items`.
    template <class Kernel, class... Arguments>
    void run(Kernel kernel, std::size_t items, const Arguments&... arguments) const {
        device_.run(program_->bind(kernel, device_.shape_for_items(items), arguments...));
    }

private:
    device::Device& device_;
    std::shared_ptr<device::Program> program_;
};

}  // namespace quadrel::md
