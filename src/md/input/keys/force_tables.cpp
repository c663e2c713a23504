#include "md/input/keys/force_tables.hpp"

#include <fmt/format.h>

#include <limits>
#include <map>
#include <set>

#include "base/words.hpp"
#include "md/input/keys/collision_tables.hpp"
#include "md/input/keys/known_keys.hpp"
#include "md/input/keys/pair_curves.hpp"

namespace quadrel::md {
namespace {

Stated<double> read_length(const Setting& setting) {
    return {setting.positive(), setting.place()};
}

/// One cutoff for everything, in place of all that the system's file gave.
void override_cutoffs(const Setting& cutoff, Structure& structure) {
    StatedForces& forces = structure.forces;
    forces.cutoff = read_length(cutoff);
    forces.coulomb_cutoff.reset();
    bool replaced = false;
    for (auto& [types, pair] : forces.pairs) {
        replaced = replaced || (pair.cutoff && pair.cutoff->value != forces.cutoff->value);
        pair.cutoff.reset();
        pair.coulomb_cutoff.reset();
    }
    for (auto& [types, curves] : forces.curves) {
        for (StatedCurve& curve : curves) curve.cutoff.reset();
    }
    if (replaced)
        structure.notes.push_back(
            cutoff.place().say("this cutoff replaces those of single pairs in the system's file"));
}

CoulombMethod read_coulomb(const Setting& setting) {
    const std::string name = setting.choice("none plain reaction-field pme");
    if (name == "none") return CoulombMethod::none;
    if (name == "pme") return CoulombMethod::pme;
    return name == "plain" ? CoulombMethod::plain : CoulombMethod::reaction_field;
}

void override_coulomb(const Setting& setting, Structure& structure) {
    const CoulombMethod method = read_coulomb(setting);
    structure.forces.coulomb = {method, setting.place()};
    if (!structure.forces.dielectric) structure.forces.dielectric = structure.forces.idle_dielectric;
    if (method != CoulombMethod::reaction_field) structure.forces.dielectric.reset();
    if (method != CoulombMethod::none) return;
    for (ScaledPair& pair : structure.topology.scaled_pairs) pair.charge_product = 0;
}

void override_tolerance(const Setting& setting, Structure& structure) {
    const double tolerance = setting.real();
    if (tolerance < tightest_tolerance || tolerance > loosest_tolerance) {
        setting.fail(fmt::format("must be from {} to {}, not {}", tightest_tolerance, loosest_tolerance, tolerance));
    }
    StatedForces& forces = structure.forces;
    forces.tolerance = {tolerance, setting.place()};
    if (forces.coulomb && forces.coulomb->value == CoulombMethod::pme) return;
    structure.notes.push_back(setting.place().say(R"(this tolerance is not used: it is that of coulomb = "pme")"));
}

void override_switch(const Setting& table, StatedForces& forces) {
    if (const Setting* start = table.find("switch")) forces.switch_distance = read_length(*start);
    const Setting* function = table.find("switch_function");
    if (function == nullptr) return;
    const std::string name = function->choice(fmt::format("{}", fmt::join(switch_shape_names, " ")));
    forces.switch_shape =
        static_cast<SwitchShape>(std::ranges::find(switch_shape_names, name) - switch_shape_names.begin());
    if (!forces.switch_distance) function->fail("needs `switch`, the distance at which the switch starts");
}

void apply_forces(const Setting& table, Structure& structure) {
    StatedForces& forces = structure.forces;
    if (const Setting* method = table.find("coulomb")) override_coulomb(*method, structure);
    if (const Setting* tolerance = table.find("tolerance")) override_tolerance(*tolerance, structure);
    if (const Setting* cutoff = table.find("cutoff")) override_cutoffs(*cutoff, structure);
    override_switch(table, forces);
    if (const Setting* shift = table.find("shift")) forces.shift = {shift->flag(), shift->place()};
    if (const Setting* tail = table.find("tail_correction")) forces.tail_correction = {tail->flag(), tail->place()};
    if (const Setting* dielectric = table.find("dielectric")) {
        const double value = dielectric->is_infinite() ? std::numeric_limits<double>::infinity() : dielectric->real();
        if (value < 1) dielectric->fail(fmt::format("must be at least 1, not {}; inf is a conductor", value));
        forces.dielectric = {value, dielectric->place()};
    }
}

void mix_missing_pairs(StatedForces& forces, std::size_t type_count) {
    for (std::uint32_t a = 0; a < type_count; ++a) {
        for (std::uint32_t b = a + 1; b < type_count; ++b) {
            if (forces.pairs.contains({a, b})) continue;
            forces.pairs[{a, b}] = mix(forces, forces.pairs.at({a, a}), forces.pairs.at({b, b}));
        }
    }
}

void override_pair(const Setting& table, StatedPair& pair) {
    const Setting* sigma = table.find("sigma");
    if (sigma != nullptr) pair.sigma = sigma->non_negative();
    const Setting* epsilon = table.find("epsilon");
    if (epsilon != nullptr) pair.epsilon = epsilon->non_negative();
    if (const Setting* cutoff = table.find("cutoff")) pair.cutoff = read_length(*cutoff);
    const bool lennard_jones = table.find("formula") == nullptr && table.find("table") == nullptr;
    if (lennard_jones && pair.attraction != 1 && pair.epsilon > 0 && (sigma == nullptr) != (epsilon == nullptr)) {
        table.fail("needs both sigma and epsilon: in the system's file this pair only repels, and has neither");
    }
    if (sigma != nullptr || epsilon != nullptr) pair.attraction = 1;
    if (lennard_jones && pair.epsilon > 0 && pair.sigma == 0 && sigma == nullptr) {
        table.fail("has an epsilon, so it needs a sigma");
    }
}

void apply_pairs(const Setting& run_file, Structure& structure) {
    // A [[type]] with no atoms has no index. Its pairs are checked, and then dropped.
    std::map<std::string_view, std::optional<std::uint32_t>> index_of;
    for (const Setting& type : run_file.tables("type")) index_of[type.at("name").text()] = std::nullopt;
    for (std::uint32_t i = 0; i < structure.species.size(); ++i) index_of[structure.species[i].name] = i;
    const auto find_type = [&](const Setting& name) {
        if (const auto found = index_of.find(name.text()); found != index_of.end()) return found->second;
        Words known;
        for (const auto& entry : index_of) known.push_back(entry.first);
        name.fail(fmt::format("names the unknown type {}; the known ones are {}", quote(name.text()),
                              quote_list(known, "and")));
    };

    const Units& units = units_of(run_file);
    std::map<std::set<std::string_view>, std::int64_t> line_of;
    for (const Setting& table : run_file.tables("pair")) {
        const std::span<const Setting> names = table.at("types").items(2);
        const std::optional<std::uint32_t> a = find_type(names[0]);
        const std::optional<std::uint32_t> b = find_type(names[1]);
        const auto [first, is_new] = line_of.try_emplace({names[0].text(), names[1].text()}, table.place().line);
        if (!is_new) {
            table.fail(fmt::format("of {} and {} is given twice, first on line {}", quote(names[0].text()),
                                   quote(names[1].text()), first->second));
        }
        StatedPair dropped{1, 1, {}, {}};
        StatedPair& pair = a && b ? structure.forces.pairs.at(type_pair(*a, *b)) : dropped;
        override_pair(table, pair);
        std::optional<StatedCurve> curve = read_curve(table, pair, units, structure);
        const Setting* wells = table.find("wells");
        const std::vector<WellStep> steps = wells != nullptr ? read_wells(*wells) : std::vector<WellStep>{};
        if (!a || !b) continue;
        if (wells != nullptr) structure.wells[{std::min(*a, *b), std::max(*a, *b)}] = {steps, wells->place()};
        if (curve || table.find("epsilon") != nullptr || table.find("sigma") != nullptr)
            structure.forces.curves.erase(type_pair(*a, *b));
        if (curve) structure.forces.curves[type_pair(*a, *b)] = {std::move(*curve)};
    }
}

}  // namespace

void apply_force_tables(const Setting& run_file, Structure& structure) {
    if (const Setting* table = run_file.find("forces")) apply_forces(*table, structure);
    mix_missing_pairs(structure.forces, structure.species.size());
    apply_pairs(run_file, structure);
}

}  // namespace quadrel::md
