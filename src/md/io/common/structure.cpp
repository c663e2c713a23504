#include "md/io/common/structure.hpp"

#include <fmt/core.h>

#include "base/memory.hpp"
#include "md/model/system.hpp"

namespace quadrel::md {

bool spans_volume(const Mat3& vectors) {
    const double volume = std::abs(determinant(vectors));
    return std::isnormal(volume) && volume > 1e-10 * norm(vectors[0]) * norm(vectors[1]) * norm(vectors[2]);
}

Box in_plane(Box box) {
    box.vectors[2] = {0, 0, 1};
    box.periodic[2] = false;
    return box;
}

void require_room_for(double atoms, const Place& place) {
    const double needed = atoms * host_bytes_per_atom;
    const auto present = static_cast<double>(host_memory_bytes());
    const bool over_limit = atoms > static_cast<double>(max_atoms);
    if (!over_limit && needed <= present) return;
    place.fail(fmt::format(
        "the system is too large: {:.0f} atoms need about {} of host memory ({} for a run on the CPU), and there is "
        "{}{}",
        atoms, describe_bytes(needed), describe_bytes(2 * needed), describe_bytes(present),
        over_limit ? fmt::format("; on any machine the limit is {} atoms", max_atoms) : ""));
}

}  // namespace quadrel::md
