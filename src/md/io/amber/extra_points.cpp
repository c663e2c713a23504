#include "md/io/amber/extra_points.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

namespace quadrel::md {
namespace {

/// The lone pairs of five-site water leave the plane by half the tetrahedral angle, which Amber takes as this.
constexpr double lone_pair_tilt = 54.735 * std::numbers::pi / 180;

struct Neighbour {
    std::uint32_t atom;
    double distance;
};

/// An atom that an extra point is bonded to, and what else is bonded to it.
struct Host {
    std::vector<Neighbour> points;
    std::vector<Neighbour> atoms;
    double span = 0;  ///< between the first two of `atoms`
};

class ExtraPoints {
public:
    ExtraPoints(const AmberSection& type_names, Structure& structure)
        : place_(type_names.place), labels_(structure.labels), topology_(structure.topology) {
        for (std::uint32_t i = 0; i < structure.size(); ++i) {
            const std::string& type = type_names.texts[i];
            const bool is_massless = structure.masses[i] == 0;
            if (type == "EP" && !is_massless)
                place_.refuse(fmt::format("an extra point with a mass, such as {},", labels_.describe(i)));
            // An atom of a real element that has no mass is frozen.
            const bool is_named_so = type.starts_with("EP") || type.starts_with("LP");
            is_point_.push_back(is_massless && (is_named_so || labels_.atoms[i].atomic_number == 0));
        }
    }

    void make_sites() {
        find_hosts();
        find_spans();
        for (const auto& [oxygen, host] : hosts_) {
            if (is_water(host)) add_sites(oxygen, host);
        }
        require_all_placed();
        drop_terms(topology_.bonds);
        drop_terms(topology_.angles);
        drop_terms(topology_.torsions);
    }

private:
    [[nodiscard]] bool is_hydrogen(std::uint32_t atom) const { return labels_.atoms[atom].atomic_number == 1; }

    template <class Visitor>
    void for_each_bond_end(Visitor visit) const {
        for (const HarmonicBond& bond : topology_.bonds) {
            visit(bond.atoms[0], Neighbour{bond.atoms[1], bond.length});
            visit(bond.atoms[1], Neighbour{bond.atoms[0], bond.length});
        }
    }

    void find_hosts() {
        for_each_bond_end([&](std::uint32_t atom, Neighbour other) {
            if (is_point_[other.atom] && !is_point_[atom] && !is_hydrogen(atom)) hosts_[atom].points.push_back(other);
        });
        for_each_bond_end([&](std::uint32_t atom, Neighbour other) {
            const auto host = hosts_.find(atom);
            if (host != hosts_.end() && !is_point_[other.atom]) host->second.atoms.push_back(other);
        });
    }

    /// From the bond between the hydrogens, or else from their angle.
    void find_spans() {
        std::map<AtomIds<2>, Host*> host_of_pair;
        for (auto& [oxygen, host] : hosts_) {
            if (host.atoms.size() == 2) host_of_pair[{host.atoms[0].atom, host.atoms[1].atom}] = &host;
        }
        for (const HarmonicAngle& angle : topology_.angles) {
            const auto host = hosts_.find(angle.atoms[1]);
            if (host == hosts_.end() || is_point_[angle.atoms[0]] || is_point_[angle.atoms[2]]) continue;
            if (host->second.atoms.empty()) continue;
            host->second.span = 2 * host->second.atoms[0].distance * std::sin(angle.angle / 2);
        }
        for_each_bond_end([&](std::uint32_t atom, Neighbour other) {
            const auto found = host_of_pair.find({atom, other.atom});
            if (found != host_of_pair.end()) found->second->span = other.distance;
        });
    }

    [[nodiscard]] bool is_water(const Host& host) const {
        if (host.atoms.size() != 2 || host.points.size() > 2) return false;
        const Neighbour& b = host.atoms[0];
        const Neighbour& c = host.atoms[1];
        return is_hydrogen(b.atom) && is_hydrogen(c.atom) && b.distance == c.distance && host.span > 0 &&
               host.span < 2 * b.distance;
    }

    /// One point lies on the bisector, towards the hydrogens. Two lie behind the oxygen, on either side of the plane.
    void add_sites(std::uint32_t oxygen, const Host& host) {
        const double arm = host.atoms[0].distance;
        const double height = std::sqrt(arm * arm - host.span * host.span / 4);
        const bool lone_pairs = host.points.size() == 2;
        const double forward = lone_pairs ? -std::cos(lone_pair_tilt) : 1;
        double sideways = lone_pairs ? std::sin(lone_pair_tilt) : 0;
        for (const Neighbour& point : host.points) {
            const double along = forward * point.distance / (2 * height);
            const double across = sideways * point.distance / (host.span * height);
            topology_.sites.push_back(VirtualSite::on_triangle(
                {point.atom, oxygen, host.atoms[0].atom, host.atoms[1].atom}, along, along, across));
            labels_.atoms[point.atom].atomic_number = 0;
            sideways = -sideways;
        }
    }

    void require_all_placed() const {
        std::vector<int> places(is_point_.size());
        for (const VirtualSite& site : topology_.sites) ++places[site.atoms[0]];
        for (std::uint32_t i = 0; i < places.size(); ++i) {
            if (is_point_[i] && places[i] != 1) {
                // ParmEd leaves the bond out when it converts an OpenMM System, and the geometry is lost with it.
                place_.refuse(fmt::format("an extra point with no bond to the oxygen of a water, such as {},",
                                          labels_.describe(i)),
                              "if the file was made from an OpenMM System, read that instead");
            }
        }
    }

    template <class Term>
    void drop_terms(std::vector<Term>& terms) const {
        std::erase_if(terms, [&](const Term& term) {
            return std::ranges::any_of(term.atoms, [&](std::uint32_t atom) -> bool { return is_point_[atom]; });
        });
    }

    const Place& place_;
    Labels& labels_;
    Topology& topology_;
    std::vector<bool> is_point_;
    std::map<std::uint32_t, Host> hosts_;
};

}  // namespace

void make_extra_points_sites(const AmberSection& type_names, Structure& structure) {
    ExtraPoints(type_names, structure).make_sites();
}

}  // namespace quadrel::md
