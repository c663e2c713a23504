#include "md/engine/decomposition/domain.hpp"

#include <algorithm>

#include "comm/exchange.hpp"
#include "md/engine/decomposition/bisection.hpp"

namespace quadrel::md {

device::Source domain_source() {
    return engine_source("md/engine/decomposition/migration.kernel.h", {{"DOUBLE_PRECISION", 1}});
}

Domain::Domain(DeviceAtoms& atoms)
    : atoms_(atoms), program_(atoms.device().compile(domain_source())), courier_(atoms.device(), atoms.group()) {}

void Domain::adopt(const Cells& cells, bool sees_all) {
    cells_ = &cells;
    sees_all_ = sees_all;
    borders_ = {.ranks = atoms_.group().size()};
}

void Domain::restore(const Borders& borders) {
    const auto is_rank = [&](int owner) { return owner >= 0 && owner < borders_.ranks; };
    if (borders.ranks != borders_.ranks || borders.owners.size() != kernels::tile_count(cells_->grid()) ||
        !std::ranges::all_of(borders.owners, is_rank)) {
        return;
    }
    borders_.extra_cells = std::max<std::int64_t>(borders.extra_cells, 0);
    take_owners(borders.owners);
}

kernels::Chart Domain::chart() const {
    const kernels::Grid& grid = cells_->grid();
    const auto reach = [&](const kernels::Axis& axis) {
        const std::int64_t all = kernels::cells_along(axis);
        return static_cast<int>(sees_all_ ? all
                                          : std::min(all, axis.reach_cells + std::min(all, borders_.extra_cells)));
    };
    return {grid, {reach(grid.x), reach(grid.y), reach(grid.z)}, atoms_.group().rank()};
}

void Domain::take_owners(std::vector<int> owners) {
    if (owners == borders_.owners) return;
    forget_readers();
    borders_.owners = std::move(owners);
    atoms_.device().grow(owners_, borders_.owners.size());
    owners_.write(borders_.owners);
}

void Domain::widen() {
    ++borders_.extra_cells;
    forget_readers();
}

void Domain::forget_readers() {
    is_private_ = atoms_.device().upload(std::vector<char>(cells_->starts().size()));
}

bool Domain::is_uneven() const {
    constexpr double most_excess = 0.03;
    ranks::Group& group = atoms_.group();
    const auto most = static_cast<double>(-ranks::least(group, -own_atoms_));
    return most * group.size() > (1 + most_excess) * static_cast<double>(atoms_.id_count());
}

void Domain::find_owners(bool may_move_borders) {
    atoms_.device().run(cells_->count(cells_->own_room()));
    if (!borders_.owners.empty() && !(may_move_borders && is_uneven())) return;

    const kernels::Grid& grid = cells_->grid();
    const auto own_weights = atoms_.device().upload(std::vector<std::uint32_t>(kernels::tile_count(grid)));
    run(QUADREL_KERNEL(weigh_tiles), atoms_.size(), grid, cells_->own_room().arrivals, own_weights);
    const std::vector<std::uint32_t> counts = own_weights.read();
    std::vector<std::int64_t> weights(counts.begin(), counts.end());
    atoms_.group().add_up(std::span(weights));
    take_owners(bisect_tiles(grid, weights, atoms_.group().size()));
}

void Domain::migrate() {
    courier_.post(parcels_, [&](const auto&... post) {
        return atoms_.bind(*program_, QUADREL_KERNEL(post_atoms), by_atom(), chart(), owners_, is_private_,
                           cells_->counts(), cells_->own_room().arrivals, cells_->own_room().spare_images, post...);
    });
    const auto kept = static_cast<std::uint32_t>(parcels_.sent.own);
    const auto gone = static_cast<std::uint32_t>(parcels_.sent.foreign());
    const auto come = static_cast<std::uint32_t>(parcels_.received.foreign());
    atoms_.resize(kept + come);
    run(QUADREL_KERNEL(take_parcels), kept, parcels_.outbox, gone, kept, 0U);
    run(QUADREL_KERNEL(take_parcels), come, parcels_.inbox, 0U, come, kept);
}

void Domain::link_ghosts() {
    courier_.post(links_, [&](const auto&... post) {
        return atoms_.bind(*program_, QUADREL_KERNEL(post_links), by_atom(), chart(), owners_, cells_->starts(),
                           cells_->own_room().arrivals, cells_->own_room().seats, post...);
    });
    own_atoms_ = static_cast<std::int64_t>(atoms_.size() - links_.sent.foreign());
}

OwnTiles Domain::own_tiles() const {
    const kernels::Chart own = chart();
    const kernels::Grid& grid = own.grid;
    OwnTiles tiles;
    for (std::uint32_t tile = 0; atoms_.size() > 0 && tile < borders_.owners.size(); ++tile) {
        if (borders_.owners[tile] != own.rank) continue;
        const kernels::Index3 low = kernels::cell_place(grid, tile * kernels::cells_in_tile(grid));
        const kernels::Index3 high = kernels::cell_place(grid, (tile + 1) * kernels::cells_in_tile(grid) - 1);
        const kernels::Readers near = kernels::readers_of_block(own, borders_.owners.data(), low, high, -1);
        (near.next == near.last ? tiles.inner : tiles.outer).push_back(tile);
    }
    return tiles;
}

device::Launch Domain::share(const Arrays& arrays, device::Launch meanwhile) {
    return device::one_after_another({device::interlude([=, this] { start_sharing(arrays); }), std::move(meanwhile),
                                      device::interlude([=, this] { finish_sharing(arrays); })});
}

void Domain::start_sharing(const Arrays& arrays) {
    const auto width = static_cast<std::uint32_t>(arrays.size());
    courier_.make_room(outgoing_, width * links_.received.foreign());
    courier_.make_room(incoming_, width * links_.sent.foreign());
    for (std::uint32_t column = 0; column < width; ++column) {
        run(QUADREL_KERNEL(pack_ghosts), outward_link_count(), arrays[column], cells_->starts(), outward_links(),
            outward_link_count(), outgoing_, width, column);
    }
    courier_.start({outgoing_.memory().get(), links_.received}, {incoming_.memory().get(), links_.sent},
                   width * sizeof(Vec3));
}

void Domain::finish_sharing(const Arrays& arrays) {
    courier_.finish();
    const auto width = static_cast<std::uint32_t>(arrays.size());
    const auto ghosts = static_cast<std::uint32_t>(links_.sent.foreign());
    for (std::uint32_t column = 0; column < width; ++column)
        run(QUADREL_KERNEL(unpack_ghosts), ghosts, arrays[column], links_.outbox, ghosts, incoming_, width, column);
}

}  // namespace quadrel::md
