#include "md/engine/decomposition/domain.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "comm/exchange.hpp"
#include "md/engine/decomposition/bisection.hpp"

namespace quadrel::md {
namespace {

/// The work of the busiest rank, if the tiles have these owners.
std::int64_t most_work(const std::vector<int>& owners, const std::vector<std::int64_t>& weights, int ranks) {
    std::vector<std::int64_t> by_rank(ranks);
    for (std::size_t tile = 0; tile < owners.size(); ++tile) by_rank[owners[tile]] += weights[tile];
    return std::ranges::max(by_rank);
}

/// The other ranks that own a tile within the ghost layer of this one, with repeats.
std::vector<int> other_ranks_near(const kernels::DomainLayout& layout, const int* owners, std::uint32_t tile) {
    using namespace kernels;
    const Index3 low = cell_coordinates(layout.grid, tile * cells_in_tile(layout.grid));
    const Index3 high = cell_coordinates(layout.grid, (tile + 1) * cells_in_tile(layout.grid) - 1);
    std::vector<int> ranks;
    const TileBlock block = tiles_near_cells(layout, low, high);
    for (int k = 0; k < tiles_in(block); ++k) {
        if (const int owner = owner_in_block(layout.grid, owners, block, k); owner != layout.rank)
            ranks.push_back(owner);
    }
    return ranks;
}

/// A new partition must take this much off the work of the busiest rank, so that tiles do not go to and fro.
constexpr double least_gain = 0.01;

}  // namespace

device::Source domain_source() {
    return engine_source("md/engine/decomposition/domain_program.kernel.h", {{"DOUBLE_PRECISION", 1}});
}

Domain::Domain(DeviceAtoms& atoms, std::uint32_t atom_work)
    : atoms_(atoms),
      program_(atoms.device().compile(domain_source())),
      ghosts_(atoms, program_),
      atom_work_(atom_work),
      own_sums_(atoms.device(), atoms.id_count() / atoms.communicator().size()) {}

void Domain::adopt(const Cells& cells, bool sees_all) {
    cells_ = &cells;
    sees_all_ = sees_all;
    decomposition_ = {.ranks = atoms_.communicator().size()};
    counted_work_.assign(kernels::tile_count(cells.grid()), 0);
    tile_work_ = atoms_.device().allocate<std::uint32_t>(counted_work_.size());
}

void Domain::restore(const Decomposition& decomposition) {
    const auto is_rank = [&](int owner) { return owner >= 0 && owner < decomposition_.ranks; };
    if (decomposition.ranks != decomposition_.ranks ||
        decomposition.owners.size() != kernels::tile_count(cells_->grid()) ||
        !std::ranges::all_of(decomposition.owners, is_rank)) {
        return;
    }
    decomposition_.extra_cells = std::max<std::int64_t>(decomposition.extra_cells, 0);
    take_owners(decomposition.owners);
}

kernels::DomainLayout Domain::layout() const {
    const kernels::Grid& grid = cells_->grid();
    const auto ghost_depth = [&](const kernels::Axis& axis) {
        const std::int64_t all = kernels::cells_along(axis);
        return static_cast<int>(sees_all_ ? all
                                          : std::min(all, axis.halo_depth + std::min(all, decomposition_.extra_cells)));
    };
    return {grid, {ghost_depth(grid.x), ghost_depth(grid.y), ghost_depth(grid.z)}, atoms_.communicator().rank()};
}

void Domain::take_owners(std::vector<int> owners) {
    decomposition_.owners = std::move(owners);
    owners_ = atoms_.device().upload(decomposition_.owners);
    find_neighbours();
}

void Domain::widen() {
    ++decomposition_.extra_cells;
    find_neighbours();
}

void Domain::narrow() {
    if (std::exchange(decomposition_.extra_cells, 0) > 0) find_neighbours();
}

void Domain::find_neighbours() {
    comm::Communicator& communicator = atoms_.communicator();
    std::vector<int> peers{communicator.rank()};
    std::vector bits_of_ranks(communicator.size(), OTHER_RANKS);
    bits_of_ranks[communicator.rank()] = 1;
    const auto add_peer = [&](int rank) {
        if (bits_of_ranks[rank] != OTHER_RANKS || peers.size() == kernels::MOST_PEERS) return;
        bits_of_ranks[rank] = 1U << peers.size();
        peers.push_back(rank);
    };

    auto& [inner, outer] = own_tiles_ = {};
    const kernels::DomainLayout own = layout();
    for (std::uint32_t tile = 0; tile < decomposition_.owners.size(); ++tile) {
        if (decomposition_.owners[tile] != own.rank) continue;
        const std::vector<int> near = other_ranks_near(own, decomposition_.owners.data(), tile);
        std::ranges::for_each(near, add_peer);
        (near.empty() ? inner : outer).push_back(tile);
    }
    for (int rank = 0; rank < communicator.size(); ++rank) add_peer(rank);
    peers_ = atoms_.device().upload(peers);
    bits_of_ranks_ = atoms_.device().upload(bits_of_ranks);
    rank_sets_ = atoms_.device().upload(std::vector<std::uint32_t>(cells_->starts().size()));

    // A message may not move until both of its ranks wait for it. A rank with few inner tiles would then stand idle
    // while its neighbours work on theirs, so all take the same number.
    const std::int64_t fewest = comm::least(communicator, std::ssize(inner));
    outer.insert(outer.end(), inner.begin() + fewest, inner.end());
    inner.resize(fewest);
}

void Domain::count_work(const NeighbourLists* lists) {
    const kernels::Grid& grid = cells_->grid();
    atoms_.device().run(
        bind(QUADREL_KERNEL(weigh_atoms), counted_work_.size(), grid, cells_->starts(), atom_work_, tile_work_));
    std::ranges::copy(tile_work_.read(), counted_work_.begin());
    if (lists != nullptr) lists->weigh_tiles(counted_work_);
}

bool Domain::is_uneven() const {
    comm::Communicator& communicator = atoms_.communicator();
    const std::vector<std::int64_t> by_rank =
        comm::from_all(communicator, std::reduce(counted_work_.begin(), counted_work_.end()));
    const auto most = static_cast<double>(std::ranges::max(by_rank));
    return (1 - 2 * least_gain) * most * communicator.size() >
           static_cast<double>(std::reduce(by_rank.begin(), by_rank.end()));
}

std::vector<std::int64_t> Domain::weigh_all_tiles() const {
    std::vector<std::int64_t> weights = counted_work_;
    if (decomposition_.owners.empty()) {  // no work has been counted yet
        const auto atoms = atoms_.device().upload(std::vector<std::uint32_t>(weights.size()));
        atoms_.device().run(bind(QUADREL_KERNEL(count_atoms_in_tiles), atoms_.size(), cells_->grid(),
                                 cells_->own_scratch().cell_slots, atoms));
        std::ranges::copy(atoms.read(), weights.begin());
    }
    atoms_.communicator().allreduce_sum(std::span(weights));
    return weights;
}

void Domain::find_owners(bool may_repartition) {
    atoms_.device().run(cells_->count(cells_->own_scratch()));
    const std::vector<int>& present = decomposition_.owners;
    if (!present.empty() && !(may_repartition && is_uneven())) return;

    const int ranks = atoms_.communicator().size();
    const std::vector<std::int64_t> weights = weigh_all_tiles();
    std::vector<int> owners = bisect_tiles(cells_->grid(), weights, ranks);
    const auto work_with = [&](const std::vector<int>& of) {
        return static_cast<double>(most_work(of, weights, ranks));
    };
    if (present.empty() || work_with(owners) < (1 - least_gain) * work_with(present)) take_owners(std::move(owners));
}

void Domain::migrate() {
    device::Device& device = atoms_.device();
    Exchanger& exchanger = ghosts_.exchanger();
    exchanger.exchange(migrants_, [&](const auto&... packing) {
        return bind(QUADREL_KERNEL(pack_atoms), atoms_.size(), layout(), owners_, peers_, bits_of_ranks_, rank_sets_,
                    cells_->counts(), cells_->own_scratch().cell_slots, cells_->own_scratch().spare_images, packing...);
    });
    const auto kept = static_cast<std::uint32_t>(migrants_.sent.own);
    const auto gone = static_cast<std::uint32_t>(migrants_.sent.foreign());
    const auto come = static_cast<std::uint32_t>(migrants_.received.foreign());
    const FieldMessages::Fields fields = atoms_.fields().carried();
    field_messages_.send(exchanger, fields, migrants_.sent, migrants_.received, [&](const auto&... field) {
        device.run(program_->bind(QUADREL_KERNEL(pack_field_of_migrants), device.shape_for_items(gone + kept),
                                  migrants_.send_buffer, gone + kept, field...));
    });

    atoms_.resize(kept + come);
    const auto unpack = [&](const auto& migrants, const auto& message, std::uint32_t first_migrant, std::uint32_t count,
                            std::uint32_t first_atom) {
        device.run(bind(QUADREL_KERNEL(unpack_migrants), count, migrants, first_migrant, count, first_atom));
        FieldMessages::for_each_field(fields, message, [&](const auto&... field) {
            device.run(program_->bind(QUADREL_KERNEL(unpack_field_of_migrants), device.shape_for_items(count),
                                      first_migrant, count, first_atom, field...));
        });
    };
    unpack(migrants_.send_buffer, field_messages_.outgoing, gone, kept, 0);
    unpack(migrants_.receive_buffer, field_messages_.incoming, 0, come, kept);
    tile_work_.write(std::vector<std::uint32_t>(tile_work_.size()));

    // After a load nearly all atoms travel, which takes larger buffers than any later migration.
    if (kept < come / 4) migrants_ = {};
}

std::optional<std::vector<std::uint32_t>> Domain::renew_residents() {
    device::Device& device = atoms_.device();
    if (is_resident_.size() > 0) {
        device.run(bind(QUADREL_KERNEL(look_for_strangers), atoms_.size(), is_resident_, has_stranger_));
        if (comm::sum(atoms_.communicator(), has_stranger_.read().front()) == 0) return {};
    }
    is_resident_ = device.upload(std::vector<char>(atoms_.id_count()));
    has_stranger_ = device.upload(std::vector{0U});
    kernels::DomainLayout one_cell_deep = layout();
    one_cell_deep.ghost_depth = {1, 1, 1};
    device.run(cells_->count(cells_->own_scratch()));
    device.run(bind(QUADREL_KERNEL(flag_residents), atoms_.size(), one_cell_deep, owners_, cells_->counts(),
                    cells_->own_scratch().cell_slots, is_resident_));

    std::vector<std::uint32_t> ids = atoms_.ids();
    std::erase_if(ids, [flags = is_resident_.read()](std::uint32_t id) { return flags[id] == 0; });
    std::ranges::sort(ids);
    return ids;
}

void Domain::link_ghosts(const NeighbourLists* lists) {
    ghosts_.link(*cells_, lists, layout(), owners_);
}

device::Launch Domain::foresee_stale_lists() const {
    return bind(QUADREL_KERNEL(foresee_stale_lists), atoms_.size(), atoms_.anchors());
}

device::Launch Domain::step_own_atoms() const {
    return bind(QUADREL_KERNEL(step_own_atoms), atoms_.size(), atoms_.anchors());
}

device::Launch Domain::measure_own_atoms(const DeviceTotals& totals) const {
    return device::in_sequence({atoms_.bind(*program_, QUADREL_KERNEL(measure_own_atoms), own_sums_.shape(),
                                            own_sums_.parts(), own_sums_.count()),
                                totals.add_up(own_sums_, offsetof(kernels::Totals, update_groups.doubled))});
}

}  // namespace quadrel::md
