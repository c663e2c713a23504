#include "md/engine/core/device_atoms.hpp"

#include <numeric>
#include <tuple>

#include "md/engine/core/housekeeping.kernel.h"
#include "md/physics/external/external_forces.hpp"

namespace quadrel::embedded {
std::vector<device::SourceFile> engine_kernels();
}

namespace quadrel::md {
namespace {

/// In the layout of kernels::Vectors.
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
    for (const VirtualSite& site : system.topology.sites) roles[site.atoms[0]] = kernels::ROLE_SITE;
    return roles;
}

/// By type: 1 if it has no Lennard-Jones force or spline with any.
std::vector<std::uint8_t> find_bare_types(const ForceField& force_field) {
    std::vector<std::uint8_t> bare(force_field.type_count(), 1);
    for (std::size_t a = 0; a < bare.size(); ++a) {
        for (std::size_t b = 0; b < bare.size(); ++b) {
            if (force_field.pair(a, b).acts() || force_field.spline(a, b) != nullptr) bare[a] = 0;
        }
    }
    return bare;
}

}  // namespace

bool is_molecular(const System& system) {
    return !system.topology.empty() || system.force_field.coulomb.method == CoulombMethod::pme;
}

device::Source engine_source(const std::string& main, std::map<std::string, int> defines) {
    return {main, embedded::engine_kernels(), std::move(defines)};
}

DeviceAtoms::DeviceAtoms(device::Device& device, ranks::Group& group, const System& system)
    : device_(device),
      group_(group),
      program_(device.compile(engine_source("md/engine/core/housekeeping.kernel.h", {{"DOUBLE_PRECISION", 1}}))),
      total_mass_(std::reduce(system.masses.begin(), system.masses.end())) {
    const std::vector<std::uint8_t> roles = roles_in(system);
    const std::vector<std::uint8_t> bare_types = find_bare_types(system.force_field);
    std::map<std::tuple<std::uint32_t, double, double, double, std::uint8_t>, std::uint32_t> known;
    std::vector<kernels::Kind> kinds;
    const double charge_scale = std::sqrt(system.force_field.coulomb.constant);
    const ranks::Share share = group.share_of(system.size());
    kind_by_id_.reserve(share.size());
    for (std::size_t id = 0; id < system.size(); ++id) {
        const auto [kind, is_new] = known.try_emplace(
            {system.types[id], system.masses[id], system.charges[id], system.radius(id), roles[id]}, kinds.size());
        if (is_new) {
            kinds.push_back({system.inverse_mass(id), charge_scale * system.charges[id], system.radius(id),
                             system.types[id], roles[id], bare_types[system.types[id]]});
        }
        if (id >= share.first && id < share.end) kind_by_id_.push_back(2 * kind->second);
    }

    host_world_.outside = make_outside(system.surroundings);
    host_world_.outside.electric_field = host_world_.outside.electric_field / charge_scale;
    host_world_.molecular = is_molecular(system) ? 1 : 0;
    host_world_.id_count = system.size();
    host_world_.is_split = group.is_alone() ? 0 : 1;
    kinds_ = device.upload(kinds);
    world_ = device.allocate<kernels::World>(1);
    control_ = device.allocate<kernels::Control>(1);
    momentum_parts_ = device.allocate<Vec3>(std::min<std::size_t>(system.size(), 4096));
    resize(share.size());
}

void DeviceAtoms::resize(std::size_t size) {
    size_ = size;
    if (tags_.memory() && size <= capacity()) return;
    const std::size_t room = group_.is_alone() ? size : size + size / 16 + 16;
    for (auto* vectors : {&positions_.front(), &positions_.back(), &velocities_, &spare_velocities_, &anchors_})
        device_.grow(*vectors, 3 * room);
    device_.grow(tags_, room);
    device_.grow(images_, room);
}

void DeviceAtoms::load(std::int64_t step, const std::vector<Vec3>& positions, const std::vector<Vec3>& velocities,
                       const std::vector<std::array<int, 3>>& images) {
    const auto first_id = static_cast<std::uint32_t>(group_.share_of(id_count()).first);
    resize(kind_by_id_.size());
    std::vector<kernels::Tag> tags(size());
    for (std::uint32_t place = 0; place < size(); ++place) tags[place] = {first_id + place, kind_by_id_[place]};
    tags_.write(tags);
    std::vector<kernels::Index3> indices(size());
    for (std::size_t id = 0; const auto& [x, y, z] : images) indices[id++] = {x, y, z};
    images_.write(indices);
    const std::vector<double> planes = as_planes(positions);
    positions_[step % 2].write(planes);
    anchors_.write(planes);
    velocities_.write(as_planes(velocities));
}

void DeviceAtoms::put_positions(std::int64_t step, const std::vector<Vec3>& by_id) const {
    positions_[step % 2].write(as_planes(ranks::fetch(group_, by_id, id_count(), ids())));
}

std::vector<std::uint32_t> DeviceAtoms::ids() const {
    std::vector<std::uint32_t> ids(size());
    std::ranges::transform(tags_.read(size()), ids.begin(), &kernels::Tag::id);
    return ids;
}

void DeviceAtoms::note_in(Trail& trail, std::int64_t step, const Frame& frame) const {
    trail.anchors = read(copy_by_id(anchors_, frame));
    trail.positions = read(copy_by_id(positions_[step % 2], frame));
    trail.velocities = read(stored_velocities(frame));
    trail.images.reserve(trail.anchors.size());
    for (const auto& [x, y, z] : by_id(images_.read(size()))) trail.images.push_back({x, y, z});
}

void DeviceAtoms::unwrap_positions(const device::Buffer<Vec3>& by_id) const {
    run(QUADREL_KERNEL(unwrap_by_id), by_id);
    device_.finish();
}

DeviceAtoms::Frame DeviceAtoms::copy_by_id(const device::Buffer<double>& values, const Frame& frame) const {
    run(QUADREL_KERNEL(copy_by_id), values, frame);
    return frame;
}

void DeviceAtoms::settle_velocities() const {
    run(QUADREL_KERNEL(settle_velocities));
}

Vec3 DeviceAtoms::centre_velocity() const {
    run(QUADREL_KERNEL(sum_momentum), momentum_parts_, static_cast<std::uint32_t>(momentum_parts_.size()));
    const std::vector<Vec3> parts = momentum_parts_.read();
    const Vec3 momentum = ranks::sum_of_doubles(group_, std::accumulate(parts.begin(), parts.end(), Vec3{}));
    return momentum / total_mass_;
}

void DeviceAtoms::scale_velocities(double factor, Vec3 shift) const {
    run(QUADREL_KERNEL(scale_velocities), factor, shift);
}

void DeviceAtoms::stretch_positions(Vec3 factors) const {
    run(QUADREL_KERNEL(stretch_positions), factors);
}

}  // namespace quadrel::md
