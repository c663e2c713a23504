#include "md/input/builders/coincident_sites.hpp"

#include <algorithm>
#include <map>

namespace quadrel::md {

namespace {

/// Pairs grow with the square of this. Any more sites are left as they are.
constexpr std::size_t most_on_a_point = 64;

/// A weighted mean of atoms: the weights that are not zero, by id.
using Point = std::map<std::uint32_t, double>;

std::map<Point, std::vector<std::uint32_t>> particles_by_point(const Topology& topology) {
    std::map<Point, std::vector<std::uint32_t>> particles;
    for (const VirtualSite& site : topology.sites) {
        if (!site.is_linear()) continue;
        Point point;
        for (std::size_t k = 0; k < site.weights.size(); ++k) {
            if (site.weights[k].origin != 0) point[site.parents()[k]] += site.weights[k].origin;
        }
        std::vector<std::uint32_t>& here = particles[point];
        if (here.empty() && point.size() == 1) here.push_back(point.begin()->first);
        if (here.size() < most_on_a_point) here.push_back(site.atoms[0]);
    }
    return particles;
}

bool interact(const System& system, std::uint32_t a, std::uint32_t b) {
    const ForceField& field = system.force_field;
    return system.charges[a] * system.charges[b] != 0 || field.pair(system.types[a], system.types[b]).acts() ||
           field.spline(system.types[a], system.types[b]) != nullptr;
}

}  // namespace

void exclude_coincident_sites(System& system) {
    if (system.force_field.coulomb.method == CoulombMethod::none) return;
    std::vector<AtomIds<2>>& exclusions = system.topology.exclusions;
    const std::size_t stated = exclusions.size();
    for (const auto& [point, ids] : particles_by_point(system.topology)) {
        for (const std::uint32_t a : ids) {
            for (const std::uint32_t b : ids) {
                if (a < b && !interact(system, a, b)) exclusions.push_back({a, b});
            }
        }
    }
    if (exclusions.size() == stated) return;
    sort_and_drop_repeats(exclusions);
}

}  // namespace quadrel::md
