#include "md/input/keys/pair_curves.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/text_file.hpp"
#include "md/input/checks/potential_jumps.hpp"
#include "md/input/formula.hpp"
#include "md/io/tables/pair_table_reader.hpp"
#include "md/physics/pair/tabulation.hpp"

namespace quadrel::md {
namespace {

/// No pair climbs to this many times the potential's own scale of energy. Lennard-Jones gets there at 0.43 sigma.
constexpr double unreachable_energy = 1e5;

/// A curve that is singular at zero starts no lower than this share of the cutoff: the pieces that 1 / r needs grow as
/// the inverse of it.
constexpr double least_singular_start = 0.01;

/// A table that was meant to end at the cutoff may fall short by the round-off of the script that wrote it.
constexpr double curve_round_off = 1e-12;

/// A spline that starts at contact goes on below it by this share of the cutoff, since pairs in contact round to there.
constexpr double contact_margin = 1e-4;

/// In fp32 the distance of a pair is uncertain by about this share of the cutoff.
constexpr double distance_round_off = 1e-6;

StatedCurve read_formula(const Setting& text, const Setting& table, const StatedPair& pair) {
    std::map<std::string, double> constants{{"sigma", pair.sigma}, {"epsilon", pair.epsilon}};
    const Setting* parameters = table.find("parameters");
    for (const Setting& entry : parameters != nullptr ? parameters->entries() : std::span<const Setting>{}) {
        if (!Formula::is_free_name(entry.key())) {
            entry.fail("needs another name: letters, digits and _, and not r, pi or the name of a function");
        }
        if (constants.contains(entry.key()) && table.find(entry.key()) != nullptr) {
            entry.fail("is also a key of this [[pair]]; give it once");
        }
        constants[entry.key()] = entry.real();
    }

    const Formula formula(text.text(), constants, text.place());
    for (const char* name : {"sigma", "epsilon"}) {
        const bool stated = table.find(name) != nullptr || (parameters != nullptr && parameters->find(name) != nullptr);
        if (formula.uses(name) && constants[name] == 0 && !stated) {
            text.fail(fmt::format("uses {0}, which these types leave at 0; set `{0}` in this [[pair]]", name));
        }
    }
    return {.place = text.place(),
            .kind = "formula",
            .energy = formula,
            .energy_scale = std::max(1.0, std::abs(constants["epsilon"]))};
}

StatedCurve read_table(const Setting& name, const Units& units, Structure& structure) {
    const std::filesystem::path folder = std::filesystem::path(name.place().file).parent_path();
    const std::filesystem::path path = existing_file(folder / name.text(), name.place());
    std::vector<std::filesystem::path>& files = structure.files;
    if (std::ranges::find(files, path) == files.end()) files.push_back(path);

    return curve_of_table(read_pair_table(path, units, structure.notes), name.text(), name.place());
}

/// Comes in from the cutoff until the energy is out of reach, the cores touch, or the curve ends.
double default_start(const StatedCurve& curve, const EnergyCurve& energy, double contact, double cutoff) {
    const double end = std::isfinite(curve.energy(curve.first)) ? curve.first : least_singular_start * cutoff;
    const double outside_cores =
        contact * (1 + curve_round_off);  // at contact itself, a formula may take its inner branch
    const double lowest = outside_cores < cutoff ? std::max(end, outside_cores) : end;
    const double ceiling =
        unreachable_energy * std::max(curve.energy_scale, std::abs(energy(std::nextafter(cutoff, 0))));
    constexpr int steps = 4096;
    for (int step = 1; step < steps; ++step) {
        const double r = std::lerp(cutoff, lowest, static_cast<double>(step) / steps);
        if (std::abs(energy(r)) > ceiling) return r;
    }
    return lowest;
}

/// Gives pairs in contact a force even where they round to below it. A spline that ends within round-off of its start
/// is too short to be continued, and is dropped.
void add_contact_margin(PairSpline& spline, double contact, double cutoff) {
    if (spline.cutoff - spline.from < distance_round_off * cutoff) {
        spline = {};
    } else {
        continue_down_to(contact - contact_margin * cutoff, spline);
    }
}

void require_cover(const StatedCurve& curve, double cutoff) {
    if (cutoff == no_cutoff) {
        curve.place.fail(fmt::format("the {} needs a cutoff; set `cutoff` here or in [forces]", curve.kind));
    }
    if (curve.first >= cutoff || curve.last < cutoff * (1 - curve_round_off)) {
        curve.place.fail(
            fmt::format("the {} runs from r = {} to {}, so it does not cover the cutoff {}; extend it, or "
                        "set `cutoff` in this [[pair]]",
                        curve.kind, curve.first, curve.last, cutoff));
    }
    if (curve.from && (curve.from->value < curve.first || curve.from->value >= cutoff)) {
        curve.from->place.fail(fmt::format("`from` must be at least {} and below the cutoff {}, not {}", curve.first,
                                           cutoff, curve.from->value));
    }
}

}  // namespace

std::optional<StatedCurve> read_curve(const Setting& table, const StatedPair& pair, const Units& units,
                                      Structure& structure) {
    const Setting* formula = table.find("formula");
    const Setting* file = table.find("table");
    const Setting* from = table.find("from");
    if (const Setting* parameters = table.find("parameters"); parameters != nullptr && formula == nullptr) {
        parameters->fail("needs a `formula`");
    }
    if (formula == nullptr && file == nullptr) {
        if (from != nullptr) from->fail("needs a `formula` or a `table`");
        return std::nullopt;
    }
    for (const char* key : {"formula", "sigma", "epsilon"}) {
        const Setting* other = table.find(key);
        if (file != nullptr && other != nullptr) other->fail("and `table` exclude each other");
    }

    StatedCurve curve = formula != nullptr ? read_formula(*formula, table, pair) : read_table(*file, units, structure);
    if (from != nullptr) curve.from = {from->non_negative(), from->place()};
    return curve;
}

PairSpline spline_for(const StatedCurve& curve, double contact, double cutoff, const ForceField& force_field,
                      std::vector<std::string>& notes) {
    require_cover(curve, cutoff);
    const auto finite_energy = [&](double r) {
        const double energy = curve.energy(r);
        if (std::abs(energy) < 1e300) return energy;  // its differences must be finite too
        curve.place.fail(
            fmt::format("the {} is not finite at r = {:.6g}; it must be from `from` to the cutoff", curve.kind, r));
    };
    const double from = curve.from ? curve.from->value : default_start(curve, finite_energy, contact, cutoff);
    Tabulation tabulation = tabulate(finite_energy, from, cutoff, force_field, curve.rows);
    refuse_jumps(curve, tabulation, from, contact, cutoff);

    auto& [spline, energy_error, force_error] = tabulation;
    const SplineError worst = energy_error.size > force_error.size ? energy_error : force_error;
    if (worst.size > spline_error_bound) {
        notes.push_back(curve.place.say(fmt::format(
            "the {} is not smooth near r = {:.4g}, where its interpolation error is {:.1e} and not under {:.0e}",
            curve.kind, worst.distance, worst.size, spline_error_bound)));
    }
    const bool cores_keep_pairs_out = contact > 0 && from <= contact + contact_margin * cutoff;
    if (cores_keep_pairs_out) {
        add_contact_margin(spline, contact, cutoff);
    } else if (curve.is_in_run_file && !curve.from && from > curve.first) {
        notes.push_back(curve.place.say(
            fmt::format("the {} is tabulated from r = {:.4g}, and a closer pair stops the run; `from` changes that",
                        curve.kind, from)));
    }
    return std::move(spline);
}

}  // namespace quadrel::md
