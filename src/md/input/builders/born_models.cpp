#include "md/input/builders/born_models.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "md/input/builders/neck_tables.hpp"
#include "md/input/selection/residue_kinds.hpp"

namespace quadrel::md {
namespace {

struct NeckFit {
    double screen;
    double alpha;
    double beta;
    double gamma;
};

NeckFit gbn2_fit(int element, bool is_nucleic) {
    static const std::map<int, NeckFit> protein{{1, {1.425952, 0.78844, 0.798699, 0.437334}},
                                                {6, {1.058554, 0.733756, 0.506378, 0.205844}},
                                                {7, {0.733599, 0.503364, 0.316828, 0.192915}},
                                                {8, {1.061039, 0.867814, 0.876635, 0.387882}},
                                                {16, {-0.703469, 0.867814, 0.876635, 0.387882}}};
    static const std::map<int, NeckFit> nucleic{
        {1, {1.696538, 0.53705, 0.362861, 0.116704}},   {6, {1.268902, 0.33167, 0.196842, 0.093422}},
        {7, {1.4259728, 0.686311, 0.463189, 0.138722}}, {8, {0.1840098, 0.606344, 0.463006, 0.142262}},
        {16, {0.05, 0.606344, 0.463006, 0.142262}},     {15, {1.5450597, 0.418365, 0.290054, 0.1064245}}};
    const std::map<int, NeckFit>& fits = is_nucleic ? nucleic : protein;
    const auto found = fits.find(element);
    return found != fits.end() ? found->second : NeckFit{0.5, 1, 0.8, 4.851};
}

/// Linear in both radii.
double interpolate(const NeckTable& table, double own, double other) {
    const auto place_of = [](double radius) {
        const double steps =
            (radius - least_neck_radius) / (largest_neck_radius - least_neck_radius) * (neck_radii - 1);
        const auto below = static_cast<std::size_t>(std::clamp<double>(steps, 0, neck_radii - 2));
        return std::pair(below, steps - static_cast<double>(below));
    };
    const auto [row, down] = place_of(own);
    const auto [column, across] = place_of(other);
    const double* corner = &table.at(row * neck_radii + column);
    return std::lerp(std::lerp(corner[0], corner[1], across),
                     std::lerp(corner[neck_radii], corner[neck_radii + 1], across), down);
}

}  // namespace

ImplicitSolvent make_obc2(const Structure& structure) {
    const IntrinsicRadii& stated = *structure.intrinsic_radii;
    ImplicitSolvent solvent{.model = "obc2", .atoms = {}, .offset = obc_offset};
    for (std::size_t id = 0; id < structure.size(); ++id)
        solvent.atoms.push_back(obc2_atom(structure.charges[id], stated.radii[id], stated.screens[id]));
    return solvent;
}

ImplicitSolvent make_gbn2(const Structure& structure) {
    constexpr double neck_scale = 0.826836;
    const IntrinsicRadii& stated = *structure.intrinsic_radii;
    const std::vector<bool> is_nucleic = find_nucleic_residues(structure.labels, structure.topology);
    ImplicitSolvent solvent{.model = "gbn2", .atoms = {}, .offset = 0.0195141, .neck_reach = 0.68};
    std::vector<double> distinct;
    for (std::uint32_t id = 0; id < structure.size(); ++id) {
        const double radius = stated.radii[id];
        if (radius < 0.999999 * least_neck_radius || radius > 1.000001 * largest_neck_radius) {
            stated.place.fail(fmt::format("{} has a radius of {:g} nm, and GBn2 takes those from {} to {}",
                                          structure.labels.describe(id), radius, least_neck_radius,
                                          largest_neck_radius));
        }
        const auto neck_class = static_cast<std::uint32_t>(std::ranges::find(distinct, radius) - distinct.begin());
        if (neck_class == distinct.size()) distinct.push_back(radius);
        if (distinct.size() > max_types) stated.place.fail(fmt::format("there are over {} different radii", max_types));
        const AtomLabel& label = structure.labels.atoms[id];
        const auto [screen, alpha, beta, gamma] = gbn2_fit(label.atomic_number, is_nucleic[label.residue]);
        solvent.atoms.push_back(
            {structure.charges[id], radius, screen * (radius - solvent.offset), alpha, beta, gamma, neck_class});
    }
    solvent.neck_classes = distinct.size();
    for (const double own : distinct) {
        for (const double other : distinct)
            solvent.necks.push_back(
                {interpolate(neck_distances, own, other), neck_scale * interpolate(neck_heights, own, other)});
    }
    return solvent;
}

}  // namespace quadrel::md
