#include "md/engine/minimise/device_space.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "md/engine/core/device_atoms.hpp"
#include "md/engine/core/frame_pool.hpp"
#include "md/engine/core/partial_sums.hpp"
#include "md/engine/minimise/device_space.kernel.h"
#include "md/physics/constraints/constraint_groups.hpp"
#include "quadrel/error.hpp"

namespace quadrel::md {
namespace {

std::vector<std::uint8_t> which_move(const System& system) {
    std::vector<std::uint8_t> moves(system.size());
    std::ranges::transform(system.masses, moves.begin(), [](double mass) { return mass > 0 ? 1 : 0; });
    return moves;
}

class DeviceSpace final : public MinimizerSpace {
public:
    DeviceSpace(device::Device& device, const System& system, const Box& box, EvaluateOnDevice evaluate)
        : device_(device),
          count_(static_cast<std::uint32_t>(system.size())),
          is_flat_(system.dimensions == 2),
          box_(kernels::make_lattice(box.vectors, Images(box).to_fractions())),
          evaluate_(std::move(evaluate)),
          program_(device.compile(minimizer_source())),
          pool_(device),
          moves_(device.upload(which_move(system))),
          constraint_groups_(device.upload(find_constraint_groups(system))),
          failures_(device.allocate<std::uint32_t>(1)),
          products_(device, count_, 4, 512),
          squares_(device.allocate<double>(std::min<std::size_t>(count_, 2048))) {}

    AtomVectors upload(std::vector<Vec3> vectors) override {
        const Frame frame = new_frame();
        frame.write(vectors);
        return {frame.memory()};
    }

    std::vector<Vec3> download(const AtomVectors& vectors) override { return frame_of(vectors).read(); }

    AtomVectors combine(double a_factor, const AtomVectors& a, double b_factor, const AtomVectors& b) override {
        const Frame sum = new_frame();
        run(QUADREL_KERNEL(combine_vectors), count_, a_factor, frame_of(a), b_factor, frame_of(b), count_, sum);
        return {sum.memory()};
    }

    double dot(const AtomVectors& a, const AtomVectors& b) override {
        device_.run(program_->bind(QUADREL_KERNEL(sum_products), products_.shape(), frame_of(a), frame_of(b), count_,
                                   products_.parts(), products_.count()));
        const std::vector<double> parts = products_.parts().read();
        return std::accumulate(parts.begin(), parts.end(), 0.0);
    }

    double longest(const AtomVectors& vectors) override {
        run(QUADREL_KERNEL(find_longest), squares_.size(), frame_of(vectors), count_, squares_,
            static_cast<std::uint32_t>(squares_.size()));
        return std::sqrt(std::ranges::max(squares_.read()));
    }

    AtomVectors allowed_part(const AtomVectors& positions, const AtomVectors& vectors) override {
        const Frame allowed = new_frame();
        run(QUADREL_KERNEL(drop_fixed_parts), count_, frame_of(vectors), moves_, is_flat_ ? 1 : 0, count_, allowed);
        run_on_groups(QUADREL_KERNEL(project_onto_constraints), positions, allowed);
        return {allowed.memory()};
    }

    std::optional<AtomVectors> moved(const AtomVectors& from, const AtomVectors& move) override {
        const AtomVectors positions = combine(1, from, 1, move);
        failures_.write(std::array{0U});
        run_on_groups(QUADREL_KERNEL(shake_onto_constraints), from, frame_of(positions), failures_);
        return failures_.read().front() == 0 ? std::optional(positions) : std::nullopt;
    }

    AtomVectors forces_at(const AtomVectors& positions, Measurement& sums) override {
        if (!std::isfinite(dot(positions, positions))) throw RunError("cannot minimise: a position is not finite");
        const Frame forces = new_frame();
        sums = evaluate_(frame_of(positions), forces);
        return {forces.memory()};
    }

private:
    using Frame = device::Buffer<Vec3>;

    Frame new_frame() { return pool_.take(count_, count_); }

    [[nodiscard]] Frame frame_of(const AtomVectors& vectors) const {
        return {std::static_pointer_cast<device::Memory>(vectors.storage), count_};
    }

    void run(auto kernel, std::size_t items, const auto&... arguments) const {
        device_.run(program_->bind(kernel, device_.shape_for_items(items), arguments...));
    }

    /// Runs a kernel whose parameters start with UNIT_MASS_PARAMETERS, if there are constraints.
    void run_on_groups(auto kernel, const AtomVectors& positions, const auto&... rest) const {
        const auto groups = static_cast<std::uint32_t>(constraint_groups_.size());
        if (groups > 0) run(kernel, groups, constraint_groups_, groups, moves_, box_, frame_of(positions), rest...);
    }

    device::Device& device_;
    std::uint32_t count_;
    bool is_flat_;
    kernels::Lattice box_;
    EvaluateOnDevice evaluate_;
    std::shared_ptr<device::Program> program_;
    FramePool pool_;
    device::Buffer<std::uint8_t> moves_;
    device::Buffer<kernels::ConstraintGroup> constraint_groups_;
    device::Buffer<std::uint32_t> failures_;
    PartialSums<double> products_;
    device::Buffer<double> squares_;
};

}  // namespace

device::Source minimizer_source() {
    return engine_source("md/engine/minimise/device_space.kernel.h", {{"DOUBLE_PRECISION", 1}});
}

std::unique_ptr<MinimizerSpace> make_device_space(device::Device& device, const System& system, const Box& box,
                                                  EvaluateOnDevice evaluate) {
    return std::make_unique<DeviceSpace>(device, system, box, std::move(evaluate));
}

}  // namespace quadrel::md
