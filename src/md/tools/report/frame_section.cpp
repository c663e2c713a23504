#include "md/tools/report/frame_section.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "base/digits.hpp"
#include "html/canvas.hpp"
#include "md/tools/report/frame_picture.hpp"
#include "md/tools/report/last_frame.hpp"

namespace quadrel::md {
namespace {

constexpr std::size_t most_swatches = 16;

struct Look {
    double radius = 0;
    Rgb colour{};
};

/// For atoms that have no size: one that leaves room between them.
double modest_radius(const Structure& atoms, int dimensions) {
    double reach = 0;
    for (const Vec3& position : atoms.positions) reach = std::max(reach, norm(position - atoms.positions.front()));
    return reach > 0 ? 0.25 * reach / std::pow(atoms.size(), 1.0 / dimensions) : 1;
}

std::vector<Look> looks_of(const Structure& atoms, const RunRecord& record) {
    static const std::map<std::string, Look> customary{// radii in nm
                                                       {"H", {0.10, {225, 225, 225}}}, {"C", {0.16, {140, 140, 140}}},
                                                       {"N", {0.15, {60, 100, 230}}},  {"O", {0.145, {225, 50, 45}}},
                                                       {"P", {0.18, {240, 140, 20}}},  {"S", {0.18, {235, 205, 50}}}};
    const bool is_md = record.units == md_units;
    const double modest = modest_radius(atoms, record.dimensions);
    std::vector<Look> looks;
    for (const Species& species : atoms.species) {
        const auto size = record.sizes.find(species.name);
        Look look{is_md ? std::min(modest, 0.17) : modest, series_colour(looks.size())};
        if (size != record.sizes.end() && size->second > 0) look.radius = size->second / 2;
        if (is_md && customary.contains(species.name)) look = customary.at(species.name);
        looks.push_back(look);
    }
    return looks;
}

/// Water would hide an organic solute. It is an oxygen, two hydrogens close by, and perhaps a site.
std::vector<bool> find_solvent(const Structure& atoms, const Units& units) {
    constexpr double longest_bond = 0.12;  // nm
    std::vector<bool> is_solvent(atoms.size());
    if (units != md_units || std::ranges::count(atoms.species, "C", &Species::name) == 0) return is_solvent;
    const auto is_close = [&](std::size_t id, std::size_t oxygen) {
        return id < atoms.size() && norm(atoms.positions[id] - atoms.positions[oxygen]) < longest_bond;
    };
    const auto is = [&](std::size_t id, std::string_view name) { return atoms.species[atoms.types[id]].name == name; };
    for (std::size_t id = 0; id < atoms.size(); ++id) {
        if (!is(id, "O") || !is_close(id + 2, id) || !is_close(id + 1, id) || !is(id + 1, "H") || !is(id + 2, "H"))
            continue;
        std::fill_n(is_solvent.begin() + id, is_close(id + 3, id) ? 4 : 3, true);
    }
    return is_solvent;
}

}  // namespace

void add_frame_section(Page& page, const RunRecord& record) {
    page.add_heading("The last frame");
    const std::optional<LastFrame> frame = find_last_frame(record);
    if (!frame) return page.add_text("There is none yet: the run has written no trajectory and no checkpoint.");

    const Structure& atoms = frame->atoms;
    const std::vector<Look> looks = looks_of(atoms, record);
    const std::vector<bool> is_solvent = find_solvent(atoms, record.units);
    std::vector<Ball> balls;
    std::vector<bool> is_shown(looks.size());
    for (std::size_t id = 0; id < atoms.size(); ++id) {
        if (is_solvent[id]) continue;
        const Look& look = looks[atoms.types[id]];
        balls.push_back(
            {atoms.positions[id], atoms.diameters.empty() ? look.radius : atoms.diameters[id] / 2, look.colour});
        is_shown[atoms.types[id]] = true;
    }

    std::vector<Page::Swatch> legend;
    for (std::size_t type = 0; type < looks.size() && legend.size() < most_swatches; ++type) {
        if (is_shown[type]) legend.push_back({atoms.species[type].name, looks[type].colour});
    }
    const std::string caption = fmt::format("{} atoms from {}{}.", with_commas(std::ssize(balls)), frame->file,
                                            balls.size() < atoms.size() ? ", without the water" : "");
    page.add_picture(portray(balls, atoms.box.vectors, record.dimensions == 2), caption, legend);
}

}  // namespace quadrel::md
