#include "md/input/keys/collision_tables.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "md/input/checks/core_check.hpp"

namespace quadrel::md {
namespace {

/// The mean gap between spheres that press on each other is then 3e-5 of a diameter, and the packing within 2e-4 of its
/// limit. The time to get there grows in proportion.
constexpr double usual_jammed = 3e4;

double read_within(const Setting& setting, double least, double most) {
    const double value = setting.real();
    if (value < least || value > most)
        setting.fail(fmt::format("must be from {:g} to {:g}, not {}", least, most, value));
    return value;
}

}  // namespace

Bounce read_bounce(const Setting& table, Bounce usual) {
    if (const Setting* restitution = table.find("restitution")) usual.restitution = read_within(*restitution, 0, 1);
    const Setting* friction = table.find("friction");
    if (friction != nullptr)
        usual.roughness.friction =
            friction->is_infinite() ? std::numeric_limits<double>::infinity() : friction->non_negative();
    if (const Setting* tangential = table.find("tangential_restitution")) {
        usual.roughness.tangential_restitution = read_within(*tangential, -1, 1);
        if (friction == nullptr && !usual.roughness.acts())
            tangential->fail("does nothing without a `friction`; with friction = inf, surfaces always grip");
    }
    return usual;
}

Bounce read_usual_bounce(const Setting& run_file) {
    const Setting* table = run_file.find("collisions");
    return table != nullptr ? read_bounce(*table, {}) : Bounce{};
}

std::vector<WellStep> read_wells(const Setting& wells) {
    if (!wells.is_array() || !std::ranges::all_of(wells.items(), &Setting::is_array))
        wells.fail("must be a list of [distance, energy], such as [[1.5, -1.0]]");
    if (wells.items().size() > max_well_steps)
        wells.fail(fmt::format("has more steps than the limit of {}", max_well_steps));
    std::vector<WellStep> steps;
    for (const Setting& step : wells.items()) {
        const double distance = step.items(2)[0].positive();
        constexpr double least_ratio = 1 + 1e-6;  // edges must be far apart against their width
        if (!steps.empty() && distance < least_ratio * steps.back().distance)
            step.fail(fmt::format("must lie beyond the step before it, which ends at {}", steps.back().distance));
        steps.push_back({distance, step.items(2)[1].real()});
    }
    return steps;
}

Compression read_compression(const Setting& table, std::int64_t steps) {
    Compression compression{table.at("rate").positive(), 1, usual_jammed, steps};
    if (const Setting* packing = table.find("packing")) compression.packing = read_within(*packing, 0, 1);
    if (const Setting* jammed = table.find("jammed")) compression.jammed = read_within(*jammed, 10, 1e9);
    return compression;
}

void settle_cores(const Setting& run_file, Structure& structure, RunSpec& spec) {
    System& system = spec.system;
    for (const auto& [types, well] : structure.wells) {
        if (well.value.empty()) continue;
        check_well(system, types, well.value, well.place);
        system.wells[types] = well.value;
    }
    if (system.has_rough_cores()) {
        system.spins = std::move(structure.spins);
        const auto is_tilted = [](Vec3 spin) { return spin.x != 0 || spin.y != 0; };
        if (system.dimensions == 2 && std::ranges::any_of(system.spins, is_tilted))
            run_file.at("system").fail("has an atom that spins about x or y; in two dimensions all spin about z");
    }
    for (Stage& stage : spec.stages) {
        if (system.diameters.empty() || (!stage.compression && !stage.barostat)) continue;
        system.cores_may_grow = true;
        if (!stage.barostat) continue;
        stage.barostat->grows_cores = true;
        if (stage.barostat->every == 0) stage.barostat->every = usual_steps_between_core_growths;
    }
}

}  // namespace quadrel::md
