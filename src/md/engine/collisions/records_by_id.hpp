// The collisions index some records by atom id, and not by local index, so that no sort has to move them. Every rank's
// array spans all ids, but only the records of its own atoms and ghosts are up to date. A rank's share of the ids is
// the consecutive range that Communicator::share_of gives it, wherever those atoms lie in space.
#pragma once

#include <vector>

#include "base/assertion.hpp"
#include "md/engine/core/device_atoms.hpp"

namespace quadrel::md {

/// Returns the records of this rank's share of the ids, from whichever ranks own those atoms. All ranks must call it.
template <class Record>
std::vector<Record> read_share(const DeviceAtoms& atoms, const device::Buffer<Record>& records) {
    std::vector<Record> all = records.read();
    if (atoms.communicator().is_alone()) return all;
    std::vector<Record> by_local_index;
    for (const std::uint32_t id : atoms.ids()) by_local_index.push_back(all[id]);
    return atoms.by_id(std::move(by_local_index));
}

/// Writes the records of this rank's share of the ids. Use it when the atoms are loaded anew, since loading gives each
/// rank the atoms of that share.
template <class Record>
void write_share(const DeviceAtoms& atoms, const device::Buffer<Record>& records, std::vector<Record> share) {
    QUADREL_ASSERT(share.size() == atoms.communicator().share_of(atoms.id_count()).size());
    share.insert(share.begin(), atoms.communicator().share_of(atoms.id_count()).first, Record{});
    records.write(share);
}

}  // namespace quadrel::md
