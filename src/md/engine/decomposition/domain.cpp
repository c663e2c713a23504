#include "md/engine/decomposition/domain.hpp"

#include <algorithm>

#include "comm/exchange.hpp"
#include "md/engine/decomposition/bisection.hpp"

namespace quadrel::md {
namespace {

std::uint32_t words_in(const Domain::Fields& fields) {
    std::uint32_t words = 0;
    for (const AtomField* field : fields) words += field->width;
    return words;
}

}  // namespace

device::Source domain_source() {
    return engine_source("md/engine/decomposition/migration.kernel.h", {{"DOUBLE_PRECISION", 1}});
}

Domain::Domain(DeviceAtoms& atoms)
    : atoms_(atoms),
      program_(atoms.device().compile(domain_source())),
      exchanger_(atoms.device(), atoms.communicator()) {}

void Domain::adopt(const Cells& cells, bool sees_all) {
    cells_ = &cells;
    sees_all_ = sees_all;
    decomposition_ = {.ranks = atoms_.communicator().size()};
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
    if (owners == decomposition_.owners) return;
    forget_neighbour_ranks();
    decomposition_.owners = std::move(owners);
    atoms_.device().grow(owners_, decomposition_.owners.size());
    owners_.write(decomposition_.owners);
}

void Domain::widen() {
    ++decomposition_.extra_cells;
    forget_neighbour_ranks();
}

void Domain::forget_neighbour_ranks() {
    is_private_ = atoms_.device().upload(std::vector<char>(cells_->starts().size()));
}

bool Domain::is_uneven() const {
    constexpr double most_excess = 0.03;
    comm::Communicator& communicator = atoms_.communicator();
    const auto most = static_cast<double>(-comm::least(communicator, -own_atoms_));
    return most * communicator.size() > (1 + most_excess) * static_cast<double>(atoms_.id_count());
}

void Domain::find_owners(bool may_repartition) {
    atoms_.device().run(cells_->count(cells_->own_scratch()));
    if (!decomposition_.owners.empty() && !(may_repartition && is_uneven())) return;

    const kernels::Grid& grid = cells_->grid();
    const auto own_weights = atoms_.device().upload(std::vector<std::uint32_t>(kernels::tile_count(grid)));
    run(QUADREL_KERNEL(weigh_tiles), atoms_.size(), grid, cells_->own_scratch().cell_slots, own_weights);
    const std::vector<std::uint32_t> counts = own_weights.read();
    std::vector<std::int64_t> weights(counts.begin(), counts.end());
    atoms_.communicator().allreduce_sum(std::span(weights));
    take_owners(bisect_tiles(grid, weights, atoms_.communicator().size()));
}

void Domain::for_each_field(const Fields& fields, const device::Buffer<std::uint64_t>& message, const auto& visit) {
    for (std::uint32_t column = 0; const AtomField* field : fields) {
        visit(field->words, field->width, field->is_by_id() ? 1 : 0, message, words_in(fields), column);
        column += field->width;
    }
}

void Domain::send_fields(const Fields& fields, const RankCounts& sent, const RankCounts& received, const auto& pack) {
    if (fields.empty()) return;
    const std::size_t stride = words_in(fields);
    exchanger_.reserve(outgoing_fields_, stride * (sent.foreign() + sent.own));
    exchanger_.reserve(incoming_fields_, stride * received.foreign());
    for_each_field(fields, outgoing_fields_, pack);
    exchanger_.start({outgoing_fields_.memory().get(), sent}, {incoming_fields_.memory().get(), received},
                     stride * sizeof(std::uint64_t));
    exchanger_.finish();
}

void Domain::migrate() {
    exchanger_.exchange(migrants_, [&](const auto&... packing) {
        return atoms_.bind(*program_, QUADREL_KERNEL(pack_atoms), by_atom(), layout(), owners_, is_private_,
                           cells_->counts(), cells_->own_scratch().cell_slots, cells_->own_scratch().spare_images,
                           packing...);
    });
    const auto kept = static_cast<std::uint32_t>(migrants_.sent.own);
    const auto gone = static_cast<std::uint32_t>(migrants_.sent.foreign());
    const auto come = static_cast<std::uint32_t>(migrants_.received.foreign());
    const Fields fields = atoms_.fields().carried();
    send_fields(fields, migrants_.sent, migrants_.received, [&](const auto&... field) {
        atoms_.device().run(program_->bind(QUADREL_KERNEL(pack_field_of_migrants),
                                           atoms_.device().shape_for_items(gone + kept), migrants_.send_buffer,
                                           gone + kept, field...));
    });

    atoms_.resize(kept + come);
    const auto unpack = [&](const auto& migrants, const auto& message, std::uint32_t first_migrant, std::uint32_t count,
                            std::uint32_t first_atom) {
        run(QUADREL_KERNEL(unpack_migrants), count, migrants, first_migrant, count, first_atom);
        for_each_field(fields, message, [&](const auto&... field) {
            run(QUADREL_KERNEL(unpack_field_of_migrants), count, first_migrant, count, first_atom, field...);
        });
    };
    unpack(migrants_.send_buffer, outgoing_fields_, gone, kept, 0);
    unpack(migrants_.receive_buffer, incoming_fields_, 0, come, kept);
}

void Domain::link_ghosts() {
    exchanger_.exchange(links_, [&](const auto&... packing) {
        return atoms_.bind(*program_, QUADREL_KERNEL(pack_links), by_atom(), layout(), owners_, cells_->starts(),
                           cells_->own_scratch().cell_slots, cells_->own_scratch().sort_entries, packing...);
    });
    own_atoms_ = static_cast<std::int64_t>(atoms_.size() - links_.sent.foreign());
}

OwnTiles Domain::own_tiles() const {
    const kernels::DomainLayout own = layout();
    const kernels::Grid& grid = own.grid;
    OwnTiles tiles;
    for (std::uint32_t tile = 0; atoms_.size() > 0 && tile < decomposition_.owners.size(); ++tile) {
        if (decomposition_.owners[tile] != own.rank) continue;
        const kernels::Index3 low = kernels::cell_coordinates(grid, tile * kernels::cells_in_tile(grid));
        const kernels::Index3 high = kernels::cell_coordinates(grid, (tile + 1) * kernels::cells_in_tile(grid) - 1);
        const kernels::NeighbourRanks near =
            kernels::ranks_near_block(own, decomposition_.owners.data(), low, high, -1);
        (near.next == near.last ? tiles.inner : tiles.outer).push_back(tile);
    }
    return tiles;
}

device::Launch Domain::share(const Arrays& arrays, device::Launch meanwhile) {
    return device::in_sequence({device::host_callback([=, this] { start_sharing(arrays); }), std::move(meanwhile),
                                device::host_callback([=, this] { finish_sharing(arrays); })});
}

device::Launch Domain::share_fields(const Fields& fields) {
    return device::host_callback([=, this] {
        const std::uint32_t links = outward_link_count();
        send_fields(fields, links_.received, links_.sent, [&](const auto&... field) {
            run(QUADREL_KERNEL(pack_field_of_ghosts), links, cells_->starts(), outward_links(), links, field...);
        });
        const auto ghosts = static_cast<std::uint32_t>(links_.sent.foreign());
        for_each_field(fields, incoming_fields_, [&](const auto&... field) {
            run(QUADREL_KERNEL(unpack_field_of_ghosts), ghosts, links_.send_buffer, ghosts, field...);
        });
    });
}

void Domain::start_sharing(const Arrays& arrays) {
    const auto width = static_cast<std::uint32_t>(arrays.size());
    exchanger_.reserve(outgoing_, width * links_.received.foreign());
    exchanger_.reserve(incoming_, width * links_.sent.foreign());
    for (std::uint32_t column = 0; column < width; ++column) {
        run(QUADREL_KERNEL(pack_ghosts), outward_link_count(), arrays[column], cells_->starts(), outward_links(),
            outward_link_count(), outgoing_, width, column);
    }
    exchanger_.start({outgoing_.memory().get(), links_.received}, {incoming_.memory().get(), links_.sent},
                     width * sizeof(Vec3));
}

void Domain::finish_sharing(const Arrays& arrays) {
    exchanger_.finish();
    const auto width = static_cast<std::uint32_t>(arrays.size());
    const auto ghosts = static_cast<std::uint32_t>(links_.sent.foreign());
    for (std::uint32_t column = 0; column < width; ++column)
        run(QUADREL_KERNEL(unpack_ghosts), ghosts, arrays[column], links_.send_buffer, ghosts, incoming_, width,
            column);
}

}  // namespace quadrel::md
