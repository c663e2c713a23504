#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "base/words.hpp"
#include "md/io/openmm/forces.hpp"

namespace quadrel::md {
namespace {

/// Force fields give weights to eight digits or so.
constexpr double weight_tolerance = 1e-6;

/// The attributes `name`1, `name`2 and `name`3.
Vec3 triple(const XmlElement& site, const std::string& name) {
    return {site.real((name + '1').c_str()), site.real((name + '2').c_str()), site.real((name + '3').c_str())};
}

void require_sum_of_one(const XmlElement& site, Vec3 weights) {
    if (std::abs(weights.x + weights.y + weights.z - 1) > weight_tolerance) {
        site.place().refuse("a virtual site whose weights do not add up to 1");
    }
}

class SiteReader {
public:
    explicit SiteReader(Structure& structure) : structure_(structure) {}

    void read(std::uint32_t id, const XmlElement& site) {
        if (structure_.masses[id] != 0) site.place().fail("a virtual site must have no mass");
        const auto add = [&](AtomIds<3> parents, Vec3 weights) {
            structure_.topology.sites.push_back(
                {{id, parents[0], parents[1], parents[2]}, weights.x, weights.y, weights.z});
        };
        if (site.name() == "TwoParticleAverageSite") {
            const auto [a, b] = particles_of<2>(site, structure_);
            require_sum_of_one(site, {site.real("w1"), site.real("w2"), 0});
            add({a, b, b}, {site.real("w2"), 0, 0});
        } else if (site.name() == "ThreeParticleAverageSite") {
            const Vec3 weights = triple(site, "w");
            require_sum_of_one(site, weights);
            add(particles_of<3>(site, structure_), {weights.y, weights.z, 0});
        } else if (site.name() == "OutOfPlaneSite") {
            add(particles_of<3>(site, structure_), {site.real("w12"), site.real("w13"), site.real("wc")});
        } else if (site.name() == "LocalCoordinatesSite") {
            const Vec3 weights = weights_in_rigid_frame(site);
            add(particles_of<3>(site, structure_), weights);
            if (std::exchange(has_local_frames_, true)) return;
            structure_.notes.push_back(site.place().say(
                "each LocalCoordinatesSite moves as in OpenMM while its parents keep their constraints, but its force "
                "is shared among them otherwise"));
        } else {
            site.place().refuse("the virtual site " + quote(site.name()));
        }
    }

private:
    /// Zero if no constraint joins them.
    double distance(std::uint32_t a, std::uint32_t b) {
        if (lengths_.empty()) {
            for (const Constraint& constraint : structure_.topology.constraints) {
                lengths_[std::minmax(constraint.atoms[0], constraint.atoms[1])] = constraint.length;
            }
        }
        const auto found = lengths_.find(std::minmax(a, b));
        return found == lengths_.end() ? 0 : found->second;
    }

    /// The parents' positions, with the first at the origin. They span no area unless constraints make them rigid.
    Mat3 rigid_triangle(const XmlElement& site) {
        if (!site.has("p3") || site.has("p4")) return {};
        const auto [a, b, c] = particles_of<3>(site, structure_);
        const double ab = distance(a, b);
        const double ac = distance(a, c);
        const double bc = distance(b, c);
        if (ab == 0 || ac == 0 || bc == 0) return {};
        const double along = (ab * ab + ac * ac - bc * bc) / (2 * ab);
        return {Vec3{}, Vec3{ab, 0, 0}, Vec3{along, std::sqrt(ac * ac - along * along), 0}};
    }

    /// On parents that keep their shape, a fixed place in a local frame is a fixed combination of their positions.
    Vec3 weights_in_rigid_frame(const XmlElement& site) {
        const Mat3 parents = rigid_triangle(site);
        const Mat3 basis{parents[1], parents[2], cross(parents[1], parents[2])};
        if (!spans_volume(basis)) {
            site.place().refuse("a LocalCoordinatesSite whose parents are not three atoms that constraints make rigid");
        }
        const auto unit = [](Vec3 v) { return v / norm(v); };
        const Vec3 x = unit(combine(parents, triple(site, "wx")));
        const Vec3 z = unit(cross(x, combine(parents, triple(site, "wy"))));
        const Vec3 position = combine(parents, triple(site, "wo")) + combine({x, cross(z, x), z}, triple(site, "pos"));
        if (!is_finite(position)) site.place().fail("the axes of this LocalCoordinatesSite span no plane");
        return project(reciprocal(basis), position);
    }

    Structure& structure_;
    bool has_local_frames_ = false;
    std::map<std::pair<std::uint32_t, std::uint32_t>, double> lengths_;  ///< of constraints; filled on first use
};

}  // namespace

void read_virtual_sites(const std::vector<XmlElement>& particles, Structure& structure) {
    SiteReader reader(structure);
    for (std::uint32_t id = 0; id < particles.size(); ++id) {
        const std::vector<XmlElement> sites = particles[id].children();
        if (sites.size() > 1) sites[1].place().fail("a particle can be only one virtual site");
        if (!sites.empty()) reader.read(id, sites[0]);
    }
}

}  // namespace quadrel::md
