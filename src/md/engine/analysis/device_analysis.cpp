#include "md/engine/analysis/device_analysis.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "md/engine/analysis/moments.kernel.h"
#include "md/engine/analysis/pair_counter.hpp"

namespace quadrel::md {
namespace {

/// A sum over the atoms is split into at most this many partial sums. Their number does not depend on the device, and
/// so nor does the order of the additions.
constexpr std::uint32_t most_parts = 4096;

std::vector<std::uint32_t> components_by_id(const System& system) {
    const Components components(system);
    std::vector<std::uint32_t> by_id = system.types;
    for (std::uint32_t& entry : by_id) entry = components.of_type(entry);
    return by_id;
}

class DeviceAnalysis final : public Analysis {
public:
    DeviceAnalysis(device::Device& device, const System& system, const Box& box, FrameSource frames)
        : device_(device),
          system_(system),
          box_(box),
          frames_(std::move(frames)),
          program_(device, "moments.kernel.h"),
          atom_count_(static_cast<std::uint32_t>(system.size())),
          component_count_(static_cast<std::uint32_t>(Components(system).count())),
          part_count_(std::min(atom_count_, most_parts)),
          masses_(device.upload(system.masses)),
          components_(device.upload(components_by_id(system))),
          totals_(device.allocate<Vec3>(kernels::VECTORS_IN_RECORD * component_count_)),
          parts_(device.allocate<Vec3>(totals_.size() * part_count_)) {}

    std::vector<std::uint64_t> count_pairs(Shells shells) override {
        if (!pair_counter_ || pair_counter_->shells() != shells) pair_counter_.emplace(device_, system_, shells);
        return pair_counter_->count(box_, frames_.positions(), components_);
    }

    void set_origins(const std::vector<Vec3>& origins) override {
        if (origins_.size() == 0) origins_ = device_.allocate<Vec3>(atom_count_);
        origins_.write(origins);
    }

    std::vector<Displacements> sum_displacements() override {
        program_.run(QUADREL_KERNEL(sum_displacements), component_count_ * part_count_, frames_.positions(), origins_,
                     masses_, components_, component_count_, atom_count_, parts_, part_count_);
        std::vector<Displacements> sums;
        for (const auto& [squares, plain, by_mass] : add_up(component_count_)) {
            sums.push_back({squares.x + squares.y + squares.z, plain, by_mass});
        }
        return sums;
    }

    std::vector<std::complex<double>> sum_waves(const std::vector<Vec3>& wave_vectors, Of of) override {
        constexpr std::uint32_t threads_wanted = 1 << 18;
        const auto count = static_cast<std::uint32_t>(wave_vectors.size() * component_count_);
        const std::uint32_t parts = std::clamp(threads_wanted / count, 1U, std::min(part_count_, atom_count_ / 16 + 1));
        device_.grow(wave_vectors_, wave_vectors.size());
        device_.grow(totals_, count);
        device_.grow(parts_, std::size_t{count} * parts);
        wave_vectors_.write(wave_vectors);

        const device::Buffer<Vec3> positions = frames_.positions();
        const bool has_origins = of == Of::displacements;
        program_.run(QUADREL_KERNEL(sum_waves), std::size_t{count} * parts, positions,
                     has_origins ? origins_ : positions, has_origins ? 1.0 : 0.0, wave_vectors_, count, components_,
                     component_count_, atom_count_, parts_, parts);
        std::vector<std::complex<double>> sums;
        for (const Vec3& total : add_up_vectors(count, parts)) sums.emplace_back(total.x, total.y);
        return sums;
    }

    Mat3 kinetic_tensor() override {
        program_.run(QUADREL_KERNEL(sum_kinetic_tensor), part_count_, frames_.velocities(), masses_, atom_count_,
                     parts_, part_count_);
        return add_up(1).front();
    }

private:
    /// The vectors that the last kernel wrote, each summed over the parts.
    std::vector<Vec3> add_up_vectors(std::uint32_t count, std::uint32_t parts) {
        program_.run(QUADREL_KERNEL(add_up_parts), count, parts_, parts, totals_, count);
        return totals_.read(count);
    }

    /// Likewise, for records of three vectors.
    std::vector<Mat3> add_up(std::uint32_t record_count) {
        const std::uint32_t vector_count = kernels::VECTORS_IN_RECORD * record_count;
        const std::vector<Vec3> totals = add_up_vectors(vector_count, part_count_);
        std::vector<Mat3> records;
        for (std::size_t first = 0; first < vector_count; first += kernels::VECTORS_IN_RECORD) {
            records.push_back({totals[first], totals[first + 1], totals[first + 2]});
        }
        return records;
    }

    device::Device& device_;
    const System& system_;
    const Box& box_;
    FrameSource frames_;
    AnalysisProgram program_;
    std::uint32_t atom_count_;
    std::uint32_t component_count_;
    std::uint32_t part_count_;

    device::Buffer<double> masses_;
    device::Buffer<std::uint32_t> components_;
    device::Buffer<Vec3> totals_;
    device::Buffer<Vec3> parts_;
    device::Buffer<Vec3> origins_;
    device::Buffer<Vec3> wave_vectors_;
    std::optional<PairCounter> pair_counter_;  ///< made when it is first needed, as it takes 48 bytes for each atom
};

}  // namespace

std::unique_ptr<Analysis> make_device_analysis(device::Device& device, const System& system, const Box& box,
                                               FrameSource frames) {
    return std::make_unique<DeviceAnalysis>(device, system, box, std::move(frames));
}

}  // namespace quadrel::md
