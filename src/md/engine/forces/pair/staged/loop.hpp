#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "md/engine/core/device_atoms.hpp"
#include "md/engine/forces/pair/staged/loop.kernel.h"

namespace quadrel::md {

/// The tables and the launch shape of the staged loop of loop.kernel.h. The atoms must be in open space, on one rank,
/// and have no cells.
class StagedLoop {
public:
    /// `classes` is by id, and `rows` has NUMBERS_IN_ROW numbers for each pair of classes, or more.
    StagedLoop(const DeviceAtoms& atoms, bool is_double, const std::vector<std::uint32_t>& classes,
               std::size_t class_count, std::span<const double> rows);

    /// The number of parts that a measurement of so many atoms fills.
    static std::size_t parts_for(const device::Traits& traits, std::size_t atoms);

    /// Binds a kernel that takes ATOM_PARAMETERS and STAGED_PARAMETERS before the `rest`.
    template <class Kernel, class... Arguments>
    [[nodiscard]] device::Launch bind(device::Program& program, Kernel kernel, const Arguments&... rest) const {
        return atoms_.bind(program, kernel, launch_shape_, shape_, classes_, by_class_, rows_, rest...);
    }

private:
    const DeviceAtoms& atoms_;
    kernels::StagedShape shape_{};
    device::Shape launch_shape_;
    device::Buffer<std::uint32_t> classes_;
    device::Buffer<std::uint32_t> by_class_;
    device::Buffer<std::uint8_t> rows_;
};

}  // namespace quadrel::md
