#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "comm/exchange.hpp"
#include "device/device.hpp"
#include "md/engine/core/atom_fields.hpp"
#include "md/engine/core/atoms.kernel.h"
#include "md/engine/core/held_frames.hpp"
#include "md/model/snapshot.hpp"

namespace quadrel::md {

/// The source of a device program made of the engine's embedded kernel files, starting from the file `main`.
device::Source engine_source(const std::string& main, std::map<std::string, int> defines);

/// Whether the system has PME, or `has_more_than_pairs`. Its step then cannot be fused into the pair kernel, and is
/// left to MolecularStep.
bool is_molecular(const System& system);

/// The atoms' state in device memory: the buffers behind ATOM_PARAMETERS (atoms.kernel.h), and the ways to copy them to
/// and from the host. The arrays go by local index, which is the order of the last sort; "by id" means input order.
///
/// On a rank among several, the arrays hold the rank's own atoms and its ghosts. An array by id then covers only the
/// rank's share of the ids (Communicator::share_of), which need not be the atoms that it owns.
class DeviceAtoms {
public:
    static constexpr std::size_t bytes_per_atom = 5 * sizeof(Vec3) + sizeof(kernels::Tag) + sizeof(kernels::Index3);

    DeviceAtoms(device::Device& device, comm::Communicator& communicator, const System& system);
    DeviceAtoms(const DeviceAtoms&) = delete;
    DeviceAtoms& operator=(const DeviceAtoms&) = delete;

    [[nodiscard]] device::Device& device() const { return device_; }
    [[nodiscard]] comm::Communicator& communicator() const { return communicator_; }
    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] std::size_t capacity() const { return tags_.size(); }
    [[nodiscard]] std::size_t id_count() const { return id_count_; }

    /// What modules and force terms keep for each atom.
    [[nodiscard]] AtomFields& fields() const { return *fields_; }

    /// Sets the number of local atoms. The content of the arrays and of the fields by local index is lost.
    void resize(std::size_t size);

    /// Replaces all atoms, in input order. The state's velocities become the stored ones, and every image is zero.
    /// The atoms keep their carried fields.
    void load(const State& state) { load(state.step, state.positions, state.velocities, {}); }

    /// Replaces all atoms for an exact restart. They are put at their anchors, with their images, so that the next
    /// rebuild repeats the last one before the snapshot.
    void load_anchors(std::int64_t step, const ExactRestartState& exact_restart) {
        load(step, exact_restart.anchors, exact_restart.velocities, exact_restart.images);
    }

    /// On one rank, puts the atoms at rest at unwrapped positions that are already on the device.
    void put_at_rest(const device::Buffer<Vec3>& by_id) const;

    /// Likewise, with the held velocities times a factor.
    void put_in_motion(const HeldFrames& held, double velocity_factor) const;

    /// Overwrites the stored positions, and keeps the atoms' local order.
    void put_positions(std::int64_t step, const std::vector<Vec3>& by_id) const;

    /// The integrator's parameters live on the device, so launches that are already bound use the new ones.
    void set_integrator(const kernels::IntegratorParams& integrator);
    [[nodiscard]] const kernels::IntegratorParams& integrator() const { return host_integrator_; }

    /// Binds a kernel whose parameters start with ATOM_PARAMETERS.
    template <class Kernel, class... Arguments>
    device::Launch bind(device::Program& program, Kernel kernel, device::Shape shape, const Arguments&... rest) const {
        return bind_with(atom_classes_, program, kernel, shape, rest...);
    }

    /// The same with another table in place of `classes()`, such as one with other charges.
    template <class Kernel, class... Arguments>
    device::Launch bind_with(const device::Buffer<kernels::AtomClass>& classes, device::Program& program, Kernel kernel,
                             device::Shape shape, const Arguments&... rest) const {
        return program.bind(kernel, shape, control_, positions_[0], positions_[1], velocities_, forces_, tags_, images_,
                            classes, system_params_, integrator_, static_cast<std::uint32_t>(size()), rest...);
    }

    [[nodiscard]] const device::Buffer<kernels::StepControl>& control() const { return control_; }
    [[nodiscard]] const device::Buffer<kernels::SystemParams>& system_params() const { return system_params_; }

    /// The program of housekeeping.kernel.h.
    [[nodiscard]] device::Program& housekeeping() const { return *program_; }

    [[nodiscard]] const device::Buffer<double>& positions(std::int64_t step) const { return positions_[step % 2]; }
    [[nodiscard]] const device::Buffer<double>& velocities() const { return velocities_; }
    [[nodiscard]] const device::Buffer<double>& forces() const { return forces_; }

    /// The points that the last rebuild made the cells and neighbour lists from; see neighbour/anchors.kernel.h.
    [[nodiscard]] const device::Buffer<double>& anchors() const { return anchors_; }

    /// Fills the Frame `by_id` with the unwrapped positions, and waits for the device to finish.
    void unwrap_positions(const device::Buffer<Vec3>& by_id) const;

    /// A device buffer that carries a vector for each atom to the host: by id on one rank, by local index on several.
    /// The three functions below fill `frame` and return it. The measured values are those of the last measurement, and
    /// last only until the next step or sort.
    using Frame = device::Buffer<Vec3>;
    [[nodiscard]] Frame stored_velocities(const Frame& frame) const { return copy_by_id(velocities_, frame); }
    [[nodiscard]] Frame measured_velocities(const Frame& frame) const;
    [[nodiscard]] Frame measured_forces(const Frame& frame) const { return copy_by_id(forces_, frame); }

    /// Copies a filled frame to the host, by id.
    [[nodiscard]] std::vector<Vec3> read(const Frame& frame) const {
        return communicator_.is_alone() ? frame.read() : by_id(frame.read(size()));
    }

    [[nodiscard]] const device::Buffer<kernels::AtomClass>& classes() const { return atom_classes_; }

    /// An atom's index into `classes()`. `id` counts from the start of this rank's share.
    [[nodiscard]] std::uint32_t class_index_of(std::size_t id) const {
        return atom_class_by_id_[id] / kernels::CLASS_STRIDE;
    }

    /// The class of each atom in this rank's share of the ids.
    [[nodiscard]] std::vector<kernels::AtomClass> classes_by_id() const;

    /// The id of the atom at each local index.
    [[nodiscard]] std::vector<std::uint32_t> ids() const;

    /// Turns values by local index into values by id, and drops those of ghosts. All ranks must call this together.
    template <class T>
    [[nodiscard]] std::vector<T> by_id(std::vector<T> values) const {
        std::vector<std::uint32_t> own_ids;
        for (std::size_t local_index = 0; const kernels::Tag& tag : tags_.read(size())) {
            values[own_ids.size()] = values[local_index++];
            if ((tag.atom_class & kernels::GHOST) == 0) own_ids.push_back(tag.id);
        }
        return comm::deposit(communicator_, values, id_count(), own_ids);
    }

    /// Fills in the anchors, positions, images and velocities of `exact_restart`, with `frame` as scratch.
    void note_in(ExactRestartState& exact_restart, std::int64_t step, const Frame& frame) const;

    /// Synchronises the velocities: those at the full step, which a measurement must just have left, become the stored
    /// ones.
    void finish_half_kick() const;

    /// The velocity of the centre of mass, from the stored velocities of all ranks.
    [[nodiscard]] Vec3 centre_velocity() const;
    void scale_velocities(double factor, Vec3 shift) const;

private:
    void load(std::int64_t step, const std::vector<Vec3>& positions, const std::vector<Vec3>& velocities,
              const std::vector<std::array<int, 3>>& images);

    /// Gives this rank the atoms of its share of the ids, in their order.
    void take_own_share();

    [[nodiscard]] Frame copy_by_id(const device::Buffer<double>& values, const Frame& frame) const;

    template <class Kernel, class... Arguments>
    void run(Kernel kernel, const Arguments&... arguments) const {
        device_.run(bind(*program_, kernel, device_.shape_for_items(size()), arguments...));
    }

    device::Device& device_;
    comm::Communicator& communicator_;
    std::size_t size_ = 0;
    std::shared_ptr<device::Program> program_;
    std::vector<std::uint32_t> atom_class_by_id_;  ///< Tag::atom_class for this rank's share of the ids
    double total_mass_ = 0;
    std::size_t id_count_;
    kernels::IntegratorParams host_integrator_{};

    device::Buffer<kernels::StepControl> control_;
    std::array<device::Buffer<double>, 2> positions_;  ///< for even and odd steps
    device::Buffer<double> velocities_;
    device::Buffer<double> forces_;
    device::Buffer<double> anchors_;
    device::Buffer<kernels::Tag> tags_;
    device::Buffer<kernels::Index3> images_;
    device::Buffer<kernels::AtomClass> atom_classes_;
    device::Buffer<kernels::SystemParams> system_params_;
    device::Buffer<kernels::IntegratorParams> integrator_;
    device::Buffer<Vec3> momentum_parts_;
    std::unique_ptr<AtomFields> fields_ = std::make_unique<AtomFields>(*this);
};

}  // namespace quadrel::md
