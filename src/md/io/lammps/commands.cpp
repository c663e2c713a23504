#include "md/io/lammps/commands.hpp"

#include <algorithm>

namespace quadrel::md {
namespace {

constexpr std::string_view about_running =
    "atom_modify balance comm_modify comm_style fix_modify label min_modify min_style minimize neigh_modify neighbor "
    "newton package processors reset_timestep run run_style timer timestep";

constexpr std::string_view about_output =
    "angle_write bond_write compute compute_modify dihedral_write dump dump_modify echo group2ndx info log pair_write "
    "print restart thermo thermo_modify thermo_style uncompute undump write_coeff write_data write_dump write_restart";

/// These relax a check on the box, or tune LAMMPS's own mesh.
constexpr std::string_view without_effect = "box kspace_modify";

/// For a command that does no harm but for some of its `keywords`, and those only with another value than `harmless`.
/// A variable that is not known might be such a keyword, unless it stands as the value of one that `takes_a_value`.
void refuse_keywords(LammpsScript& script, std::string_view keywords, std::string_view harmless,
                     std::string_view takes_a_value) {
    const auto words = script.lenient_arguments();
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
        const Words parts = split_words(command);
        if (parts.empty() || parts[0] == "NULL" || is_one_of(parts[0], about_output)) continue;
        script.place().refuse("run every with the command " + quote(parts[0]), "it takes only commands about output");
    }
}

std::string_view advice_for(std::string_view command) {
    if (command == "replicate") return "set `replicate` in the run file's [system]";
    if (is_one_of(command,
                  "create_box create_atoms read_restart read_dump displace_atoms delete_atoms change_box "
                  "molecule create_bonds delete_bonds")) {
        return advice_to_write_data;
    }
    return {};
}

}  // namespace

void require_harmless(LammpsScript& script) {
    const std::string& name = script.name();
    if (!is_one_of(name, about_running) && !is_one_of(name, about_output) && !is_one_of(name, without_effect)) {
        script.place().refuse("the LAMMPS command " + quote(name), advice_for(name));
    }
    if (name == "neigh_modify") {
        refuse_keywords(script, "exclude include", "none all", "every delay check once page one binsize cluster");
    } else if (name == "kspace_modify") {
        refuse_keywords(script, "slab wire compute", "yes on true", "order minorder force gewald diff overlap");
    } else if (name == "comm_modify") {  // only the group's atoms would act through the faces of the box
        refuse_keywords(script, "group", "all", "mode cutoff vel");
    } else if (name == "run") {
        refuse_commands_in_run(script);
    }
}

}  // namespace quadrel::md
