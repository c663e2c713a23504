#include "md/io/gromacs/mdp_forces.hpp"

#include <algorithm>

#include "base/words.hpp"

namespace quadrel::md::gromacs {

namespace {

Stated<double> read_length(const Mdp& mdp, std::string_view key, double usual) {
    const double length = mdp.real(key, usual);
    if (length < 0 || (length == 0 && usual > 0)) mdp.fail(key, "must be a length above 0");
    return {length, mdp.stated(key).place};
}

void read_lennard_jones(const Mdp& mdp, StatedForces& forces, std::vector<std::string>& notes) {
    forces.cutoff = read_length(mdp, "rvdw", 1);
    // The kinds Switch and Shift are older names of two modifiers.
    const std::string kind = mdp.choice("vdw-type", "Cut-off Switch Shift");
    const std::string modifier =
        kind == "Switch" ? "Potential-switch"
        : kind == "Shift"
            ? "Force-switch"
            : mdp.choice("vdw-modifier", "Potential-shift Potential-shift-Verlet None Potential-switch Force-switch");
    forces.shift = {modifier.starts_with("Potential-shift"), mdp.stated("vdw-modifier").place};
    if (modifier.ends_with("switch")) {
        forces.switch_distance = read_length(mdp, "rvdw-switch", 0);
        forces.switch_shape = modifier == "Force-switch" ? SwitchShape::gromacs_force : SwitchShape::quintic;
    }

    const std::string correction = mdp.choice("DispCorr", "no EnerPres Ener");
    forces.tail_correction = {correction != "no", mdp.stated("DispCorr").place};
    if (correction != "no" && forces.switch_distance && forces.switch_distance->value == 0)
        mdp.fail("DispCorr", "needs an rvdw-switch above 0");
    if (correction != "Ener") return;
    if (!is_one_of(lower_case(mdp.stated("pcoupl").value + '.'), ". no."))
        mdp.refuse("DispCorr", "with pressure coupling, take EnerPres or no");
    notes.push_back(
        forces.tail_correction.place.say("the dispersion correction is in the pressure too, as with EnerPres"));
}

void read_electrostatics(const Mdp& mdp, StatedForces& forces, std::vector<std::string>& notes) {
    const std::string kind = mdp.choice("coulombtype", "Cut-off PME Reaction-Field Reaction-Field-zero Ewald P3M-AD");
    const bool is_shifted = mdp.choice("coulomb-modifier", "Potential-shift Potential-shift-Verlet None") != "None";
    const Place place = mdp.stated("coulombtype").place;
    forces.coulomb_cutoff = read_length(mdp, "rcoulomb", 1);
    const double within = mdp.real("epsilon-r", 1);
    if (within <= 0) return mdp.refuse("epsilon-r", R"(for no Coulomb forces, take coulomb = "none" in [forces])");
    forces.permittivity = within;

    if (is_one_of(kind, "PME Ewald P3M-AD")) {
        forces.coulomb = {CoulombMethod::pme, place};
        // GROMACS's default of 1e-5 errs about as much as Quadrel's own tolerance does.
        const double asked = 50 * mdp.real("ewald-rtol", 1e-5);
        forces.tolerance = {std::clamp(asked, tightest_tolerance, Coulomb{}.tolerance), place};
        if (kind != "PME")
            notes.push_back(place.say(fmt::format("PME takes the place of {}, and gives the same sum", kind)));
    } else if (kind == "Cut-off") {
        // A shifted cutoff is a reaction field with the same medium beyond it as within.
        forces.coulomb = {is_shifted ? CoulombMethod::reaction_field : CoulombMethod::plain, place};
        if (is_shifted) forces.dielectric = {within, place};
    } else {
        const double beyond = kind == "Reaction-Field" ? mdp.real("epsilon-rf", 0) : 0;
        if (beyond < 0) mdp.fail("epsilon-rf", "must not be negative");
        forces.coulomb = {CoulombMethod::reaction_field, place};
        forces.dielectric = {beyond == 0 ? std::numeric_limits<double>::infinity() : beyond, place};
    }
}

}  // namespace

void read_forces(const Mdp& mdp, StatedForces& forces, std::vector<std::string>& notes) {
    read_lennard_jones(mdp, forces, notes);
    read_electrostatics(mdp, forces, notes);
}

std::string constraints_in(const Mdp& mdp) {
    return mdp.choice("constraints", "none h-bonds all-bonds");
}

std::vector<std::filesystem::path> include_folders_in(const Mdp& mdp) {
    const Stated<std::string> setting = mdp.stated("include");
    std::vector<std::filesystem::path> folders;
    for (const std::string_view word : split_words(setting.value)) {
        if (!word.starts_with("-I")) mdp.fail("include", "must name folders as -IFOLDER");
        folders.push_back(mdp.path().parent_path() / word.substr(std::min<std::size_t>(2, word.size())));
    }
    return folders;
}

}  // namespace quadrel::md::gromacs
