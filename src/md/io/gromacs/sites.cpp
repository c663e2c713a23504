#include "md/io/gromacs/sites.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "md/io/common/term_forms.hpp"

namespace quadrel::md::gromacs {

namespace {

bool is_constraint(Form form) {
    return form == Form::constraint || form == Form::loose_constraint;
}

bool has_length(Form form) {
    return form == Form::bond || form == Form::quartic_bond || is_constraint(form);
}

bool has_angle(Form form) {
    return form >= Form::angle && form <= Form::restricted_angle;
}

std::span<const std::uint32_t> parents_of(const Interaction& site) {
    const std::size_t count = site.form == Form::site_1     ? 1
                              : site.form < Form::site_3    ? 2
                              : site.form < Form::site_4fdn ? 3
                                                            : 4;
    return std::span(site.atoms).subspan(1, count);
}

/// Works out parameters from the geometry that a molecule's bonds and angles have at rest. A site s has the parents i,
/// j, k and l.
class RestGeometry {
public:
    RestGeometry(const MoleculeType& molecule, const TypeTables& tables) : molecule_(molecule), tables_(tables) {
        for (const Interaction& item : molecule.interactions) {
            const auto [a, b, c, d, e] = item.atoms;
            if (has_length(item.form)) lengths_.try_emplace(ordered({a, b}), item.parameters[0]);
            if (has_angle(item.form))
                angles_.try_emplace({std::min(a, c), b, std::max(a, c)}, radians_per_degree * item.parameters[0]);
        }
    }

    [[nodiscard]] Parameters of(const Interaction& site) const {
        const auto [s, i, j, k, l] = site.atoms;
        const double side = site.is_mirrored ? -1 : 1;
        if (site.form == Form::site_3fad) return {side * angle(s, i, j) / radians_per_degree, length(s, i)};
        if (site.form == Form::site_3fd) {
            // The point between j and k that lies on the line through s and i.
            const double off_j = length(i, j) * std::sin(angle(s, i, j));
            const double off_k = length(i, k) * std::sin(angle(s, i, k));
            return {off_j / (off_j + off_k), -length(s, i)};
        }
        if (site.form == Form::site_4fdn) {
            // The bonds to k and l are scaled until their ends lie as far below i as j does.
            const auto depth = [&, s = s, i = i](std::uint32_t atom) {
                return length(i, atom) * std::cos(angle(s, i, atom));
            };
            return {depth(j) / depth(k), depth(j) / depth(l), length(s, i)};
        }
        if (is_dummy_mass(j) && is_dummy_mass(k)) return on_dummy_masses(site);
        if (site.form == Form::site_3)
            throw LineFault("the virtual site {} has no parameters, and only one on dummy masses can do without",
                            s + 1);

        // The site's parts along the two bonds follow from its angles to them, and its height from its distance.
        const double cosine = std::cos(angle(j, i, k));
        const double sine_squared = 1 - cosine * cosine;
        const double on_j = length(s, i) * std::cos(angle(s, i, j));
        const double on_k = length(s, i) * std::cos(angle(s, i, k));
        const double along_j = (on_j - cosine * on_k) / sine_squared;
        const double along_k = (on_k - cosine * on_j) / sine_squared;
        const double height = std::sqrt(length(s, i) * length(s, i) - along_j * on_j - along_k * on_k);
        return {along_j / length(i, j), along_k / length(i, k),
                -side * height / (length(i, j) * length(i, k) * std::sqrt(sine_squared))};
    }

private:
    [[nodiscard]] bool is_dummy_mass(std::uint32_t atom) const {
        const std::string type = lower_case(tables_.atom_type(molecule_.types[atom]).name);
        return type.starts_with("mnh") || type.starts_with("mch3");
    }

    /// A CH3, NH3 or NH2 group hangs on a rigid triangle of i and two dummy masses. Its heavy atom comes next after
    /// those two, and lies on the triangle's axis. One hydrogen lies in the plane, and the others 120 degrees further
    /// round.
    [[nodiscard]] Parameters on_dummy_masses(const Interaction& site) const {
        const auto [s, i, j, k, l] = site.atoms;
        const std::uint32_t heavy = std::max(j, k) + 1;
        const double half_base = length(j, k) / 2;
        const double height = std::sqrt(length(i, j) * length(i, j) - half_base * half_base);
        const double along = length(i, heavy) - (s == heavy ? 0 : length(heavy, s) * std::cos(angle(i, heavy, s)));
        const double radius = s == heavy ? 0 : length(heavy, s) * std::sin(angle(i, heavy, s));
        const double turn = site.form == Form::site_3 ? 0 : (site.is_mirrored ? -120 : 120) * radians_per_degree;
        const double towards_j = radius * std::cos(turn) / half_base;
        return {(along / height + towards_j) / 2, (along / height - towards_j) / 2,
                radius * std::sin(turn) / (2 * height * half_base)};
    }

    [[nodiscard]] double length(std::uint32_t a, std::uint32_t b) const {
        const auto found = lengths_.find(ordered({a, b}));
        if (found == lengths_.end())
            throw LineFault(
                "a virtual site without parameters needs a bond or a constraint between the atoms {} and {}", a + 1,
                b + 1);
        return found->second;
    }

    [[nodiscard]] double angle(std::uint32_t a, std::uint32_t b, std::uint32_t c) const {
        const auto found = angles_.find({std::min(a, c), b, std::max(a, c)});
        if (found == angles_.end())
            throw LineFault("a virtual site without parameters needs an angle of the atoms {}, {} and {}", a + 1, b + 1,
                            c + 1);
        return found->second;
    }

    const MoleculeType& molecule_;
    const TypeTables& tables_;
    std::map<AtomIds<2>, double> lengths_;
    std::map<AtomIds<3>, double> angles_;
};

/// Tells which terms grompp drops. Sites of [ virtual_sitesn ] count as atoms here, as they do there.
class FixedTerms {
public:
    explicit FixedTerms(const MoleculeType& molecule) {
        for (const Interaction& item : molecule.interactions) {
            if (is_site(item.form)) sites_.emplace(item.atoms[0], item);
            if (is_constraint(item.form)) constrained_.insert(ordered({item.atoms[0], item.atoms[1]}));
        }
    }

    [[nodiscard]] bool contain(const Interaction& item) const {
        const bool is_dihedral = item.form == Form::dihedral || item.form == Form::improper;
        const std::size_t count = has_length(item.form) ? 2 : has_angle(item.form) ? 3 : is_dihedral ? 4 : 0;
        std::vector<const Interaction*> sites;
        std::vector<std::uint32_t> atoms;
        for (const std::uint32_t id : std::span(item.atoms).first(count)) {
            const auto site = sites_.find(id);
            site != sites_.end() ? sites.push_back(&site->second) : atoms.push_back(id);
        }
        if (sites.empty()) return false;

        // A site that keeps its distance from its first parent has no use for a bond to that.
        const auto keeps_distance = [](const Interaction* site) {
            return site->form == Form::site_3fd || site->form == Form::site_3fad || site->form == Form::site_4fdn;
        };
        const bool is_placed_by_bond =
            keeps_distance(sites[0]) || (sites[0]->form == Form::site_3out && is_constraint(item.form));
        if (count == 2 && is_placed_by_bond && atoms == std::vector{sites[0]->atoms[1]}) return true;

        // Otherwise the term must lie within one frame: its sites have the same parents, and its atoms are among those.
        const std::span<const std::uint32_t> frame = parents_of(*sites[0]);
        const auto is_in = [](std::span<const std::uint32_t> list) {
            return [list](std::uint32_t id) { return std::ranges::count(list, id) > 0; };
        };
        const auto shares_frame = [&](const Interaction* site) {
            return parents_of(*site).size() == frame.size() ? std::ranges::all_of(parents_of(*site), is_in(frame))
                                                            : is_dihedral;
        };
        if (!std::ranges::all_of(sites, shares_frame) || !std::ranges::all_of(atoms, is_in(frame))) return false;
        if (is_dihedral) return true;

        // The frame must be rigid too, unless the construction itself holds the term's value.
        const auto holds_value = [&](const Interaction* site) {
            return count == 2 ? keeps_distance(site) : site->form == Form::site_3fad;
        };
        if (std::ranges::all_of(sites, holds_value) && std::ranges::all_of(atoms, is_in(frame.first(2)))) return true;
        for (std::size_t k = 0; k < frame.size(); ++k) {
            if (!constrained_.contains(ordered({frame[k], frame[(k + 1) % frame.size()]}))) return false;
        }
        return true;
    }

private:
    std::map<std::uint32_t, Interaction> sites_;
    std::set<AtomIds<2>> constrained_;
};

}  // namespace

void derive_site_parameters(MoleculeType& molecule, const TypeTables& tables) {
    if (std::ranges::none_of(molecule.interactions, &Interaction::lacks_parameters)) return;
    const RestGeometry geometry(molecule, tables);
    for (Interaction& item : molecule.interactions) {
        if (item.lacks_parameters) item.parameters = geometry.of(item);
    }
}

void drop_terms_fixed_by_sites(MoleculeType& molecule) {
    if (std::ranges::none_of(molecule.interactions, is_site, &Interaction::form)) return;
    std::erase_if(molecule.interactions,
                  [fixed = FixedTerms(molecule)](const Interaction& item) { return fixed.contain(item); });
}

VirtualSite site_from(const Interaction& item) {
    const auto [s, i, j, k, l] = item.atoms;
    const double a = item.parameters[0];
    const double b = item.parameters[1];
    const double c = item.parameters[2];
    switch (item.form) {
        case Form::site_1:
            return {{s, i}, {{1}}};
        case Form::site_2:
            return {{s, i, j}, {{1 - a}, {a}}};
        case Form::site_2fd:
            return {{s, i, j}, {{1, -1}, {0, 1}}, 0, {a, 0, 0}};
        case Form::site_3fd:  // at the distance b, towards the point that divides the way from j to k by a
            return {{s, i, j, k}, {{1, -1}, {0, 1 - a}, {0, a}}, 0, {b, 0, 0}};
        case Form::site_3fad: {  // at the distance b, and at the angle a from the bond to j
            const double angle = radians_per_degree * a;
            return {
                {s, i, j, k}, {{1, -1, 0}, {0, 1, -1}, {0, 0, 1}}, 0, {b * std::cos(angle), b * std::sin(angle), 0}};
        }
        case Form::site_4fdn:  // at the distance c, along the normal of the plane of j and the scaled ends of the other
                               // bonds
            return {{s, i, j, k, l}, {{1, 1 - a, 1 - b}, {0, -1, -1}, {0, a, 0}, {0, 0, b}}, 0, {0, 0, c}};
        default:
            return VirtualSite::on_triangle({s, i, j, k}, a, b, item.form == Form::site_3out ? c : 0);
    }
}

}  // namespace quadrel::md::gromacs
