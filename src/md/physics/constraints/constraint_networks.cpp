#include "md/physics/constraints/constraint_networks.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "md/model/molecules.hpp"
#include "md/physics/constraints/constraints.kernel.h"
#include "md/physics/random.kernel.h"

namespace quadrel::md {

namespace {

/// Whether these atoms, which constraints join, are a star or a triangle.
bool is_constraint_group(const std::vector<std::uint32_t>& atoms, const Partners& partners) {
    if (atoms.size() <= 3) return true;
    const auto is_an_end = [&](std::uint32_t id) { return partners.of(id).size() == 1; };
    return atoms.size() <= kernels::MOST_MEMBERS && std::ranges::count_if(atoms, is_an_end) + 1 == std::ssize(atoms);
}

}  // namespace

std::vector<ConstraintNetwork> find_constraint_networks(const Topology& topology, std::size_t atoms) {
    if (topology.constraints.empty()) return {};
    std::vector<AtomIds<2>> pairs;
    for (const Constraint& constraint : topology.constraints) pairs.push_back(constraint.atoms);
    const Partners partners(pairs, atoms);

    constexpr std::uint32_t none = std::numeric_limits<std::uint32_t>::max();
    std::vector<std::uint32_t> places(atoms, none);
    std::vector<std::uint32_t> network_of(atoms, none);
    std::vector<ConstraintNetwork> networks;
    ConstraintNetwork found;
    for (std::uint32_t first = 0; first < atoms; ++first) {
        if (places[first] != none) continue;
        places[first] = 0;
        found.atoms = {first};
        found.anchors = {0};
        for (std::uint32_t next = 0; next < found.atoms.size(); ++next) {
            for (const std::uint32_t partner : partners.of(found.atoms[next])) {
                if (places[partner] != none) continue;
                places[partner] = static_cast<std::uint32_t>(found.atoms.size());
                found.atoms.push_back(partner);
                found.anchors.push_back(next);
            }
        }
        if (is_constraint_group(found.atoms, partners)) continue;
        for (const std::uint32_t id : found.atoms) network_of[id] = static_cast<std::uint32_t>(networks.size());
        networks.push_back(found);
    }
    for (const auto& [ids, length] : topology.constraints) {
        if (network_of[ids[0]] != none)
            networks[network_of[ids[0]]].links.push_back({{places[ids[0]], places[ids[1]]}, length});
    }
    return networks;
}

std::vector<Vec3> whole_positions(const ConstraintNetwork& network, const Images& images,
                                  std::span<const Vec3> positions) {
    std::vector<Vec3> whole{positions[network.atoms.front()]};
    for (std::size_t k = 1; k < network.atoms.size(); ++k) {
        const Vec3 position = positions[network.atoms[k]];
        whole.push_back(position - images.laps_in(position - whole[network.anchors[k]]));
    }
    return whole;
}

std::vector<double> mass_shares(const ConstraintNetwork& network, const System& system) {
    std::vector<double> shares;
    for (const std::uint32_t id : network.atoms) shares.push_back(kernels::mass_for_centre(system.inverse_mass(id)));
    const double total = std::accumulate(shares.begin(), shares.end(), 0.0);
    for (double& share : shares) share /= total;
    return shares;
}

std::vector<Constraint> redundant_links(const ConstraintNetwork& network, const std::vector<Vec3>& whole) {
    // The smallest such network, four atoms in a plane with all six links, has two links more than atoms.
    if (network.links.size() < network.atoms.size() + 2 || network.links.size() > most_links_to_sift) return {};

    // A link is redundant if the gradient of its length is a combination of those before it, which Gram-Schmidt finds.
    // The atoms are shaken first. Else a link that holds a flat molecule in its plane would seem to do nothing.
    std::vector<Vec3> shaken = whole;
    for (std::uint32_t k = 0; k < shaken.size(); ++k)
        shaken[k] +=
            0.05 * network.links.front().length * kernels::normal_noise(0, kernels::NOISE_FOR_VELOCITIES, 0, k);
    const auto product = [](const std::vector<Vec3>& a, const std::vector<Vec3>& b) {
        return std::inner_product(a.begin(), a.end(), b.begin(), 0.0, std::plus(),
                                  [](Vec3 u, Vec3 v) { return dot(u, v); });
    };
    std::vector<std::vector<Vec3>> basis;
    std::vector<Constraint> redundant;
    for (const auto& [ends, length] : network.links) {
        std::vector<Vec3> gradient(whole.size());
        gradient[ends[1]] = (shaken[ends[1]] - shaken[ends[0]]) / length;
        gradient[ends[0]] = -1 * gradient[ends[1]];
        for (const std::vector<Vec3>& known : basis) {
            const double overlap = product(known, gradient);
            for (std::size_t k = 0; k < gradient.size(); ++k) gradient[k] -= overlap * known[k];
        }
        const double rest = std::sqrt(product(gradient, gradient));
        if (rest < 1e-8) {
            redundant.push_back({{network.atoms[ends[0]], network.atoms[ends[1]]}, length});
            continue;
        }
        for (Vec3& part : gradient) part = part / rest;
        basis.push_back(std::move(gradient));
    }
    return redundant;
}

NetworkSolver::NetworkSolver(const ConstraintNetwork& network, const System& system, const Box& box,
                             std::span<const Vec3> positions)
    : network_(network), whole_(whole_positions(network, Images(box), positions)) {
    for (const std::uint32_t id : network.atoms) inverse_masses_.push_back(system.inverse_mass(id));
}

template <class Residual>
bool NetworkSolver::relax(std::vector<Vec3>& vectors, double tolerance, Residual residual_of) const {
    constexpr int most_sweeps = 20'000;
    for (int sweep = 0; sweep < most_sweeps; ++sweep) {
        bool all_hold = true;
        for (const Constraint& link : network_.links) {
            const auto [tail, head] = link.atoms;
            const Vec3 bond = whole_[head] - whole_[tail];
            const double residual = residual_of(link, bond, vectors[head] - vectors[tail]);
            if (!std::isfinite(residual)) return false;
            all_hold = all_hold && std::abs(residual) <= tolerance * link.length;
            const Vec3 impulse = residual / (dot(bond, bond) * (inverse_masses_[tail] + inverse_masses_[head])) * bond;
            vectors[head] += inverse_masses_[head] * impulse;
            vectors[tail] -= inverse_masses_[tail] * impulse;
        }
        if (all_hold) return true;
    }
    return false;
}

bool NetworkSolver::shake(std::vector<Vec3>& moves) const {
    return relax(moves, 1e-12 * network_.links.front().length, [](const Constraint& link, Vec3 bond, Vec3 change) {
        return (link.length * link.length - dot(bond + change, bond + change)) / 2;
    });
}

void NetworkSolver::project(std::vector<Vec3>& velocities) const {
    double fastest = 0;
    for (const Vec3& velocity : velocities) fastest = std::max(fastest, norm(velocity));
    relax(velocities, 1e-13 * fastest,
          [](const Constraint& /*link*/, Vec3 bond, Vec3 change) { return -dot(bond, change); });
}

std::vector<Vec3> members_of(const ConstraintNetwork& network, const std::vector<Vec3>& by_id) {
    std::vector<Vec3> members;
    members.reserve(network.atoms.size());
    for (const std::uint32_t id : network.atoms) members.push_back(by_id[id]);
    return members;
}

void set_members(const ConstraintNetwork& network, const std::vector<Vec3>& members, std::vector<Vec3>& by_id) {
    for (std::size_t k = 0; k < members.size(); ++k) by_id[network.atoms[k]] = members[k];
}

AtomIds<2> worst_link(const ConstraintNetwork& network, const std::vector<Vec3>& whole,
                      const std::vector<Vec3>& moves) {
    const auto [a, b] =
        std::ranges::max(network.links, {}, [&](const Constraint& link) {
            const auto [tail, head] = link.atoms;
            return std::abs(norm(whole[head] + moves[head] - whole[tail] - moves[tail]) / link.length - 1);
        }).atoms;
    return {network.atoms[a], network.atoms[b]};
}

}  // namespace quadrel::md
