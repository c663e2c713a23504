#include "md/tools/init/draft_forces.hpp"

#include <algorithm>

#include "base/setting.hpp"
#include "base/words.hpp"
#include "md/io/common/elements.hpp"

namespace quadrel::md {
namespace {

// In nm. CHARMM's force fields were fitted with these, and with no tail correction.
constexpr double charmm_cutoff = 1.2;
constexpr double charmm_switch_width = 0.2;

bool any_set(const std::vector<double>& values) {
    return std::ranges::any_of(values, [](double value) { return value != 0; });
}

/// A barostat warns when the box is within 5% of twice the cutoff.
double longest_cutoff(const DraftInput& input) {
    return input.solution ? 0.47 * input.solution->settled_period : 0.49 * input.structure.box.narrowest_period();
}

double customary_cutoff(const DraftInput& input) {
    double sigma = 0;
    for (const auto& [types, pair] : input.structure.forces.pairs) sigma = std::max(sigma, pair.sigma);
    return input.customs().cutoff * (input.units == md_units || sigma == 0 ? 1 : sigma);
}

/// As the PairIJ Coeffs of a LAMMPS data file may. A `cutoff` in the run file would replace them all.
bool pairs_have_cutoffs(const DraftInput& input, bool has_coulomb) {
    const auto& pairs = input.structure.forces.pairs;
    return !pairs.empty() && std::ranges::all_of(pairs, [&](const auto& entry) {
        return entry.second.cutoff && (!has_coulomb || entry.second.coulomb_cutoff);
    });
}

void draft_coulomb(const DraftInput& input, DraftText& text) {
    if (input.hints.pair_style) {
        const CoulombMethod method = input.hints.pair_style->coulomb;
        text.add("coulomb",
                 method == CoulombMethod::pme     ? R"("pme")"
                 : method == CoulombMethod::plain ? R"("plain")"
                                                  : R"("none")",
                 fmt::format("as the file's pair style, {}", input.hints.pair_style->name));
        return;
    }
    const bool is_bulk = input.structure.box.fully_periodic() && input.structure.dimensions() == 3;
    text.guess("coulomb", is_bulk ? R"("pme")" : R"("reaction-field")",
               R"("pme", "reaction-field", "plain" or "none")");
}

void draft_cutoffs(const DraftInput& input, bool has_coulomb, DraftText& text) {
    const Structure& structure = input.structure;
    const bool is_charmm = input.units == md_units && (structure.family == ForceFieldFamily::charmm ||
                                                       (input.hints.pair_style && input.hints.pair_style->is_charmm));
    const double usual = is_charmm ? charmm_cutoff : customary_cutoff(input);
    const double cutoff = std::min(usual, longest_cutoff(input));
    if (!pairs_have_cutoffs(input, has_coulomb)) {
        text.guess("cutoff", fmt::format("{:.3g}", cutoff),
                   cutoff < usual ? fmt::format("{:.3g} is usual, but the box is too small", usual)
                   : is_charmm    ? "CHARMM's; the input states none"
                   : structure.topology.fene_bonds.empty()
                       ? "the input states none; at most half the box"
                       : "the input states none; a Kremer-Grest melt has 1.122 sigma");
    }
    if (is_charmm) {
        text.guess("switch", fmt::format("{:.3g}", std::max(cutoff - charmm_switch_width, cutoff / 2)),
                   "CHARMM turns Lennard-Jones forces off from here, with no tail correction");
        text.guess("switch_function", structure.family == ForceFieldFamily::charmm ? R"("force")" : R"("charmm")",
                   R"(CHARMM's vfswitch is "force", and its vswitch "charmm")");
    } else if (input.format == FileFormat::amber_prmtop) {
        text.guess("tail_correction", true, "Amber's default, for the Lennard-Jones forces beyond the cutoff");
    } else {
        text.guess("shift", true, "so that the energy is continuous at the cutoff");
    }
}

/// What only a LAMMPS input could have said.
void remark_on_data_file(const Structure& structure, DraftText& text) {
    if (structure.forces.pairs.size() > 1 && !structure.forces.pairs.contains({0, 1})) {
        text.remark("unlike pairs mix by Lorentz-Berthelot; for another rule, name a LAMMPS input as the file");
    }
    if (!structure.topology.exclusions.empty()) {
        text.remark(
            "atoms up to three bonds apart have no pair force; for other special_bonds, name a LAMMPS input as "
            "the file");
    }
}

void draft_forces_table(const DraftInput& input, DraftText& text) {
    const Structure& structure = input.structure;
    const StatedForces& forces = structure.forces;
    const bool is_charged = any_set(structure.charges);
    if (structure.intrinsic_radii && !structure.box.any_periodic()) {
        text.start_table("[forces]");
        text.add("# implicit", R"({ model = "obc2", salt = 0.15 })", "generalised Born solvent, in place of a vacuum");
    }
    const bool are_bare_cores = forces.pairs.empty() && any_set(structure.diameters) && !is_charged;
    if (forces.cutoff || forces.coulomb || input.format == FileFormat::lammps_input || !structure.box.any_periodic() ||
        are_bare_cores) {
        return;
    }
    text.start_table("[forces]");
    draft_cutoffs(
        input, is_charged && (!input.hints.pair_style || input.hints.pair_style->coulomb != CoulombMethod::none), text);
    if (is_charged) draft_coulomb(input, text);
    if (input.format == FileFormat::lammps_data) remark_on_data_file(structure, text);
}

void draft_types(DraftInput& input, DraftText& text) {
    const Structure& structure = input.structure;
    const bool has_pairs = !structure.forces.pairs.empty();
    std::vector<std::string_view> made_up;
    for (std::uint32_t index = 0; index < structure.species.size(); ++index) {
        const Species& species = structure.species[index];
        const bool needs_mass = structure.masses.empty() && !species.mass;
        const bool needs_pair =
            !structure.forces.pairs.contains({index, index}) && (has_pairs || !any_set(structure.diameters));
        if (!needs_mass && !needs_pair) continue;
        text.start_table("[[type]]");
        text.add("name", toml_string(species.name));
        const double mass = input.units == md_units ? element_mass(element_of_symbol(species.name)) : 0;
        if (needs_mass && mass > 0) text.add("mass", mass, "the element's");
        if (needs_mass && mass == 0) text.guess("mass", 1, "made up");
        if (needs_pair) text.guess("sigma", input.customs().sigma, "made up");
        if (needs_pair) text.guess("epsilon", 1, "made up");
        if (needs_pair || mass == 0) made_up.push_back(species.name);
    }
    if (made_up.empty()) return;
    input.guesses.push_back(
        fmt::format("the input lacks parameters for {}; replace the values marked CHECK", quote_list(made_up, "and")));
}

}  // namespace

void draft_forces(DraftInput& input, DraftText& text) {
    draft_forces_table(input, text);
    draft_types(input, text);
}

}  // namespace quadrel::md
