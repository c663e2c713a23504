#include "md/engine/constraints/constraint_networks.hpp"

#include <algorithm>

namespace quadrel::md {

namespace {

/// A CPU takes a block with one thread, so its blocks are larger, and it loses less to their halos.
constexpr std::size_t atoms_in_a_cpu_block = 1024;

std::vector<kernels::NetworkMember> list_members(const std::vector<ConstraintNetwork>& networks, const System& system) {
    std::vector<kernels::NetworkMember> members;
    for (std::uint32_t index = 0; index < networks.size(); ++index) {
        const ConstraintNetwork& network = networks[index];
        const auto first = static_cast<std::uint32_t>(members.size());
        for (std::size_t k = 0; const double share : mass_shares(network, system)) {
            members.push_back({share, network.atoms[k], first + network.anchors[k], index});
            ++k;
        }
    }
    return members;
}

std::vector<std::uint32_t> starts_of(const std::vector<ConstraintNetwork>& networks) {
    std::vector<std::uint32_t> starts{0};
    for (const ConstraintNetwork& network : networks)
        starts.push_back(starts.back() + static_cast<std::uint32_t>(network.atoms.size()));
    return starts;
}

std::size_t local_bytes_for(const NetworkBlocks& tables, const device::Traits& traits) {
    const std::size_t bytes =
        sizeof(double) * kernels::doubles_of_work(std::ranges::max(tables.blocks, {}, kernels::doubles_of_work));
    return !traits.is_host && bytes <= traits.local_bytes ? bytes : 0;
}

}  // namespace

device::Source network_source(bool work_is_local) {
    return engine_source("md/engine/constraints/networks.kernel.h",
                         {{"DOUBLE_PRECISION", 1}, {"WORK_IS_LOCAL", work_is_local ? 1 : 0}});
}

ConstraintNetworks::ConstraintNetworks(const IndexedAtoms& indexed, const System& system,
                                       const std::vector<ConstraintNetwork>& networks,
                                       const std::vector<Vec3>& positions)
    : ConstraintNetworks(indexed, system, networks,
                         make_network_blocks(networks, system, positions,
                                             indexed.device().traits().is_host ? atoms_in_a_cpu_block
                                                                               : std::size_t{kernels::NETWORK_GROUP})) {
}

ConstraintNetworks::ConstraintNetworks(const IndexedAtoms& indexed, const System& system,
                                       const std::vector<ConstraintNetwork>& networks, const NetworkBlocks& tables)
    : indexed_(indexed),
      local_bytes_(local_bytes_for(tables, indexed.device().traits())),
      program_(indexed.device().compile(network_source(local_bytes_ > 0))),
      members_(indexed.device().upload(list_members(networks, system))),
      network_starts_(indexed.device().upload(starts_of(networks))),
      laps_(indexed.device().allocate<Vec3>(members_.size())),
      solutions_(indexed.device().upload(std::vector<kernels::Solution>(members_.size()))),
      centres_(indexed.device().allocate<kernels::NetworkCentre>(networks.size())),
      blocks_(indexed.device().upload(tables.blocks)),
      slots_(indexed.device().upload(tables.slots)),
      links_(indexed.device().upload(tables.links)),
      ends_(indexed.device().upload(tables.ends)),
      global_work_(indexed.device().allocate<double>(
          local_bytes_ > 0 ? 0 : tables.blocks.back().first_work + kernels::doubles_of_work(tables.blocks.back()))),
      sums_(indexed.device(), members_.size()) {}

template <class Kernel, class... Arguments>
device::Launch ConstraintNetworks::bind(Kernel kernel, device::Shape shape, const Arguments&... rest) const {
    return indexed_.bind(*program_, kernel, shape, members_, static_cast<std::uint32_t>(members_.size()),
                         network_starts_, static_cast<std::uint32_t>(centres_.size()), laps_, solutions_, centres_,
                         rest...);
}

device::Shape ConstraintNetworks::thread_for_each_member() const {
    return indexed_.device().shape_for_items(members_.size());
}

device::Launch ConstraintNetworks::find_laps() const {
    device::Launch adding =
        program_->bind(QUADREL_KERNEL(add_up_laps), indexed_.device().shape_for_items(centres_.size()), members_,
                       static_cast<std::uint32_t>(members_.size()), network_starts_,
                       static_cast<std::uint32_t>(centres_.size()), laps_, solutions_, centres_);
    return device::in_sequence(
        {bind(QUADREL_KERNEL(find_laps_from_anchors), thread_for_each_member()), std::move(adding)});
}

device::Launch ConstraintNetworks::solve(const TermForceArrays& arrays, const device::Buffer<double>& random_kicks,
                                         std::uint32_t parity) const {
    const device::Shape shape{blocks_.size(), kernels::NETWORK_GROUP, std::max(local_bytes_, sizeof(double))};
    return bind(QUADREL_KERNEL(solve_networks), shape, arrays.first, arrays.second, arrays.count, random_kicks, blocks_,
                static_cast<std::uint32_t>(blocks_.size()), slots_, links_, ends_, global_work_, parity);
}

device::Launch ConstraintNetworks::find_centres() const {
    return bind(QUADREL_KERNEL(find_network_centres), summing_shape(centres_.size()));
}

device::Launch ConstraintNetworks::step(const TermForceArrays& arrays, const device::Buffer<double>& random_kicks,
                                        std::uint32_t parity) const {
    return device::in_sequence(
        {solve(arrays, random_kicks, parity),
         device::starting_early(bind(QUADREL_KERNEL(move_networks), thread_for_each_member(), parity))});
}

device::Launch ConstraintNetworks::measure(const TermForceArrays& arrays, const DeviceTotals& totals) const {
    const device::Buffer<double>& no_kicks = global_work_;  // a measurement reads none
    return device::in_sequence({solve(arrays, no_kicks, kernels::MEASURING), find_centres(),
                                bind(QUADREL_KERNEL(measure_networks), sums_.shape(), arrays.first, arrays.second,
                                     arrays.count, sums_.parts(), sums_.count()),
                                totals.add_up(sums_, offsetof(kernels::Totals, networks))});
}

device::Launch ConstraintNetworks::unscale(const device::Buffer<kernels::BoxState>& box) const {
    return device::in_sequence({find_centres(), bind(QUADREL_KERNEL(unscale_networks), thread_for_each_member(), box)});
}

AtomIds<2> ConstraintNetworks::broken_link(std::uint32_t mark) const {
    return std::to_array(links_.read()[mark - BROKEN_LINK].ids);
}

}  // namespace quadrel::md
