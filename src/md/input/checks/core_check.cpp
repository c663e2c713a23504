#include "md/input/checks/core_check.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/words.hpp"
#include "md/model/sphere_grid.hpp"
#include "md/physics/collision/wells.kernel.h"

namespace quadrel::md {
namespace {

double random_close_packing(int dimensions) {
    return dimensions == 2 ? 0.84 : 0.64;
}

/// What a compression and a barostat both need.
void check_cores_can_grow(const Place& place, const std::string& means, const System& system) {
    if (std::ranges::count(system.box.periodic, true) < system.dimensions)
        place.refuse(means + " with hard cores in a box that is not periodic along every axis");
    if (system.external_forces.act()) place.refuse(means + " with hard cores in a field");
    if (!system.wells.empty()) place.refuse(means + " with wells");
    if (!system.plugin_forces.empty() || !system.topology.restraints.empty())
        place.refuse(means + " with hard cores and a restraint or a many-body force");
}

}  // namespace

void check_well(const System& system, std::array<std::uint32_t, 2> types, std::span<const WellStep> steps,
                const Place& place) {
    if (system.grains) place.refuse("a well between soft grains");
    double contact = 0;
    for (const std::uint32_t type : types) {
        double largest = 0;
        for (std::size_t id = 0; id < system.size(); ++id) {
            if (system.types[id] != type) continue;
            if (system.radius(id) == 0) {
                place.fail(fmt::format("wells lie around hard cores, and the type {} has no `diameter`",
                                       quote(system.force_field.type_names[type])));
            }
            largest = std::max(largest, system.radius(id));
        }
        contact += largest;
    }
    if (steps.front().distance <= (1 + 1e-6) * contact) {
        place.fail(
            fmt::format("the well out to {:g} lies inside the cores, which touch at {:g}; its distance is "
                        "between the centres, and not in diameters",
                        steps.front().distance, contact));
    }
    if (const double limit = system.box.narrowest_period() / 2; steps.back().distance >= (1 - 1e-6) * limit) {
        place.fail(
            fmt::format("the well out to {:g} must end within half of the box, which is {:g}; make the box larger",
                        steps.back().distance, limit));
    }
}

void check_edges(const System& system, std::span<const Vec3> positions, const Place& place) {
    if (system.wells.empty()) return;
    std::vector<double> reaches(positions.size());
    const double range = (1 + 1e-6) * system.collision_range();
    for (std::size_t id = 0; id < reaches.size(); ++id) reaches[id] = system.radius(id) > 0 ? range : 0;

    std::vector<bool> is_on_an_edge(positions.size());
    visit_close_spheres(system.box, positions, reaches, 0, [&](const SpherePair& pair) {
        for (const WellStep& step : system.well_between(system.types[pair.first], system.types[pair.second])) {
            if (std::abs(pair.distance / step.distance - 1) > 10 * HALF_EDGE) continue;
            if (is_on_an_edge[pair.first] || is_on_an_edge[pair.second]) {
                place.fail(
                    fmt::format("atoms {} and {} start exactly on the edge of their well, at {:g}, and so do other "
                                "pairs of theirs; change the density or the well a little, as in the sixth digit",
                                pair.first + 1, pair.second + 1, step.distance));
            }
            is_on_an_edge[pair.first] = is_on_an_edge[pair.second] = true;
        }
        return true;
    });
}

void check_stroke(const Wall& wall, const System& system, const Place& place) {
    if (wall.amplitude == 0) return;
    const auto refuse = [&](const std::string& what) {
        place.fail(fmt::format("with an amplitude of {:g}, this wall would sweep {}", wall.amplitude, what));
    };
    double depth = 0;
    for (const Vec3& vector : system.box.vectors) depth += std::abs(dot(vector, wall.normal));
    if (system.box.has_cell() && std::abs(wall.amplitude) >= depth)
        refuse(fmt::format("through the box, which is {:g} deep", depth));

    for (const Wall& other : system.external_forces.walls) {
        if (dot(wall.normal, other.normal) > -1 + 1e-9) continue;
        const double width = -wall.offset - other.offset;
        const bool in_time = wall.frequency == other.frequency;
        const double room = width - (in_time ? std::abs(wall.amplitude + other.amplitude)
                                             : std::abs(wall.amplitude) + std::abs(other.amplitude));
        if (room <= system.largest_diameter())
            refuse(
                fmt::format("through the box: the opposite wall is {:g} away, and the atoms need room between", width));
        if (!system.box.has_cell()) continue;

        // Between walls, a fluid jams a little sooner than in bulk. What starts denser than that is a crystal.
        const double packing = system.core_volume() * depth / (system.box.volume() * room);
        const double jam = random_close_packing(system.dimensions) - 0.04;
        if (packing > (packing * room / width > jam ? jam + 0.1 : jam))
            refuse(
                fmt::format("so near to the opposite wall that it crushes the cores, to a packing of {:.2g}", packing));
    }
}

void check_compression(const Setting& setting, const Stage& stage, const System& system, bool is_first) {
    const Compression& goal = stage.compression.value();
    if (system.grains) setting.place().refuse("a compression of soft grains");
    if (stage.has_ramp()) setting.fail("does not go with a ramp, since the length of its stage is not known");
    if (system.diameters.empty()) setting.fail("needs hard cores, and no atom has a `diameter`");
    if (stage.barostat) setting.fail("does not go with a barostat in the same stage");
    check_cores_can_grow(setting.place(), "a compression", system);

    // The second step grows twice as much as the others.
    if (const double most = most_core_growth(system) / 2; goal.rate * stage.dynamics.dt > most) {
        setting.at("rate").fail(
            fmt::format("times dt is {:g}, and the cores may grow by {:.2g} in a step at most; shorten dt",
                        goal.rate * stage.dynamics.dt, most));
    }
    const double packing = system.core_volume() / system.box.volume();
    if (is_first && goal.packing < (1 - 1e-9) * packing)
        setting.at("packing").fail(
            fmt::format("is {:g}, and the cores fill {:g} of the box already", goal.packing, packing));

    const bool has_goal = setting.find("packing") != nullptr;
    const double last = has_goal ? goal.packing : std::max(packing, random_close_packing(system.dimensions));
    const double width = system.box.narrowest_period() * std::pow(packing / last, 1.0 / system.dimensions);
    const double cutoff = system.force_field.range();
    if (width > 2 * std::max(cutoff, system.largest_diameter())) return;
    const bool is_by_cutoff = cutoff > system.largest_diameter();
    setting.fail(
        fmt::format("to {} a packing of {:g} would make the box {:g} wide, which is not over twice the {} of {:g}; "
                    "take more atoms, or a lower `packing`",
                    has_goal ? "reach" : "a jam at about", last, width, is_by_cutoff ? "cutoff" : "diameter",
                    is_by_cutoff ? cutoff : system.largest_diameter()));
}

void check_core_barostat(const Place& place, const Barostat& barostat, const System& system) {
    check_cores_can_grow(place, "a barostat", system);
    if (system.has_forces()) place.refuse("a barostat with both hard cores and continuous forces");
    if (!system.collisions_conserve_energy())
        place.refuse("a barostat with collisions that lose energy",
                     "they do by a `restitution` under 1, and by any `friction` but that of perfectly rough spheres");
    if (barostat.coupling != Coupling::isotropic || barostat.axes != all_axes || barostat.surface_tension != 0)
        place.refuse("a barostat of hard cores that treats the axes apart");
    if (std::min(barostat.pressure.from, barostat.pressure.to) <= 0) place.fail("hard cores need a pressure above 0");
}

}  // namespace quadrel::md
