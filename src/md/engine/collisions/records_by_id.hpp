// The collisions keep some records for each atom by its id, so that no sort has to move them. Every rank has room for
// all ids, but only those of its own atoms and ghosts are up to date.
#pragma once

#include <vector>

#include "md/engine/core/device_atoms.hpp"

namespace quadrel::md {

/// The records of this rank's share of the ids, from whichever ranks own those atoms.
template <class Record>
std::vector<Record> read_share(const DeviceAtoms& atoms, const device::Buffer<Record>& records) {
    std::vector<Record> all = records.read();
    if (atoms.communicator().is_alone()) return all;
    std::vector<Record> by_place;
    for (const std::uint32_t id : atoms.ids()) by_place.push_back(all[id]);
    return atoms.by_id(std::move(by_place));
}

/// For atoms that are loaded anew, which gives each rank its share of the ids.
template <class Record>
void write_share(const DeviceAtoms& atoms, const device::Buffer<Record>& records, std::vector<Record> share) {
    share.insert(share.begin(), atoms.communicator().share_of(atoms.id_count()).first, Record{});
    records.write(share);
}

}  // namespace quadrel::md
