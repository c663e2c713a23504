#include "md/io/lammps/pairs/part.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/words.hpp"

namespace quadrel::md {
namespace {

/// What one part does to one pair of types.
struct PartOfPair {
    const PairPart* part;
    PairNumbers numbers;

    [[nodiscard]] const Cutoff& cutoff() const {
        return numbers.pair.cutoff ? numbers.pair.cutoff : part->forces.cutoff;
    }
};

class PartCombiner {
public:
    PartCombiner(std::span<const PairPart> parts, const LammpsUnits& units, Structure& structure)
        : parts_(parts), units_(units), structure_(structure), forces_(structure.forces) {
        const StatedForces& first = parts.front().forces;  // pair_modify has set all alike
        forces_ = {};
        forces_.mixing = first.mixing;
        forces_.shift = first.shift;
        forces_.tail_correction = first.tail_correction;
        forces_.coulomb = {CoulombMethod::none, parts.front().place};
        for (const PairPart& part : parts) take_common(part);
    }

    void take(TypePair types) {
        std::vector<PartOfPair> found = stated_for(types);
        if (found.empty() && types.first != types.second) found = mixed_for(types);
        if (found.empty()) return;  // the run file may still give these types forces

        StatedPair& pair = forces_.pairs[types] = without_forces();
        for (const PartOfPair& each : found) take_coulomb(each, pair);
        if (std::ranges::count(found, eam_part_, &PartOfPair::part) > 0) eam_pairs_.insert(types);
        std::erase_if(found, [](const PartOfPair& each) {
            return !each.cutoff() || each.cutoff()->value == 0 || each.part->style.kind == PairStyle::Kind::nothing;
        });
        if (found.size() == 1 && found[0].part->style.kind == PairStyle::Kind::lennard_jones) {
            pair = {found[0].numbers.pair.sigma, found[0].numbers.pair.epsilon, found[0].cutoff(), pair.coulomb_cutoff};
            return;
        }
        for (const PartOfPair& each : found) {
            const StatedCurve& curve = forces_.curves[types].emplace_back(curve_of(each, types));
            if (!pair.cutoff || curve.cutoff->value > pair.cutoff->value) pair.cutoff = curve.cutoff;
        }
    }

    /// After all pairs are taken. As in LAMMPS, a type with none that EAM acts on has no embedding energy either.
    void take_eam() {
        if (eam_part_ == nullptr) return;
        const PairPart& part = *eam_part_;
        std::vector<EamChoice> by_type(part.eam_elements.size());
        for (const auto& [a, b] : eam_pairs_) {
            by_type[a] = part.eam_elements[a];
            by_type[b] = part.eam_elements[b];
            if (by_type[a].file == nullptr || by_type[b].file == nullptr)
                part.place.fail("eam between two types needs a file for each, from its pair_coeff with itself");
        }
        const std::string& stated = part.eam_files.front()->units;
        const LammpsUnits of_file =
            stated.empty() ? units_ : find_lammps_units(stated, run_units_for(units_.name), part.place);
        const auto are_apart = [&](std::uint32_t a, std::uint32_t b) {
            return !eam_pairs_.contains(std::minmax(a, b));
        };
        structure_.eam = {combine_elements(by_type, {of_file.length, of_file.energy}, part.place, are_apart),
                          part.place};
    }

    [[nodiscard]] StatedPair without_forces() const {
        const bool has_coulomb = forces_.coulomb->value != CoulombMethod::none;
        return {0, 0, {}, has_coulomb ? Cutoff({0, forces_.coulomb->place}) : std::nullopt};
    }

private:
    void take_common(const PairPart& part) {
        const PairStyle& style = part.style;
        if (style.is_charmm) part.place.refuse(fmt::format("{} in a hybrid of several pair styles", style.name));
        if (style.coulomb != CoulombMethod::none) {
            if (forces_.coulomb->value != CoulombMethod::none && forces_.coulomb->value != style.coulomb)
                part.place.refuse("a hybrid of coul/cut and coul/long");
            forces_.coulomb = {style.coulomb, part.place};
            forces_.coulomb_cutoff = part.forces.coulomb_cutoff;
        }
        if (style.kind == PairStyle::Kind::eam) {
            if (eam_part_ != nullptr) part.place.refuse("a hybrid of several EAM styles");
            if (part.eam_files.empty())
                part.place.fail(fmt::format("{} needs a pair_coeff with its potential's file", style.name));
            eam_part_ = &part;
        }
        if (style.kind == PairStyle::Kind::grains) {
            const std::size_t types = structure_.species.size();
            if (structure_.grains || part.numbers.size() != types * (types + 1) / 2)
                part.place.refuse("a granular pair style for only some pairs of types",
                                  "give it to all, with pair_coeff * *");
            structure_.grains = {{part.contact_law}, part.place};
        }
    }

    [[nodiscard]] std::vector<PartOfPair> stated_for(TypePair types) const {
        std::vector<PartOfPair> found;
        for (const PairPart& part : parts_) {
            if (const auto entry = part.numbers.find(types); entry != part.numbers.end())
                found.push_back({&part, entry->second});
        }
        return found;
    }

    /// As in LAMMPS, a pair mixes only if both its types have one part, and the same.
    [[nodiscard]] std::vector<PartOfPair> mixed_for(TypePair types) const {
        const std::vector<PartOfPair> a = stated_for({types.first, types.first});
        const std::vector<PartOfPair> b = stated_for({types.second, types.second});
        if (a.empty() || b.empty()) return {};
        const PairPart& part = *a[0].part;
        const PairFormula* formula = part.style.formula();
        const bool mixes =
            formula != nullptr ? formula->mixing != PairFormula::Mix::never : part.style.kind != PairStyle::Kind::table;
        if (a.size() > 1 || b.size() > 1 || b[0].part != &part || !mixes) {
            part.place.fail(fmt::format(
                "the types {} and {} need a pair_coeff of their own, since Quadrel does not mix their styles",
                quote(structure_.species[types.first].name), quote(structure_.species[types.second].name)));
        }
        PairNumbers mixed{mix(part.forces, a[0].numbers.pair, b[0].numbers.pair)};
        if (formula != nullptr)
            mixed.coefficients =
                mix_coefficients(*formula, part.forces, a[0].numbers.coefficients, b[0].numbers.coefficients);
        return {{&part, mixed}};
    }

    static void take_coulomb(const PartOfPair& each, StatedPair& pair) {
        if (each.part->style.coulomb == CoulombMethod::none) return;
        if (pair.coulomb_cutoff->value > 0) each.part->place.refuse("an overlay of two Coulomb forces on one pair");
        const Cutoff& own = each.numbers.pair.coulomb_cutoff;
        pair.coulomb_cutoff = own ? own : each.part->forces.coulomb_cutoff;
    }

    [[nodiscard]] StatedCurve curve_of(const PartOfPair& each, TypePair types) const {
        const PairPart& part = *each.part;
        StatedCurve curve = part.style.kind == PairStyle::Kind::table ? part.tables.at(types) : StatedCurve{};
        curve.cutoff = each.cutoff();
        curve.energy_scale = units_.usual_kt;
        curve.is_in_run_file = false;
        curve.takes_shift = part.style.kind != PairStyle::Kind::table;
        if (part.style.kind == PairStyle::Kind::table) return curve;

        std::vector<double> numbers = each.numbers.coefficients;
        numbers.insert(numbers.end(), part.settings.begin(), part.settings.end());
        curve.place = part.place;
        curve.kind = fmt::format("pair style {}", part.style.name);
        curve.energy = [numbers, formula = part.style.formula(), length = units_.length, energy = units_.energy,
                        cutoff = curve.cutoff->value](double r) {
            return energy * formula->energy(numbers, r / length, cutoff / length);
        };
        if (part.style.name == "lj/expand") curve.cutoff->value += units_.length * numbers[2];  // it counts from delta
        return curve;
    }

    std::span<const PairPart> parts_;
    const LammpsUnits& units_;
    Structure& structure_;
    StatedForces& forces_;
    const PairPart* eam_part_ = nullptr;
    std::set<TypePair> eam_pairs_;
};

}  // namespace

void combine_parts(std::span<const PairPart> parts, const std::set<TypePair>& switched_off, const LammpsUnits& units,
                   Structure& structure) {
    PartCombiner combiner(parts, units, structure);
    for (std::uint32_t a = 0; a < structure.species.size(); ++a) {
        for (std::uint32_t b = a; b < structure.species.size(); ++b) {
            if (switched_off.contains({a, b})) {
                structure.forces.pairs[{a, b}] = combiner.without_forces();
            } else {
                combiner.take({a, b});
            }
        }
    }
    combiner.take_eam();
}

}  // namespace quadrel::md
