#pragma once

#include <utility>

#include "device/buffer.hpp"
#include "md/model/engine.hpp"

namespace quadrel::md {

/// A state that is held in device memory, by id. The launches that filled the two frames must have finished.
class HeldFrames final : public HeldState {
public:
    HeldFrames(device::Buffer<Vec3> positions, device::Buffer<Vec3> velocities, std::int64_t step)
        : positions_(std::move(positions)), velocities_(std::move(velocities)), step_(step) {}

    [[nodiscard]] State read() const override { return {positions_.read_aside(), velocities_.read_aside(), step_}; }

    [[nodiscard]] const device::Buffer<Vec3>& positions() const { return positions_; }
    [[nodiscard]] const device::Buffer<Vec3>& velocities() const { return velocities_; }

private:
    device::Buffer<Vec3> positions_;
    device::Buffer<Vec3> velocities_;
    std::int64_t step_;
};

}  // namespace quadrel::md
