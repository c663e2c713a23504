#include "md/engine/core/device_atoms.hpp"

#include <numeric>
#include <tuple>

#include "md/engine/core/housekeeping.kernel.h"
#include "md/physics/constraints/constraint_networks.hpp"
#include "md/physics/external/external_forces.hpp"
#include "md/physics/integrate/integrator.hpp"

namespace quadrel::embedded {
std::vector<device::SourceFile> engine_kernels();
}

namespace quadrel::md {
namespace {

/// Rearranges vectors into the layout of kernels::Vectors: every x, then every y, then every z.
std::vector<double> as_planes(const std::vector<Vec3>& vectors) {
    std::vector<double> numbers(3 * vectors.size());
    const kernels::Vectors planes{numbers.data(), static_cast<std::uint32_t>(vectors.size())};
    for (std::uint32_t atom = 0; atom < planes.count; ++atom) kernels::store(planes, atom, vectors[atom]);
    return numbers;
}

std::vector<std::uint8_t> roles_in(const System& system) {
    std::vector<std::uint8_t> roles(system.size(), kernels::ROLE_LONE);
    for (const Constraint& constraint : system.topology.constraints) {
        for (const std::uint32_t id : constraint.atoms) roles[id] = kernels::ROLE_MEMBER;
    }
    for (const ConstraintNetwork& network : find_constraint_networks(system)) {
        for (const std::uint32_t id : network.atoms) roles[id] = kernels::ROLE_IN_NETWORK;
    }
    for (const VirtualSite& site : system.topology.sites) roles[site.atoms[0]] = kernels::ROLE_SITE;
    return roles;
}

/// For each type, 1 if it has neither a Lennard-Jones force nor a spline with any type.
std::vector<std::uint8_t> find_coulomb_only_types(const ForceField& force_field) {
    std::vector<std::uint8_t> coulomb_only(force_field.type_count(), 1);
    for (std::size_t a = 0; a < coulomb_only.size(); ++a) {
        for (std::size_t b = 0; b < coulomb_only.size(); ++b) {
            if (force_field.pair(a, b).acts() || force_field.spline(a, b) != nullptr) coulomb_only[a] = 0;
        }
    }
    return coulomb_only;
}

}  // namespace

bool is_molecular(const System& system) {
    return system.has_more_than_pairs() || system.force_field.coulomb.method == CoulombMethod::pme;
}

device::Source engine_source(const std::string& main, std::map<std::string, int> defines) {
    return {main, embedded::engine_kernels(), std::move(defines)};
}

DeviceAtoms::DeviceAtoms(device::Device& device, comm::Communicator& communicator, const System& system)
    : device_(device),
      communicator_(communicator),
      program_(device.compile(engine_source("md/engine/core/housekeeping.kernel.h", {{"DOUBLE_PRECISION", 1}}))),
      total_mass_(std::reduce(system.masses.begin(), system.masses.end())),
      id_count_(system.size()) {
    const std::vector<std::uint8_t> roles = roles_in(system);
    const std::vector<std::uint8_t> coulomb_only_types = find_coulomb_only_types(system.force_field);
    std::map<std::tuple<std::uint32_t, double, double, double, std::array<std::uint8_t, 3>>, std::uint32_t> known;
    std::vector<kernels::AtomClass> atom_classes;
    const double charge_scale = std::sqrt(system.force_field.coulomb.constant);
    const comm::Share share = communicator.share_of(system.size());
    atom_class_by_id_.reserve(share.size());
    for (std::size_t id = 0; id < system.size(); ++id) {
        const auto forced_axes = static_cast<std::uint8_t>(system.forced_axes(id));
        const std::uint8_t groups = system.thermostat_groups_of(id);
        const auto [atom_class, is_new] = known.try_emplace({system.types[id],
                                                             system.masses[id],
                                                             system.charges[id],
                                                             system.radius(id),
                                                             {roles[id], forced_axes, groups}},
                                                            atom_classes.size());
        if (is_new) {
            atom_classes.push_back({system.inverse_mass(id), charge_scale * system.charges[id], system.radius(id),
                                    system.types[id], roles[id], coulomb_only_types[system.types[id]], forced_axes,
                                    groups});
        }
        if (id >= share.first && id < share.end)
            atom_class_by_id_.push_back(kernels::CLASS_STRIDE * atom_class->second);
    }

    kernels::SystemParams params{};
    params.external = make_external_params(system.external_forces);
    params.external.electric_field = params.external.electric_field / charge_scale;
    params.molecular = is_molecular(system) ? 1 : 0;
    params.id_count = system.size();
    params.is_split = communicator.is_alone() ? 0 : 1;
    atom_classes_ = device.upload(atom_classes);
    system_params_ = device.upload(std::vector{params});
    integrator_ = device.allocate<kernels::IntegratorParams>(1);
    set_integrator(integrator_at_rest(system));
    control_ = device.allocate<kernels::StepControl>(1);
    momentum_parts_ = device.allocate<Vec3>(std::min<std::size_t>(system.size(), 4096));
    take_own_share();
}

std::vector<kernels::AtomClass> DeviceAtoms::classes_by_id() const {
    const std::vector<kernels::AtomClass> distinct = atom_classes_.read();
    std::vector<kernels::AtomClass> by_id;
    by_id.reserve(atom_class_by_id_.size());
    for (std::size_t id = 0; id < atom_class_by_id_.size(); ++id) by_id.push_back(distinct[class_index_of(id)]);
    return by_id;
}

void DeviceAtoms::set_integrator(const kernels::IntegratorParams& integrator) {
    host_integrator_ = integrator;
    integrator_.write({&integrator, 1});
}

void DeviceAtoms::resize(std::size_t size) {
    size_ = size;
    if (tags_.memory() && size <= capacity()) return;
    // On several ranks the number of atoms changes at each rebuild, so spare capacity saves reallocating every time.
    const std::size_t room = communicator_.is_alone() ? size : size + size / 16 + 16;
    for (auto* vectors : {&positions_.front(), &positions_.back(), &velocities_, &forces_, &anchors_})
        device_.grow(*vectors, 3 * room);
    device_.grow(tags_, room);
    device_.grow(images_, room);
    fields_->reserve();
}

void DeviceAtoms::take_own_share() {
    const auto first_id = static_cast<std::uint32_t>(communicator_.share_of(id_count()).first);
    resize(atom_class_by_id_.size());
    std::vector<kernels::Tag> tags(size());
    for (std::uint32_t local_index = 0; local_index < size(); ++local_index)
        tags[local_index] = {first_id + local_index, atom_class_by_id_[local_index]};
    tags_.write(tags);
}

void DeviceAtoms::load(std::int64_t step, const std::vector<Vec3>& positions, const std::vector<Vec3>& velocities,
                       const std::vector<std::array<int, 3>>& images) {
    fields_->carry_through([this] { take_own_share(); });
    std::vector<kernels::Index3> indices(size());
    for (std::size_t id = 0; const auto& [x, y, z] : images) indices[id++] = {x, y, z};
    images_.write(indices);
    const std::vector<double> planes = as_planes(positions);
    positions_[step % 2].write(planes);
    anchors_.write(planes);
    velocities_.write(as_planes(velocities));
}

void DeviceAtoms::put_at_rest(const device::Buffer<Vec3>& by_id) const {
    QUADREL_ASSERT(communicator_.is_alone());
    run(QUADREL_KERNEL(put_at_rest), by_id);
}

void DeviceAtoms::put_in_motion(const HeldFrames& held, double velocity_factor) const {
    QUADREL_ASSERT(communicator_.is_alone());
    run(QUADREL_KERNEL(put_in_motion), held.positions(), held.velocities(), velocity_factor);
}

void DeviceAtoms::put_positions(std::int64_t step, const std::vector<Vec3>& by_id) const {
    positions_[step % 2].write(as_planes(comm::fetch(communicator_, by_id, id_count(), ids())));
}

std::vector<std::uint32_t> DeviceAtoms::ids() const {
    std::vector<std::uint32_t> ids(size());
    std::ranges::transform(tags_.read(size()), ids.begin(), &kernels::Tag::id);
    return ids;
}

void DeviceAtoms::note_in(ExactRestartState& exact_restart, std::int64_t step, const Frame& frame) const {
    exact_restart.anchors = read(copy_by_id(anchors_, frame));
    exact_restart.positions = read(copy_by_id(positions_[step % 2], frame));
    exact_restart.velocities = read(stored_velocities(frame));
    exact_restart.images.reserve(exact_restart.anchors.size());
    for (const auto& [x, y, z] : by_id(images_.read(size()))) exact_restart.images.push_back({x, y, z});
}

void DeviceAtoms::unwrap_positions(const device::Buffer<Vec3>& by_id) const {
    run(QUADREL_KERNEL(unwrap_by_id), by_id);
    device_.finish();
}

DeviceAtoms::Frame DeviceAtoms::copy_by_id(const device::Buffer<double>& values, const Frame& frame) const {
    run(QUADREL_KERNEL(copy_by_id), values, frame);
    return frame;
}

DeviceAtoms::Frame DeviceAtoms::measured_velocities(const Frame& frame) const {
    run(QUADREL_KERNEL(copy_on_step_velocities), frame);
    return frame;
}

void DeviceAtoms::finish_half_kick() const {
    run(QUADREL_KERNEL(finish_half_kick));
}

Vec3 DeviceAtoms::centre_velocity() const {
    run(QUADREL_KERNEL(sum_momentum), momentum_parts_, static_cast<std::uint32_t>(momentum_parts_.size()));
    const std::vector<Vec3> parts = momentum_parts_.read();
    const Vec3 momentum = comm::sum_of_doubles(communicator_, std::accumulate(parts.begin(), parts.end(), Vec3{}));
    return momentum / total_mass_;
}

void DeviceAtoms::scale_velocities(double factor, Vec3 shift) const {
    run(QUADREL_KERNEL(scale_velocities), factor, shift);
}

}  // namespace quadrel::md
