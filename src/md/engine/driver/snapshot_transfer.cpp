#include "md/engine/driver/snapshot_transfer.hpp"

#include "comm/exchange.hpp"

namespace quadrel::md {
namespace {

void broadcast_widths(comm::Communicator& communicator, AtomArrays& fields) {
    std::map<std::string, std::size_t> widths;
    for (const auto& [name, array] : fields) widths[name] = array.width;
    comm::broadcast(communicator, widths);
    for (const auto& [name, width] : widths) fields[name].width = width;
}

/// Gives every rank the first rank's `HeldSnapshot::outline`.
void broadcast_outline(comm::Communicator& communicator, Snapshot& outline) {
    const auto broadcast = [&](auto&... values) { (comm::broadcast(communicator, values), ...); };
    bool has_exact_restart = outline.exact_restart.has_value();
    broadcast(outline.state.step, outline.box, outline.box_scale, outline.modules, outline.collisions,
              has_exact_restart);
    broadcast_widths(communicator, outline.fields);
    if (!has_exact_restart) return;
    ExactRestartState& exact = outline.exact_restart ? *outline.exact_restart : outline.exact_restart.emplace();
    broadcast(exact.grid_parameters, exact.scale_since_plan, exact.half_skin, exact.contact_limit,
              exact.synchronized_step, exact.clock, exact.window_span, exact.decomposition.ranks,
              exact.decomposition.owners, exact.decomposition.extra_cells);
    broadcast_widths(communicator, exact.fields);
}

/// The atoms that a piece and a rank's share have in common. `in_piece` and `in_share` count from the start of each.
struct CommonAtoms {
    std::size_t count = 0;
    std::size_t in_piece = 0;
    std::size_t in_share = 0;

    CommonAtoms(IdRange piece, comm::Share share) {
        const std::size_t first = std::max(piece.first, share.first);
        const std::size_t end = std::min(piece.end, share.end);
        if (first >= end) return;
        count = end - first;
        in_piece = first - piece.first;
        in_share = first - share.first;
    }
};

/// The first rank's messages for a piece: one for each rank that has some of it, the first itself included.
std::vector<comm::Message> parts_of_piece(const comm::Communicator& communicator, std::size_t atoms,
                                          std::size_t bytes_per_atom, IdRange ids, void* piece) {
    std::vector<comm::Message> parts;
    for (int peer = 0; communicator.is_first() && peer < communicator.size(); ++peer) {
        const CommonAtoms common(ids, communicator.share_of(atoms, peer));
        if (common.count == 0) continue;
        parts.push_back(
            {peer, static_cast<std::byte*>(piece) + common.in_piece * bytes_per_atom, common.count * bytes_per_atom});
    }
    return parts;
}

}  // namespace

void gather_piece(comm::Communicator& communicator, const PiecewiseArray& share, std::size_t atoms, IdRange ids,
                  void* piece) {
    const CommonAtoms common(ids, communicator.share_of(atoms));
    std::vector<std::byte> own = share.read<std::byte>({common.in_share, common.in_share + common.count});
    std::vector<comm::Message> sends;
    if (!own.empty()) sends.push_back({0, own.data(), own.size()});
    communicator.wait(communicator.start(sends, parts_of_piece(communicator, atoms, share.bytes_per_atom, ids, piece)));
}

Snapshot scatter_snapshot(comm::Communicator& communicator, const HeldSnapshot& held, std::size_t atoms) {
    Snapshot share = held.outline;
    broadcast_outline(communicator, share);
    for_each_atom_array(share, [&]<class Item>(const std::string& name, std::vector<Item>& own, std::size_t width) {
        const std::size_t bytes_per_atom = width * sizeof(Item);
        own.resize(width * communicator.share_of(atoms).size());
        for (const IdRange ids : pieces_of(atoms)) {
            std::vector<Item> piece;
            if (communicator.is_first()) piece = held.arrays.at(name).read<Item>(ids);
            const CommonAtoms common(ids, communicator.share_of(atoms));
            std::vector<comm::Message> receives;
            if (common.count > 0) receives.push_back({0, &own[width * common.in_share], common.count * bytes_per_atom});
            communicator.wait(
                communicator.start(parts_of_piece(communicator, atoms, bytes_per_atom, ids, piece.data()), receives));
        }
    });
    return share;
}

}  // namespace quadrel::md
