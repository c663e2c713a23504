#include "md/input/builders/whole_groups.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>

#include "md/model/molecules.hpp"

namespace quadrel::md {
namespace {

/// The mean of some points, with each fractional coordinate taken as an angle (Bai and Breen, J. Graph. Tools 13(4),
/// 53). It does not depend on which images the points are given in.
Vec3 circular_mean(const Box& box, std::span<const std::uint32_t> ids, const std::vector<Vec3>& positions) {
    constexpr double full_turn = 2 * std::numbers::pi;
    const Images images(box);
    Vec3 fractions;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        std::complex<double> sum;
        for (const std::uint32_t id : ids)
            sum += std::polar(1.0, full_turn * dot(images.to_fractions()[axis], positions[id]));
        fractions[axis] = std::arg(sum) / full_turn;
    }
    return combine(box.vectors, fractions);
}

}  // namespace

void put_group_together(const Topology& topology, const Box& box, std::span<const std::uint32_t> group,
                        std::vector<Vec3>& positions) {
    if (!box.any_periodic() || group.size() < 2) return;
    const Molecules molecules(topology, positions.size());
    std::vector<Vec3> whole = positions;
    molecules.make_whole(box, whole);
    std::vector<bool> is_member(positions.size());
    for (const std::uint32_t id : group) is_member[id] = true;

    const Images images(box);
    const Vec3 middle = circular_mean(box, group, positions);
    std::optional<Vec3> laps_of_first;
    for (std::size_t molecule = 0; molecule < molecules.size(); ++molecule) {
        Vec3 sum;
        double members = 0;
        for (const std::uint32_t id : molecules.atoms_of(molecule)) {
            if (is_member[id]) sum += whole[id], ++members;
        }
        if (members == 0) continue;
        const Vec3 laps = images.laps_in(sum / members - middle);
        if (!laps_of_first) laps_of_first = laps;
        for (const std::uint32_t id : molecules.atoms_of(molecule))
            positions[id] -= images.laps_in(positions[id] - whole[id] + laps - *laps_of_first);
    }
}

void put_groups_together(const System& system, const Box& box, std::vector<Vec3>& positions) {
    for (const CollectiveVariable& variable : system.variables.list) {
        for (const std::vector<std::uint32_t>& group : variable.groups)
            put_group_together(system.topology, box, group, positions);
    }
    if (system.alchemy) put_group_together(system.topology, box, system.alchemy->solute, positions);
}

void put_input_together(System& system, std::vector<Vec3>& positions) {
    const std::vector<Vec3> given = positions;
    put_groups_together(system, system.box, positions);
    if (positions == given || !system.topology.has_non_periodic_terms()) return;
    const Images images(system.box);
    system.topology.laps.resize(positions.size());
    for (std::size_t id = 0; id < positions.size(); ++id) {
        const Vec3 laps = project(images.to_fractions(), positions[id] - given[id]);
        system.topology.laps[id] += Vec3{std::rint(laps.x), std::rint(laps.y), std::rint(laps.z)};
    }
}

}  // namespace quadrel::md
