#include "md/engine/constraints/constraint_networks.hpp"

#include <algorithm>

namespace quadrel::md {

namespace {

/// A CPU takes a block with one thread, so its blocks are larger, and it loses less to their halos.
constexpr std::size_t atoms_in_a_cpu_block = 1024;
constexpr std::size_t atoms_in_a_gpu_block = 256;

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

}  // namespace

device::Source network_source(bool work_is_local) {
    return engine_source("md/engine/constraints/networks.kernel.h",
                         {{"DOUBLE_PRECISION", 1}, {"WORK_IS_LOCAL", work_is_local ? 1 : 0}});
}

ConstraintNetworks::ConstraintNetworks(const IndexedAtoms& indexed, const System& system,
                                       const std::vector<ConstraintNetwork>& networks,
                                       const std::vector<Vec3>& positions)
    : ConstraintNetworks(
          indexed, system, networks,
          make_network_blocks(networks, system, positions,
                              indexed.device().traits().is_host ? atoms_in_a_cpu_block : atoms_in_a_gpu_block)) {}

ConstraintNetworks::ConstraintNetworks(const IndexedAtoms& indexed, const System& system,
                                       const std::vector<ConstraintNetwork>& networks, NetworkBlocks tables)
    : indexed_(indexed),
      layout_(lay_out(tables.blocks, indexed.device().traits())),
      program_(indexed.device().compile(network_source(layout_.global_doubles == 0))),
      members_(indexed.device().upload(list_members(networks, system))),
      network_starts_(indexed.device().upload(starts_of(networks))),
      laps_(indexed.device().allocate<Vec3>(members_.size())),
      solutions_(indexed.device().upload(std::vector<kernels::Solution>(members_.size()))),
      centres_(indexed.device().allocate<kernels::NetworkCentre>(networks.size())),
      blocks_(indexed.device().upload(tables.blocks)),
      slots_(indexed.device().upload(tables.slots)),
      links_(indexed.device().upload(tables.links)),
      ends_(indexed.device().upload(tables.ends)),
      couplings_(indexed.device().upload(tables.couplings)),
      global_work_(indexed.device().allocate<double>(layout_.global_doubles)),
      sums_(indexed.device(), members_.size()) {}

ConstraintNetworks::Layout ConstraintNetworks::lay_out(std::vector<kernels::NetworkBlock>& blocks,
                                                       const device::Traits& traits) {
    constexpr std::size_t warp = 32;
    std::size_t threads = 0;
    std::size_t bytes = 0;
    for (const kernels::NetworkBlock& block : blocks) {
        threads = std::max(threads, (std::max(block.slot_count, block.link_count) + warp - 1) / warp * warp);
        bytes = std::max(bytes, sizeof(double) * kernels::doubles_of_work(block, true));
    }
    const std::size_t most_threads = std::min<std::size_t>(traits.max_group_size, kernels::NETWORK_GROUP);
    if (!traits.is_host && threads <= most_threads && bytes <= traits.local_bytes)
        return {{blocks.size(), threads, bytes}};

    std::uint32_t doubles = 0;
    for (kernels::NetworkBlock& block : blocks) {
        block.first_work = doubles;
        doubles += kernels::doubles_of_work(block, false);
    }
    return {{blocks.size(), std::min(threads, most_threads), sizeof(double)}, doubles};
}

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

template <class Kernel, class... Arguments>
device::Launch ConstraintNetworks::bind_solver(Kernel kernel, const TermForceArrays& arrays,
                                               const Arguments&... rest) const {
    return indexed_.bind(*program_, kernel, layout_.shape, arrays.first, arrays.second, arrays.count, blocks_,
                         static_cast<std::uint32_t>(blocks_.size()), slots_, links_, ends_, couplings_, global_work_,
                         solutions_, rest...);
}

device::Launch ConstraintNetworks::find_centres() const {
    return bind(QUADREL_KERNEL(find_network_centres), summing_shape(centres_.size()));
}

device::Launch ConstraintNetworks::step(const TermForceArrays& arrays, std::uint32_t parity) const {
    return device::in_sequence(
        {device::starting_early(bind_solver(QUADREL_KERNEL(solve_networks), arrays, parity)),
         device::starting_early(bind(QUADREL_KERNEL(move_networks), thread_for_each_member(), parity))});
}

device::Launch ConstraintNetworks::measure(const TermForceArrays& arrays, const DeviceTotals& totals) const {
    return device::in_sequence({bind_solver(QUADREL_KERNEL(project_networks), arrays), find_centres(),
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
