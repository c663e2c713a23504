#include "md/tools/init/draft_mdp.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <set>

#include "base/file_names.hpp"
#include "base/setting.hpp"
#include "base/words.hpp"
#include "md/io/gromacs/functions.hpp"
#include "md/io/gromacs/reader.hpp"
#include "md/tools/init/mdp_coupling.hpp"

namespace quadrel::md {

namespace {

using gromacs::Mdp;

std::string integrator_of(const Mdp& mdp) {
    return mdp.choice("integrator", "md md-vv md-vv-avek sd steep cg l-bfgs");
}

bool draws_velocities(const Mdp& mdp) {
    return mdp.choice("gen-vel", "no yes") == "yes";
}

/// A name for the stage of an .mdp that no other has.
std::string stage_name(const std::filesystem::path& path, std::set<std::string>& taken) {
    std::string stem = without_gz(path).stem().string().substr(0, 50);
    std::ranges::replace_if(
        stem, [](unsigned char c) { return std::isalnum(c) == 0 && c != '.' && c != '-'; }, '_');
    std::string name = stem;
    for (int copy = 2; !taken.insert(lower_case(name)).second; ++copy) name = fmt::format("{}_{}", stem, copy);
    return name;
}

/// The keys of an .mdp under which two systems differ in more than their restraints.
std::vector<std::string_view> differences(const Structure& a, const Structure& b) {
    const auto value = [](const auto& stated) { return stated ? std::optional(stated->value) : std::nullopt; };
    const auto sizes = [](const Topology& t) {
        return std::tuple(t.angles.size(), t.torsions.size(), t.exclusions.size(), t.sites.size());
    };
    const StatedForces& f = a.forces;
    const StatedForces& g = b.forces;
    std::vector<std::string_view> keys;
    const auto compare = [&](std::string_view key, const auto& first, const auto& second) {
        if (first != second) keys.push_back(key);
    };
    compare("coulombtype", value(f.coulomb), value(g.coulomb));
    compare("rcoulomb", value(f.coulomb_cutoff), value(g.coulomb_cutoff));
    compare("epsilon-r", f.permittivity, g.permittivity);
    compare("epsilon-rf", value(f.dielectric), value(g.dielectric));
    compare("rvdw", value(f.cutoff), value(g.cutoff));
    compare("vdw-modifier", std::pair(f.shift.value, f.switch_shape), std::pair(g.shift.value, g.switch_shape));
    compare("rvdw-switch", value(f.switch_distance), value(g.switch_distance));
    compare("DispCorr", f.tail_correction.value, g.tail_correction.value);
    compare("constraints", a.topology.constraints.size(), b.topology.constraints.size());
    compare("the masses, by mass-repartition-factor or define", a.masses, b.masses);
    compare("define", std::pair(sizes(a.topology), a.charges), std::pair(sizes(b.topology), b.charges));
    return keys;
}

/// A selection for GROMACS's group of this name; empty if only an index file can tell.
std::string selection_for(std::string_view group, const Labels& labels) {
    constexpr auto usual = std::to_array<std::pair<std::string_view, std::string_view>>({
        {"system", "all"},
        {"protein", "protein"},
        {"nonprotein", "not protein"},
        {"proteinh", "(protein and not hydrogen)"},
        {"calpha", "(protein and name CA)"},
        {"backbone", "(protein and name N CA C)"},
        {"water", "water"},
        {"nonwater", "not water"},
        {"ion", "ions"},
        {"waterandions", "water or ions"},
        {"dna", "nucleic"},
        {"rna", "nucleic"},
    });
    const auto* found =
        std::ranges::find(usual, gromacs::plain_name(group), [](const auto& each) { return each.first; });
    if (found != usual.end()) return std::string(found->second);
    const bool is_residue = std::ranges::count(labels.residues, group, &Residue::name) > 0;
    return is_residue ? fmt::format("resname {}", group) : "";
}

}  // namespace

MdpSeries::MdpSeries(const DraftInput& input) : input_(input) {
    std::set<std::string> names;
    for (const std::filesystem::path& path : input.settings) {
        File& file = files_.emplace_back(File{Mdp(path, faults_), stage_name(path, names)});
        file.minimizes = is_one_of(integrator_of(file.mdp), "steep cg l-bfgs");
    }
    faults_.report();
}

const MdpSeries::File* MdpSeries::first_with_dynamics() const {
    const auto found = std::ranges::find(files_, false, &File::minimizes);
    return found != files_.end() ? &*found : nullptr;
}

std::optional<std::int64_t> MdpSeries::seed() const {
    const File* first = first_with_dynamics();
    const std::int64_t seed =
        first != nullptr ? first->mdp.integer(draws_velocities(first->mdp) ? "gen-seed" : "ld-seed", -1) : -1;
    return seed >= 0 ? std::optional(seed) : std::nullopt;
}

void MdpSeries::write_velocities(DraftText& text) const {
    const File* first = first_with_dynamics();
    if (first != nullptr && draws_velocities(first->mdp))
        text.add("temperature", draft_number(first->mdp.real("gen-temp", 300)),
                 "draws the velocities, as gen-vel does");
}

/// All stages have the system of the last file. That matters little to a minimisation, which only relieves clashes.
void MdpSeries::compare_system(const File& file, const Structure& own, const Structure& last, DraftText& text) {
    const std::vector<std::string_view> keys = differences(own, last);
    if (keys.empty()) return;
    const std::string listed = fmt::format("{}", fmt::join(keys, ", "));
    if (file.minimizes)
        return text.doubt(
            fmt::format("the stage {} has the forces and constraints of the last .mdp, and not those of its own {}",
                        file.name, listed));
    faults_.add(file.mdp.stated(keys.front()).place,
                fmt::format("all stages have the forces and constraints of the last .mdp, and this one differs in {}; "
                            "make them agree, or give it a run file of its own",
                            listed));
}

/// Each `define` that turns restraints on gets a [[restraint]], which only its stages use.
void MdpSeries::write_restraints(DraftText& text) {
    std::map<std::string, std::string> names;
    const auto system_of = [&](const File& file) {
        return read_gromacs_topology(input_.file, {.settings = {{file.mdp.path(), {}}}});
    };
    const Structure last = system_of(files_.back());
    for (File& file : files_) {
        const Structure own = system_of(file);
        compare_system(file, own, last, text);
        if (own.topology.restraints.empty() && own.topology.dihedral_restraints.empty()) {
            // The run file will not name these defines, so its check cannot find a slip in them.
            for (const std::string& note : own.notes) {
                if (std::ranges::count(last.notes, note) == 0) text.doubt(note);
            }
            continue;
        }
        const std::string defines = file.mdp.stated("define").value;
        const auto [entry, is_new] =
            names.try_emplace(defines, names.empty() ? "posres" : fmt::format("posres{}", names.size() + 1));
        file.restraints = entry->second;
        if (!is_new) continue;
        text.start_table("[[restraint]]");
        text.add("name", toml_string(file.restraints));
        text.add("defines", toml_string(defines), "the topology's restraints under these, to the input's coordinates");
        text.add("stiffness", 0, "a factor on its force constants, in a stage that states none");
    }
}

std::string MdpSeries::output_of(const File& file, DraftText& text) const {
    const Mdp& mdp = file.mdp;
    const std::int64_t compressed = mdp.integer("nstxout-compressed", 0);
    const std::int64_t precise = mdp.integer("nstxout", 0);
    std::string keys = fmt::format("thermo_every = {}, trajectory_every = {}", mdp.integer("nstenergy", 1000),
                                   compressed > 0 ? compressed : precise);
    if (compressed > 0) keys += R"(, trajectory_format = "xtc")";
    if ((compressed > 0 && precise > 0) || mdp.integer("nstvout", 0) > 0 || mdp.integer("nstfout", 0) > 0)
        text.doubt(
            "there is no .trr: a stage has one trajectory, of positions, and the last velocities are in final.gro");

    const Stated<std::string> groups = mdp.stated("compressed-x-grps");
    std::vector<std::string> selections;
    for (const std::string_view group : compressed > 0 ? split_words(groups.value) : Words{}) {
        selections.push_back(input_.index.empty() ? selection_for(group, input_.structure.labels)
                                                  : fmt::format("group {}", group));
        if (selections.back().empty())
            mdp.fail("compressed-x-grps", "names a group that only an index file has; name that with --index");
    }
    if (!selections.empty() && selections != std::vector<std::string>{"all"})
        keys += ", trajectory_atoms = " + toml_string(fmt::format("{}", fmt::join(selections, " or ")));
    return fmt::format("{{ {} }}", keys);
}

void MdpSeries::write_dynamics(const File& file, DraftText& text) const {
    constexpr std::int64_t steps_for_no_end = 1'000'000;
    const Mdp& mdp = file.mdp;
    const std::int64_t stated_steps = mdp.integer("nsteps", 0);
    const double dt = mdp.real("dt", 0.001);
    if (dt <= 0) return mdp.fail("dt", "must be above 0");
    const MdpCoupling coupling(mdp, integrator_of(mdp) == "sd");
    const bool has_comm_mode = mdp.choice("comm-mode", "Linear None") == "Linear";
    const bool removes_drift = has_comm_mode && file.restraints.empty();
    if (has_comm_mode && !removes_drift)
        text.doubt("stages with restraints pass over nstcomm, since the restraints hold the centre of mass");

    for (std::size_t part = 1;
         const MdpCoupling::Leg& leg : coupling.legs(stated_steps < 0 ? steps_for_no_end : stated_steps, dt)) {
        text.start_table("[[stage]]");
        text.add("name", toml_string(part == 1 ? file.name : fmt::format("{} {}", file.name, part)));
        stated_steps < 0 ? text.guess("steps", leg.steps, "the .mdp runs without end") : text.add("steps", leg.steps);
        text.add("dt", draft_number(dt));
        coupling.write(leg, text);
        if (removes_drift)
            text.add("remove_drift_every", std::max<std::int64_t>(0, mdp.integer("nstcomm", 100)), "nstcomm");
        if (!file.restraints.empty()) text.add("restraints", fmt::format("{{ {} = 1 }}", file.restraints));
        text.add("output", output_of(file, text));
        ++part;
    }
    if (removes_drift && !is_one_of(lower_case(mdp.stated("comm-grps").value), "system") &&
        !mdp.stated("comm-grps").value.empty())
        text.doubt("centre-of-mass motion is removed from the whole system, and not from each of comm-grps");
    if (!file.restraints.empty() && lower_case(mdp.stated("refcoord-scaling").value) == "all")
        text.doubt("the barostat keeps the shape of each molecule's restraints, in spite of refcoord-scaling = all");
    if (&file != first_with_dynamics() && draws_velocities(mdp))
        text.doubt(
            fmt::format("the stage {} keeps the velocities of the one before, in spite of its gen-vel", file.name));
}

void MdpSeries::write_stages(DraftText& text) {
    write_restraints(text);
    for (const File& file : files_) {
        if (!file.minimizes) {
            write_dynamics(file, text);
            continue;
        }
        const std::int64_t iterations = file.mdp.integer("nsteps", 0);
        text.start_table("[[stage]]");
        text.add("name", toml_string(file.name));
        text.add("minimize",
                 fmt::format(
                     "{{ max_force = {}{} }}", draft_number(file.mdp.real("emtol", 10)),
                     iterations < 0 ? "" : fmt::format(", max_iterations = {}", std::max<std::int64_t>(iterations, 1))),
                 "by L-BFGS, whatever the integrator");
        if (!file.restraints.empty()) text.add("restraints", fmt::format("{{ {} = 1 }}", file.restraints));
    }
    faults_.report();
}

}  // namespace quadrel::md
