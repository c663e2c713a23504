#include "md/physics/constraints/constraint_groups.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "md/physics/constraints/virtual_sites.hpp"
#include "md/physics/integrate/integrator.hpp"

namespace quadrel::md {
namespace {

using kernels::ConstraintGroup;

/// A constraint as seen from one of its atoms. Each constraint gives two of these.
struct Link {
    std::uint32_t from;
    std::uint32_t to;
    double length;
};

class ConstraintGroupFinder {
public:
    explicit ConstraintGroupFinder(const System& system) : system_(system) {
        std::vector<bool> is_in_network(system.topology.constraints.empty() ? 0 : system.size());
        for (const ConstraintNetwork& network : find_constraint_networks(system)) {
            for (const std::uint32_t id : network.atoms) is_in_network[id] = true;
        }
        for (const auto& [atoms, length] : system.topology.constraints) {
            if (is_in_network[atoms[0]]) continue;
            links_.push_back({atoms[0], atoms[1], length});
            links_.push_back({atoms[1], atoms[0], length});
        }
        std::ranges::sort(links_, {}, [](const Link& link) { return std::pair(link.from, link.to); });
    }

    [[nodiscard]] std::vector<ConstraintGroup> all() const {
        std::vector<ConstraintGroup> constraint_groups;
        for (std::size_t next = 0; next < links_.size();) {
            const std::span<const Link> own = links_of(links_[next].from);
            next += own.size();
            const Link& first = own.front();
            const std::size_t partner_links = links_of(first.to).size();
            if (own.size() == 1) {
                if (partner_links == 1 && first.from < first.to) constraint_groups.push_back(star(own));
            } else if (partner_links == 1) {
                constraint_groups.push_back(star(own));
            } else if (const ConstraintGroup constraint_group = triangle(own);
                       constraint_group.atoms[0] == first.from) {
                constraint_groups.push_back(constraint_group);
            }
        }
        return constraint_groups;
    }

private:
    [[nodiscard]] std::span<const Link> links_of(std::uint32_t atom) const {
        return {std::ranges::lower_bound(links_, atom, {}, &Link::from),
                std::ranges::upper_bound(links_, atom, {}, &Link::from)};
    }

    static ConstraintGroup star(std::span<const Link> links) {
        ConstraintGroup constraint_group{{}, {links.front().from}, static_cast<kernels::Shape>(links.size())};
        for (std::size_t k = 0; k < links.size(); ++k) {
            constraint_group.atoms[k + 1] = links[k].to;
            constraint_group.lengths[k] = links[k].length;
        }
        return constraint_group;
    }

    /// The triangle that has the two `links` of one corner. The result is the same whichever corner is given, so that
    /// `all` can list it once: a water's first atom is its apex, and any other triangle's is its lowest id.
    [[nodiscard]] ConstraintGroup triangle(std::span<const Link> links) const {
        AtomIds<3> corners{links[0].from, links[0].to, links[1].to};
        std::ranges::sort(corners);
        const auto from_corner = [&](std::uint32_t apex) {
            const std::span<const Link> legs = links_of(apex);
            const std::span<const Link> others = links_of(legs.front().to);
            const auto base = std::ranges::find(others, legs.back().to, &Link::to);
            return ConstraintGroup{
                {legs[0].length, legs[1].length, base->length}, {apex, legs[0].to, legs[1].to}, kernels::TRIANGLE};
        };

        ConstraintGroup chosen = from_corner(corners[0]);
        const auto [a, b, c, unused] = chosen.lengths;
        if (a + b + c < 2.000001 * std::max({a, b, c})) {
            throw InputError(fmt::format("the constraints between {} make no triangle: their lengths are {}, {} and {}",
                                         describe(system_.labels, atoms_of(chosen)), a, b, c));
        }
        for (const std::uint32_t apex : corners) {
            const ConstraintGroup constraint_group = from_corner(apex);
            const auto mass = [&](std::size_t k) { return system_.masses[constraint_group.atoms[k]]; };
            if (constraint_group.lengths[0] == constraint_group.lengths[1] && mass(1) == mass(2) &&
                mass(0) * mass(1) > 0) {
                chosen = constraint_group;
                chosen.shape = kernels::WATER;
            }
        }
        return chosen;
    }

    const System& system_;
    std::vector<Link> links_;
};

/// `labels` may be Labels or AtomNames.
std::string list_atoms(const auto& labels, std::span<const std::uint32_t> ids) {
    std::vector<std::string> names;
    for (const std::uint32_t id : ids) names.push_back(labels.describe(id));
    return fmt::format("{} and {}", fmt::join(names.begin(), names.end() - 1, ", "), names.back());
}

}  // namespace

std::span<const std::uint32_t> atoms_of(const ConstraintGroup& constraint_group) {
    return std::span(constraint_group.atoms).first(kernels::member_count(constraint_group.shape));
}

kernels::Body body_of(const System& system, const Images& images, const ConstraintGroup& constraint_group,
                      const std::vector<Vec3>& positions) {
    kernels::Body body{};
    std::ranges::copy(constraint_group.lengths, body.lengths);
    for (std::size_t k = 0; const std::uint32_t id : atoms_of(constraint_group)) {
        body.offsets.of[k] = images.nearest(positions[id] - positions[constraint_group.atoms[0]]);
        body.inverse_masses[k++] = system.inverse_mass(id);
    }
    return body;
}

kernels::Members members_of(const ConstraintGroup& constraint_group, const std::vector<Vec3>& by_id) {
    kernels::Members members{};
    for (std::size_t k = 0; const std::uint32_t id : atoms_of(constraint_group)) members.of[k++] = by_id[id];
    return members;
}

void set_members(const ConstraintGroup& constraint_group, const kernels::Members& members, std::vector<Vec3>& by_id) {
    for (std::size_t k = 0; const std::uint32_t id : atoms_of(constraint_group)) by_id[id] = members.of[k++];
}

std::vector<ConstraintGroup> find_constraint_groups(const System& system) {
    return ConstraintGroupFinder(system).all();
}

ConstraintSolver::ConstraintSolver(const System& system)
    : system_(system),
      constraint_groups_(find_constraint_groups(system)),
      networks_(find_constraint_networks(system)) {}

std::vector<std::uint32_t> ConstraintSolver::constrain(const Box& box, const std::vector<Vec3>& reference,
                                                       std::vector<Vec3>& positions) const {
    const Images images(box);
    for (const ConstraintGroup& constraint_group : constraint_groups_) {
        const kernels::Body body = body_of(system_, images, constraint_group, reference);
        kernels::Members moves{};
        for (std::size_t k = 0; const std::uint32_t id : atoms_of(constraint_group))
            moves.of[k++] = positions[id] - reference[id];

        // Waters take SHAKE here too, and never SETTLE, so that the result is an independent check of SETTLE.
        if (!kernels::shake(constraint_group.shape, &body, &moves))
            return {atoms_of(constraint_group).begin(), atoms_of(constraint_group).end()};
        for (std::size_t k = 0; const std::uint32_t id : atoms_of(constraint_group))
            positions[id] = reference[id] + moves.of[k++];
    }
    for (const ConstraintNetwork& network : networks_) {
        const NetworkSolver solver(network, system_, box, reference);
        std::vector<Vec3> wanted;
        for (const std::uint32_t id : network.atoms) wanted.push_back(positions[id] - reference[id]);
        std::vector<Vec3> moves = wanted;
        if (!solver.shake(moves)) {
            const auto [a, b] = worst_link(network, solver.positions(), wanted);
            return {a, b};
        }
        for (std::size_t k = 0; const std::uint32_t id : network.atoms) positions[id] = reference[id] + moves[k++];
    }
    return {};
}

void ConstraintSolver::project(const Box& box, const std::vector<Vec3>& positions,
                               std::vector<Vec3>& velocities) const {
    const Images images(box);
    for (const ConstraintGroup& constraint_group : constraint_groups_) {
        const kernels::Body body = body_of(system_, images, constraint_group, positions);
        kernels::Members own = members_of(constraint_group, velocities);
        kernels::project_velocities(constraint_group.shape, &body, &own);
        set_members(constraint_group, own, velocities);
    }
    for (const ConstraintNetwork& network : networks_) {
        std::vector<Vec3> own = members_of(network, velocities);
        NetworkSolver(network, system_, box, positions).project(own);
        set_members(network, own, velocities);
    }
}

void ConstraintSolver::place_sites(const Box& box, std::vector<Vec3>& positions) const {
    const Images images(box);
    for (const VirtualSite& site : system_.topology.sites) {
        positions[site.atoms[0]] =
            positions[site.atoms[1]] + kernels::site_offset(place_of(site), frame_of(site, images, positions));
    }
}

void ConstraintSolver::prepare(const Box& box, State& state) const {
    const std::vector<std::uint32_t> failed = constrain(box, std::vector(state.positions), state.positions);
    if (!failed.empty()) {
        throw InputError(fmt::format("the constraints between {} cannot be met: the atoms start too far from them",
                                     describe(system_.labels, failed)));
    }
    place_sites(box, state.positions);
    for (std::size_t id = 0; id < system_.size(); ++id) {
        if (system_.masses[id] == 0) state.velocities[id] = {};
    }
    project(box, state.positions, state.velocities);
}

std::string describe(const Labels& labels, std::span<const std::uint32_t> ids) {
    return list_atoms(labels, ids);
}

void report_broken_constraints(std::int64_t step, const AtomNames& names, std::span<const std::uint32_t> ids) {
    throw BlowUp(
        fmt::format("the constraints between {} did not converge in step {}", list_atoms(names, ids), step + 1),
        ". Atoms clash there, or dt is too long: minimise first, or take shorter steps", step,
        {ids.begin(), ids.end()});
}

}  // namespace quadrel::md
