#include "md/input/checks/start_check.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <optional>
#include <tuple>

#include "base/words.hpp"
#include "md/model/sphere_grid.hpp"

namespace quadrel::md {
namespace {

/// Counting stops here, since atoms that are all in one spot would take quadratic time.
constexpr std::size_t most_overlaps_counted = 1'000'000;

std::string describe_atom(const System& system, std::size_t id) {
    return fmt::format("{} ({})", id + 1, quote(system.force_field.type_names[system.types[id]]));
}

void check_cores_fit_box(const System& system, const Place& place) {
    const double period = system.box.narrowest_period();
    const auto largest = std::ranges::max_element(system.diameters);
    if (*largest < period / 2) return;
    place.fail(fmt::format(
        "the diameter {:.10g} of atom {} must be under half the box, whose least width between periodic faces is "
        "{:.10g}; make the box larger, for example with `replicate` in [system]",
        *largest, describe_atom(system, largest - system.diameters.begin()), period));
}

std::string describe_other_overlaps(std::size_t count) {
    if (count == 0) return "no other pair overlaps";
    if (count == 1) return "1 more pair overlaps";
    return fmt::format("{}{} more pairs overlap", count == most_overlaps_counted ? "at least " : "", count);
}

}  // namespace

void check_cores(const System& system, std::span<const Vec3> positions, const Place& place) {
    if (system.diameters.empty()) return;
    check_cores_fit_box(system, place);

    const auto contact = [&](const SpherePair& pair) { return system.radius(pair.first) + system.radius(pair.second); };
    SpherePair first;
    std::size_t count = 0;
    visit_close_spheres(system.box, positions, std::span(system.diameters).first(positions.size()), 0,
                        [&](const SpherePair& pair) {
                            if (pair.distance >= contact(pair) * (1 - overlap_tolerance)) return true;
                            if (count == 0 || std::tie(pair.first, pair.second) < std::tie(first.first, first.second))
                                first = pair;
                            return ++count <= most_overlaps_counted;
                        });
    if (count == 0) return;
    place.fail(fmt::format(
        "atoms {} and {} overlap, counting from 1: their centres are {:.10g} apart, and they touch at {:.10g}; {}",
        describe_atom(system, first.first), describe_atom(system, first.second), first.distance, contact(first),
        describe_other_overlaps(count - 1)));
}

std::string describe_net_charge(const System& system) {
    const CoulombMethod method = system.force_field.coulomb.method;
    if (method == CoulombMethod::none || !system.box.any_periodic()) return {};
    const double net = std::reduce(system.charges.begin(), system.charges.end());
    const double largest =
        std::abs(std::ranges::max(system.charges, {}, [](double charge) { return std::abs(charge); }));
    if (std::abs(net) < 0.01 * largest) return {};  // files round their charges
    return fmt::format("the net charge is {:+.4g}{}; counter-ions may be missing", net,
                       method == CoulombMethod::pme ? ", which PME offsets with a uniform background" : "");
}

void check_clear_of(const Wall& wall, const System& system, std::span<const Vec3> positions, const Place& place) {
    const auto is_clear = [&](std::size_t id) {
        const double height = wall.height_of(positions[id]);
        if (!wall.is_hard()) return height > 0;
        // A point has no radius to measure round-off by, so its coordinates give a scale too.
        return height >= system.radius(id) * (1 - overlap_tolerance) - 1e-13 * norm(positions[id]);
    };
    std::optional<std::size_t> first;
    std::size_t count = 0;
    for (std::size_t id = 0; id < positions.size(); ++id) {
        if (!is_clear(id) && count++ == 0) first = id;
    }
    if (!first) return;
    const double height = wall.height_of(positions[*first]);
    place.fail(fmt::format(
        "atom {}, counting from 1, is {} this wall: its centre is at a height of {:.10g}, and must be {}; atoms at "
        "fault: {} of {}{}",
        describe_atom(system, *first), height < 0 ? "behind" : "in", height,
        wall.is_hard() ? fmt::format("at {:.10g} or more", system.radius(*first)) : "above 0", count, positions.size(),
        count == positions.size() && height < 0 ? "; a wall's normal points towards the atoms" : ""));
}

}  // namespace quadrel::md
