#include "md/input/builders/nested_sites.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

namespace quadrel::md {

namespace {

constexpr int most_levels_of_sites = 8;

void add_parent(std::uint32_t id, VirtualSite::Weights weights, double share, VirtualSite& site) {
    const auto place = static_cast<std::size_t>(std::ranges::find(site.parents(), id) - site.parents().begin());
    if (place == site.weights.size()) {
        site.atoms.push_back(id);
        site.weights.emplace_back();
    }
    VirtualSite::Weights& sum = site.weights[place];
    sum = {sum.origin + share * weights.origin, sum.b + share * weights.b, sum.c + share * weights.c};
}

}  // namespace

void build_sites_on_atoms(Structure& structure, const Place& file) {
    std::unordered_map<std::uint32_t, const VirtualSite*> site_of;
    for (const VirtualSite& site : structure.topology.sites) site_of[site.atoms[0]] = &site;
    const auto is_site = [&](std::uint32_t id) { return site_of.contains(id); };

    for (VirtualSite& site : structure.topology.sites) {
        for (int level = 0; std::ranges::any_of(site.parents(), is_site); ++level) {
            const std::string name = structure.labels.describe(site.atoms[0]);
            if (level == most_levels_of_sites)
                file.fail(fmt::format("the virtual site {} is built on itself, or on sites over {} deep", name, level));
            VirtualSite lower{{site.atoms[0]}, {}, site.across, site.local};
            for (std::size_t k = 0; k < site.weights.size(); ++k) {
                if (!is_site(site.parents()[k])) {
                    add_parent(site.parents()[k], site.weights[k], 1, lower);
                    continue;
                }
                const VirtualSite& parent = *site_of.at(site.parents()[k]);
                if (!parent.is_linear()) {
                    file.refuse(
                        fmt::format("a virtual site on another that is no weighted mean of atoms, such as {},", name));
                }
                for (std::size_t m = 0; m < parent.weights.size(); ++m)
                    add_parent(parent.parents()[m], site.weights[k], parent.weights[m].origin, lower);
            }
            site = std::move(lower);
        }
    }
}

}  // namespace quadrel::md
