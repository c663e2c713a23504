#include "md/input/checks/force_field_check.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "base/words.hpp"
#include "md/input/keys/pair_curves.hpp"
#include "md/physics/pair/tabulation.hpp"

namespace quadrel::md {
namespace {

/// A cutoff of exactly half the box is legal, even where the box's width comes out a little short by round-off.
constexpr double box_round_off = 1e-12;

class ForceFieldCheck {
public:
    ForceFieldCheck(const Structure& structure, const Place& fallback)
        : structure_(structure),
          stated_(structure.forces),
          box_(structure.box),
          fallback_(fallback),
          has_atoms_(structure.species.size()),
          has_charges_(structure.species.size()),
          least_diameters_(structure.species.size(), std::numeric_limits<double>::infinity()) {
        for (std::size_t i = 0; i < structure.size(); ++i) {
            has_atoms_[structure.types[i]] = true;
            if (structure.charges[i] != 0) has_charges_[structure.types[i]] = true;
            double& least = least_diameters_[structure.types[i]];
            least = std::min(least, structure.diameters.empty() ? 0 : structure.diameters[i]);
        }
    }

    [[nodiscard]] ForceField build(const Units& units, std::vector<std::string>& notes) const {
        ForceField field;
        for (const Species& species : structure_.species) field.type_names.push_back(species.name);
        field.pairs.resize(field.type_count() * field.type_count());
        for (const auto& [types, pair] : stated_.pairs) {
            if (!stated_.curves.contains(types)) field.set_pair(types.first, types.second, lennard_jones(types, pair));
        }

        field.shift = stated_.shift.value;
        field.tail_correction = stated_.tail_correction.value;
        field.tail_kind = stated_.tail_kind;
        if (stated_.switch_distance) {
            field.switch_distance = stated_.switch_distance->value;
            field.switch_shape = stated_.switch_shape;
            if (field.shift)
                stated_.switch_distance->place.fail("switch and shift exclude each other; set shift = false");
            if (switches_force(field.switch_shape)) check_force_switch(field, stated_.switch_distance->place);
        }
        if (field.tail_correction && !box_.fully_periodic()) {
            stated_.tail_correction.place.fail("a tail correction needs a box that is periodic along all three axes");
        }
        field.coulomb = coulomb(units, notes);
        add_splines(field, notes);
        return field;
    }

private:
    /// A force switch is defined for powers of r, and the kernels hold its constants for one cutoff.
    void check_force_switch(const ForceField& field, const Place& place) const {
        constexpr const char* cure = R"(take switch_function = "potential")";
        if (!stated_.curves.empty()) place.refuse("a force switch on a formula or a table", cure);
        std::optional<double> cutoff;
        for (const LennardJones& pair : field.pairs) {
            if (!pair.acts()) continue;
            if (cutoff.value_or(pair.cutoff) != pair.cutoff) place.refuse("a force switch with several cutoffs", cure);
            cutoff = pair.cutoff;
        }
    }

    /// The cutoff of something that acts.
    [[nodiscard]] double fit_to_box(const Cutoff& cutoff, std::string_view user) const {
        if (!cutoff) {
            if (!box_.any_periodic()) return no_cutoff;
            fallback_.fail(fmt::format("a periodic box needs a cutoff for {}; set `cutoff` in [forces]", user));
        }
        const double limit = box_.narrowest_period() / 2;
        if (cutoff->value <= limit * (1 + box_round_off)) return std::min(cutoff->value, limit);

        const Vec3 widths = box_.widths();
        Vec3 copies{1, 1, 1};
        for (std::size_t axis = 0; axis < 3; ++axis) {
            if (box_.periodic[axis]) copies[axis] = std::ceil(2 * cutoff->value / widths[axis] / (1 + box_round_off));
        }
        cutoff->place.fail(
            fmt::format("the cutoff {:.10g} is over half the box, whose widths between faces are {:.10g}, {:.10g} and "
                        "{:.10g}; lower "
                        "it to {:.10g}, or make the box [{}, {}, {}] times as large with `replicate` in [system]",
                        cutoff->value, widths.x, widths.y, widths.z, limit, copies.x, copies.y, copies.z));
    }

    [[nodiscard]] bool occurs(const TypePair& types) const {
        return has_atoms_[types.first] && has_atoms_[types.second];
    }

    /// Zero if an atom of either type has no core, since that one passes through all others.
    [[nodiscard]] double least_contact(const TypePair& types) const {
        const double first = least_diameters_[types.first];
        const double second = least_diameters_[types.second];
        return first > 0 && second > 0 ? (first + second) / 2 : 0;
    }

    [[nodiscard]] const Cutoff& stated_cutoff(const TypePair& types) const {
        const Cutoff& own = stated_.pairs.at(types).cutoff;
        return own ? own : stated_.cutoff;
    }

    [[nodiscard]] LennardJones lennard_jones(const TypePair& types, const StatedPair& pair) const {
        LennardJones result{pair.sigma, occurs(types) ? pair.epsilon : 0, 0, pair.attraction};
        const Cutoff& cutoff = stated_cutoff(types);
        if (cutoff && cutoff->value == 0) result.epsilon = 0;  // a way to turn a pair off in LAMMPS
        if (result.acts()) result.cutoff = pair_cutoff(types, "Lennard-Jones forces");
        return result;
    }

    /// The sum of a pair's curves, with the shift and the switch of `field`.
    [[nodiscard]] PairSpline spline_of(const TypePair& types, const ForceField& field,
                                       std::vector<std::string>& notes) const {
        ForceField ending;
        ending.switch_distance = field.switch_distance;
        ending.switch_shape = field.switch_shape;
        std::vector<PairSpline> splines;
        for (const StatedCurve& curve : stated_.curves.at(types)) {
            const double cutoff =
                std::min(pair_cutoff(types, "the " + curve.kind), curve.cutoff ? curve.cutoff->value : no_cutoff);
            ending.shift = field.shift && curve.takes_shift;
            splines.push_back(spline_for(curve, least_contact(types), cutoff, ending, notes));
            if (splines.back().pieces.empty()) splines.pop_back();
        }
        return splines.empty() ? PairSpline{} : overlay(splines);
    }

    void add_splines(ForceField& field, std::vector<std::string>& notes) const {
        std::size_t pieces = 0;
        for (const auto& [types, curves] : stated_.curves) {
            if (!occurs(types)) continue;
            const Place& place = curves.front().place;
            if (field.tail_correction)
                place.refuse("tail_correction with a formula or a table", "set tail_correction = false");
            PairSpline spline = spline_of(types, field, notes);
            pieces += spline.pieces.size();
            if (pieces > max_pieces_in_all)
                place.fail(fmt::format("the formulas and tables need over {} cubic pieces in all", max_pieces_in_all));
            if (!spline.pieces.empty()) field.set_spline(types.first, types.second, std::move(spline));
        }
    }

    /// Of a pair that acts, checked against the box and the switch.
    [[nodiscard]] double pair_cutoff(const TypePair& types, std::string_view user) const {
        const double cutoff = fit_to_box(stated_cutoff(types), user);
        if (const auto& start = stated_.switch_distance) {
            if (cutoff == no_cutoff) start->place.fail("a switch needs a cutoff to end at");
            if (start->value >= cutoff) {
                start->place.fail(fmt::format("the switch at {} must start below the cutoff, which is {} for {} and {}",
                                              start->value, cutoff, quote(structure_.species[types.first].name),
                                              quote(structure_.species[types.second].name)));
            }
        }
        return cutoff;
    }

    /// LAMMPS can give each pair of types its own. That will do if all charged pairs have the same.
    [[nodiscard]] Cutoff coulomb_cutoff() const {
        const Cutoff& common = stated_.coulomb_cutoff ? stated_.coulomb_cutoff : stated_.cutoff;
        Cutoff found;
        for (const auto& [types, pair] : stated_.pairs) {
            if (!has_charges_[types.first] || !has_charges_[types.second]) continue;
            const Cutoff& own = pair.coulomb_cutoff ? pair.coulomb_cutoff : common;
            if (found && own && own->value != found->value) {
                own->place.refuse("a Coulomb cutoff that differs between pairs of types",
                                  "set one `cutoff` in [forces]");
            }
            found = own;
        }
        return found;
    }

    /// A file may ask for more or less than the mesh can be set to.
    [[nodiscard]] double tolerance(std::vector<std::string>& notes) const {
        if (!stated_.tolerance) return Coulomb{}.tolerance;
        const auto& [asked, place] = *stated_.tolerance;
        const double nearest = std::clamp(asked, tightest_tolerance, loosest_tolerance);
        if (nearest != asked) {
            notes.push_back(
                place.say(fmt::format("PME aims at {}, the nearest tolerance to {} that it takes", nearest, asked)));
        }
        return nearest;
    }

    [[nodiscard]] Coulomb coulomb(const Units& units, std::vector<std::string>& notes) const {
        Coulomb result;
        result.constant = stated_.coulomb_constant.value_or(units.coulomb) / stated_.permittivity;
        result.permittivity = stated_.permittivity;
        result.reacts_to_all = stated_.reacts_to_all;
        const bool reaction_field = stated_.coulomb && stated_.coulomb->value == CoulombMethod::reaction_field;
        if (stated_.dielectric) {
            if (!reaction_field)
                stated_.dielectric->place.fail(R"(dielectric applies only to coulomb = "reaction-field")");
            result.dielectric = stated_.dielectric->value;
        }
        const bool charged = std::find(has_charges_.begin(), has_charges_.end(), true) != has_charges_.end();
        if (!charged || (stated_.coulomb && stated_.coulomb->value == CoulombMethod::none)) return result;

        // With no cutoff and no images the plain sum is exact. Anything else is an approximation for the user to pick.
        if (!stated_.coulomb && (box_.any_periodic() || stated_.cutoff)) {
            fallback_.fail(R"(the atoms carry charges, so [forces] must set `coulomb` to "pme", "reaction-field", )"
                           R"("plain" (cut off sharply) or "none" (charges are ignored))");
        }
        result.method = stated_.coulomb ? stated_.coulomb->value : CoulombMethod::plain;
        if (result.method == CoulombMethod::pme) {
            if (structure_.dimensions() == 2) stated_.coulomb->place.refuse("PME in two dimensions");
            if (!box_.fully_periodic())
                stated_.coulomb->place.fail("PME needs a box that is periodic along all three axes");
            result.tolerance = tolerance(notes);
        }
        result.cutoff = fit_to_box(coulomb_cutoff(), "Coulomb forces");
        if (result.cutoff == 0 && result.method == CoulombMethod::pme)
            stated_.coulomb->place.fail("PME needs a Coulomb cutoff above 0");
        if (result.cutoff == 0) result.method = CoulombMethod::none;
        if (reaction_field && result.cutoff == no_cutoff) {
            stated_.coulomb->place.fail(R"(a reaction field needs a cutoff; set one, or take coulomb = "plain")");
        }
        return result;
    }

    const Structure& structure_;
    const StatedForces& stated_;
    const Box& box_;
    const Place& fallback_;
    std::vector<bool> has_atoms_;  ///< by species
    std::vector<bool> has_charges_;
    std::vector<double> least_diameters_;
};

}  // namespace

ForceField checked_force_field(Structure& structure, const Units& units, const Place& fallback) {
    return ForceFieldCheck(structure, fallback).build(units, structure.notes);
}

}  // namespace quadrel::md
