#pragma once

#include "md/model/system.hpp"

namespace quadrel::testing {

/// Straight chains of beads along z, with sigma and bonds of length 1, in a periodic cube of side 20.
struct BeadChains {
    BeadChains() {
        system.box = md::Box::orthorhombic({20, 20, 20});
        system.force_field.type_names = {"A"};
        system.force_field.pairs = {{1, 1, 2.5}};
    }

    /// Returns the id of its first bead.
    std::size_t add(Vec3 start, int beads) {
        for (int bead = 0; bead < beads; ++bead) {
            const auto id = static_cast<std::uint32_t>(system.size());
            if (bead > 0) system.topology.bonds.push_back({{id - 1, id}, 1, 1});
            system.types.push_back(0);
            positions.push_back(start + Vec3{0, 0, static_cast<double>(bead)});
        }
        return system.size() - beads;
    }

    /// 400 chains side by side, which fill the box along x and y.
    void add_layer(double z, int beads) {
        for (int x = 0; x < 20; ++x) {
            for (int y = 0; y < 20; ++y) add({x + 0.5, y + 0.5, z}, beads);
        }
    }

    md::System system;
    std::vector<Vec3> positions;
};

}  // namespace quadrel::testing
