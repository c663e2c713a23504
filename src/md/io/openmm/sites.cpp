#include <fmt/core.h>

#include <cmath>

#include "base/words.hpp"
#include "md/io/openmm/forces.hpp"

namespace quadrel::md {

namespace {

/// Force fields give weights to eight digits or so.
constexpr double weight_tolerance = 1e-6;

/// The parents p1, p2 and so on, each with the attributes of that number which `names` gives for its three weights.
VirtualSite with_weighted_parents(std::uint32_t id, const XmlElement& element, const Structure& structure,
                                  std::array<const char*, 3> names) {
    VirtualSite site{{id}, {}};
    VirtualSite::Weights sum;
    for (int number = 1; number <= 2 || element.has(fmt::format("{}{}", names[0], number).c_str()); ++number) {
        const auto weight = [&](const char* name) {
            return name != nullptr ? element.real(fmt::format("{}{}", name, number).c_str()) : 0;
        };
        site.atoms.push_back(element.index(fmt::format("p{}", number).c_str(), structure.size()));
        const auto [origin, b, c] =
            site.weights.emplace_back(VirtualSite::Weights{weight(names[0]), weight(names[1]), weight(names[2])});
        sum = {sum.origin + origin, sum.b + b, sum.c + c};
    }
    if (std::abs(sum.origin - 1) > weight_tolerance)
        element.place().refuse("a virtual site whose weights do not add up to 1");
    if (std::abs(sum.b) + std::abs(sum.c) > weight_tolerance)
        element.place().fail("the weights of each axis of a LocalCoordinatesSite must add up to 0");
    VirtualSite::Weights& first = site.weights.front();  // which takes up the round-off, so that no force is lost
    first = {first.origin + 1 - sum.origin, first.b - sum.b, first.c - sum.c};
    return site;
}

VirtualSite read_site(std::uint32_t id, const XmlElement& element, const Structure& structure) {
    if (structure.masses[id] != 0) element.place().fail("a virtual site must have no mass");
    if (is_one_of(element.name(), "TwoParticleAverageSite ThreeParticleAverageSite"))
        return with_weighted_parents(id, element, structure, {"w"});
    if (element.name() == "OutOfPlaneSite") {
        const auto [a, b, c] = particles_of<3>(element, structure);
        return VirtualSite::on_triangle({id, a, b, c}, element.real("w12"), element.real("w13"), element.real("wc"));
    }
    if (element.name() != "LocalCoordinatesSite") element.place().refuse("the virtual site " + quote(element.name()));
    VirtualSite site = with_weighted_parents(id, element, structure, {"wo", "wx", "wy"});
    site.local = {element.real("pos1"), element.real("pos2"), element.real("pos3")};
    // OpenMM takes the axes Y and Z for zero if the parents span no plane, as two never do.
    if (site.weights.size() == 2) site.local.y = site.local.z = 0;
    return site;
}

}  // namespace

void read_virtual_sites(const std::vector<XmlElement>& particles, Structure& structure) {
    structure.places_sites_unwrapped = true;
    for (std::uint32_t id = 0; id < particles.size(); ++id) {
        const std::vector<XmlElement> sites = particles[id].children();
        if (sites.size() > 1) sites[1].place().fail("a particle can be only one virtual site");
        if (!sites.empty()) structure.topology.sites.push_back(read_site(id, sites[0], structure));
    }
}

}  // namespace quadrel::md
