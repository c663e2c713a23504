#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "comm/exchange.hpp"
#include "device/device.hpp"
#include "md/engine/core/atoms.kernel.h"
#include "md/model/snapshot.hpp"

namespace quadrel::md {

/// A program of the engine's kernels, starting from the file `main`.
device::Source engine_source(const std::string& main, std::map<std::string, int> defines);

/// Whether there are forces beside those of pairs and surroundings, or anything else that ties atoms together.
bool is_molecular(const System& system);

/// The buffers behind ATOM_PARAMETERS. Atoms are in the order of the last sort.
///
/// On a rank among several, the arrays hold its own atoms and its ghosts, and whatever is by id has its share of the
/// ids.
class DeviceAtoms {
public:
    static constexpr std::size_t bytes_per_atom = 5 * sizeof(Vec3) + sizeof(kernels::Tag) + sizeof(kernels::Index3);

    DeviceAtoms(device::Device& device, comm::Communicator& communicator, const System& system);

    [[nodiscard]] device::Device& device() const { return device_; }
    [[nodiscard]] comm::Communicator& communicator() const { return communicator_; }
    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] std::size_t capacity() const { return tags_.size(); }
    [[nodiscard]] std::size_t id_count() const { return host_system_params_.id_count; }

    /// The content of the arrays is lost.
    void resize(std::size_t size);

    /// Starts over in input order, with the velocities as stored ones and every image zero.
    void load(const State& state) { load(state.step, state.positions, state.velocities, {}); }

    /// The same with the atoms at their anchors and with their images, for a rebuild that repeats the trail's last.
    void load_anchors(std::int64_t step, const ExactRestartState& exact_restart) {
        load(step, exact_restart.anchors, exact_restart.velocities, exact_restart.images);
    }

    /// Moves the atoms, and keeps their order.
    void put_positions(std::int64_t step, const std::vector<Vec3>& by_id) const;

    /// Calls `edit` with the kernels' World, and sends the result to the device.
    template <class Edit>
    void edit_system_params(const Edit& edit) {
        edit(host_system_params_);
        system_params_.write({&host_system_params_, 1});
    }

    /// Binds a kernel whose parameters start with ATOM_PARAMETERS.
    template <class Kernel, class... Arguments>
    device::Launch bind(device::Program& program, Kernel kernel, device::Shape shape, const Arguments&... rest) const {
        return program.bind(kernel, shape, control_, positions_[0], positions_[1], velocities_, spare_velocities_,
                            tags_, images_, atom_classes_, system_params_, static_cast<std::uint32_t>(size()), rest...);
    }

    [[nodiscard]] const device::Buffer<kernels::StepControl>& control() const { return control_; }

    [[nodiscard]] const device::Buffer<double>& positions(std::int64_t step) const { return positions_[step % 2]; }
    [[nodiscard]] const device::Buffer<double>& velocities() const { return velocities_; }
    [[nodiscard]] const device::Buffer<double>& spare_velocities() const { return spare_velocities_; }

    /// Of the last sort; see neighbour/anchors.kernel.h.
    [[nodiscard]] const device::Buffer<double>& anchors() const { return anchors_; }

    /// Fills `by_id` with the true positions, and waits for that.
    void unwrap_positions(const device::Buffer<Vec3>& by_id) const;

    // These fill `frame` in input order, and return it.
    using Frame = device::Buffer<Vec3>;
    [[nodiscard]] Frame stored_velocities(const Frame& frame) const { return copy_by_id(velocities_, frame); }
    [[nodiscard]] Frame measured_velocities(const Frame& frame) const { return copy_by_id(spare_velocities_, frame); }
    [[nodiscard]] Frame measured_forces(std::int64_t step, const Frame& frame) const {
        return copy_by_id(positions_[1 - step % 2], frame);
    }

    /// A frame that one of those has filled, by id.
    [[nodiscard]] std::vector<Vec3> read(const Frame& frame) const {
        return communicator_.is_alone() ? frame.read() : by_id(frame.read(size()));
    }

    /// The id at each place.
    [[nodiscard]] std::vector<std::uint32_t> ids() const;

    /// From a value for each place. Those of ghosts do not count.
    template <class T>
    [[nodiscard]] std::vector<T> by_id(std::vector<T> values) const {
        std::vector<std::uint32_t> own_ids;
        for (std::size_t place = 0; const kernels::Tag& tag : tags_.read(size())) {
            values[own_ids.size()] = values[place++];
            if (tag.atom_class % 2 != kernels::GHOST) own_ids.push_back(tag.id);
        }
        return comm::deposit(communicator_, values, id_count(), own_ids);
    }

    /// Fills in the trail's anchors, positions, images and velocities, by way of `frame`.
    void note_in(ExactRestartState& exact_restart, std::int64_t step, const Frame& frame) const;

    /// Stores the measured velocities.
    void finish_half_kick() const;

    /// Of the centre of mass, from the stored velocities.
    [[nodiscard]] Vec3 centre_velocity() const;
    void scale_velocities(double factor, Vec3 shift) const;
    void scale_positions(Vec3 factors) const;

private:
    void load(std::int64_t step, const std::vector<Vec3>& positions, const std::vector<Vec3>& velocities,
              const std::vector<std::array<int, 3>>& images);

    [[nodiscard]] Frame copy_by_id(const device::Buffer<double>& values, const Frame& frame) const;

    template <class Kernel, class... Arguments>
    void run(Kernel kernel, const Arguments&... arguments) const {
        device_.run(bind(*program_, kernel, device_.shape_for_items(size()), arguments...));
    }

    device::Device& device_;
    comm::Communicator& communicator_;
    std::size_t size_ = 0;
    std::shared_ptr<device::Program> program_;
    std::vector<std::uint32_t> atom_class_by_id_;  ///< as in a Tag
    double total_mass_ = 0;
    kernels::SystemParams host_system_params_{};

    device::Buffer<kernels::StepControl> control_;
    std::array<device::Buffer<double>, 2> positions_;  ///< for even and odd steps
    device::Buffer<double> velocities_;
    device::Buffer<double> spare_velocities_;
    device::Buffer<double> anchors_;
    device::Buffer<kernels::Tag> tags_;
    device::Buffer<kernels::Index3> images_;
    device::Buffer<kernels::AtomClass> atom_classes_;
    device::Buffer<kernels::SystemParams> system_params_;
    device::Buffer<Vec3> momentum_parts_;
};

}  // namespace quadrel::md
