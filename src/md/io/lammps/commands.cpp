#include "md/io/lammps/commands.hpp"

#include <algorithm>

namespace quadrel::md {
namespace {

constexpr std::string_view about_running =
    "atom_modify balance comm_modify comm_style fix_modify min_modify min_style minimize neigh_modify neighbor "
    "newton package processors reset_timestep run run_style timer timestep";

constexpr std::string_view about_output =
    "angle_write bond_write compute compute_modify dihedral_write dump dump_modify echo group2ndx info log pair_write "
    "print restart thermo thermo_modify thermo_style uncompute undump write_coeff write_data write_dump write_restart";

/// These relax a check on the box, or tune LAMMPS's own mesh.
constexpr std::string_view without_effect = "box kspace_modify";

/// For a command that does no harm but for some of its `keywords`, and those only with another value than `harmless`.
/// A variable that is not known might be such a keyword, unless it stands as the value of one that `takes_a_value`.
void refuse_keywords(const LammpsScript& script, std::span<const std::string_view> words, std::string_view keywords,
                     std::string_view harmless, std::string_view takes_a_value) {
    int values_left = 0;
    for (std::size_t i = 0; i < words.size(); ++i) {
        const std::string word = lower_case(words[i]);
        if (values_left == 0) script.require_known(words[i]);
        if (is_one_of(word, keywords) && (i + 1 == words.size() || !is_one_of(words[i + 1], harmless))) {
            script.place().refuse(script.name() + " " + quote(word));
        }
        values_left = is_one_of(word, "mesh kmax/ewald") ? 3
                      : is_one_of(word, takes_a_value)   ? 1
                                                         : std::max(values_left - 1, 0);
    }
}

/// `run N every M "command" ...` carries out the commands between its steps.
void refuse_commands_in_run(LammpsScript& script) {
    const auto words = script.lenient_arguments();
    const auto every = static_cast<std::size_t>(std::ranges::find(words, "every") - words.begin());
    for (const std::string_view command : words.subspan(std::min(every + 2, words.size()))) {
        if (command == "NULL" || is_about_output(command)) continue;
        script.place().refuse("run every with the command " + quote(split_words(command)[0]),
                              "it takes only commands about output");
    }
}

std::string advice_for(std::string_view command) {
    static const Words usual = split_words(
        "atom_style boundary create_atoms create_box dimension group lattice minimize neigh_modify neighbor pair_coeff "
        "pair_modify pair_style read_data region thermo thermo_style timestep units variable velocity");
    if (is_one_of(command, "shell python plugin")) return "an input is never allowed to run other programs";
    if (is_one_of(command, "read_restart read_dump molecule create_bonds delete_bonds reset_atoms"))
        return std::string(advice_to_write_data);
    const std::optional<std::string_view> meant = likely_meant(command, usual);
    return meant ? "did you mean " + quote(*meant) + "?" : "";
}

/// Takes each `exclude group A B` out of the words of neigh_modify, and returns the groups.
std::vector<std::string> take_excluded_groups(Words& words) {
    std::vector<std::string> groups;
    for (auto at = words.begin(); words.end() - at >= 4;) {
        const bool excludes = at[0] == "exclude" && at[1] == "group";
        if (excludes) groups.insert(groups.end(), at + 2, at + 4);
        at = excludes ? words.erase(at, at + 4) : at + 1;
    }
    return groups;
}

}  // namespace

bool is_about_output(std::string_view command) {
    const Words words = split_words(command);
    return words.empty() || is_one_of(words[0], about_output);
}

std::vector<std::string> require_harmless(LammpsScript& script) {
    const std::string& name = script.name();
    if (!is_one_of(name, about_running) && !is_one_of(name, about_output) && !is_one_of(name, without_effect)) {
        script.place().refuse("the LAMMPS command " + quote(name), advice_for(name));
    }
    if (name == "run") refuse_commands_in_run(script);
    if (!is_one_of(name, "neigh_modify kspace_modify comm_modify")) return {};

    const std::span<const std::string_view> given = script.lenient_arguments();
    Words words(given.begin(), given.end());
    std::vector<std::string> excluded = take_excluded_groups(words);
    if (name == "neigh_modify") {
        refuse_keywords(script, words, "exclude include", "none all",
                        "every delay check once page one binsize cluster");
    } else if (name == "kspace_modify") {
        refuse_keywords(script, words, "slab wire compute", "yes on true", "order minorder force gewald diff overlap");
    } else {  // only the group's atoms would act through the faces of the box
        refuse_keywords(script, words, "group", "all", "mode cutoff vel");
    }
    return excluded;
}

}  // namespace quadrel::md
