#include "md/io/common/term_forms.hpp"

#include "md/io/common/fault_list.hpp"
#include "md/model/molecules.hpp"

namespace quadrel::md {

void add_ryckaert_bellemans(AtomIds<4> atoms, const std::array<double, 6>& c, Imaging imaging,
                            std::vector<PeriodicTorsion>& torsions) {
    std::array<double, 6> a{
        0, -c[1] - 3 * c[3] / 4 - 5 * c[5] / 8, (c[2] + c[4]) / 2, -c[3] / 4 - 5 * c[5] / 16, c[4] / 8, -c[5] / 16};
    a[0] = (c[0] + c[2] / 2 + 3 * c[4] / 8 - (a[1] + a[2] + a[3] + a[4] + a[5])) / 2;
    for (std::size_t n = 0; n < a.size(); ++n) {
        if (a[n] != 0) torsions.push_back({atoms, a[n], static_cast<int>(n), 0, imaging});
    }
}

const char* fault_of_map_size(std::int64_t size) {
    return size >= 4 && size <= 360 && size % 2 == 0 ? nullptr
                                                     : "a CMAP needs an even number of points a side, from 4 to 360";
}

CorrectionMap map_from_grid(std::span<const double> grid, std::size_t size, double unit) {
    CorrectionMap map{size, {}};
    const auto turned = [&](std::size_t i) { return (i + size / 2) % size; };
    for (std::size_t psi = 0; psi < size; ++psi) {
        for (std::size_t phi = 0; phi < size; ++phi)
            map.energies.push_back(unit * grid[size * turned(phi) + turned(psi)]);
    }
    return map;
}

std::vector<std::vector<AtomIds<2>>> pairs_by_bonds(const std::vector<AtomIds<2>>& bonds, std::size_t atoms,
                                                    std::size_t most_bonds) {
    const Partners partners(bonds, atoms);
    std::vector<std::vector<AtomIds<2>>> pairs(most_bonds);
    std::vector<std::size_t> seen_from(atoms, atoms);
    std::vector<std::uint32_t> reached;
    for (std::uint32_t start = 0; start < atoms; ++start) {
        reached = {start};
        seen_from[start] = start;
        for (std::size_t next = 0; std::vector<AtomIds<2>> & shell : pairs) {
            for (const std::size_t end = reached.size(); next < end; ++next) {
                for (const std::uint32_t partner : partners.of(reached[next])) {
                    if (std::exchange(seen_from[partner], start) == start) continue;
                    reached.push_back(partner);
                    if (start < partner) shell.push_back({start, partner});
                }
            }
        }
        if (reached.size() > most_excluded)
            throw LineFault("atom {} has over {} others within {} bonds, which is the limit", start + 1, most_excluded,
                            most_bonds);
    }
    return pairs;
}

}  // namespace quadrel::md
