#include "md/tools/init/draft_protocol.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/setting.hpp"
#include "base/words.hpp"
#include "md/input/selection/residue_kinds.hpp"

namespace quadrel::md {
namespace {

constexpr const char* usual_stiffness = "1000";  // kJ/mol/nm^2, as in GROMACS's position restraints

}  // namespace

std::optional<BiomoleculeProtocol> BiomoleculeProtocol::for_input(const DraftInput& input) {
    const Structure& structure = input.structure;
    const Labels& labels = structure.labels;
    if (!input.solution || !input.protocol.stages.empty() || labels.atoms.empty()) return std::nullopt;

    BiomoleculeProtocol protocol(input);
    const std::vector<bool> is_nucleic = find_nucleic_residues(labels, structure.topology);
    const std::vector<bool> is_lipid = find_lipid_residues(labels);
    bool has_nucleic_acid = false;
    for (const AtomLabel& atom : labels.atoms) {
        const std::string name = lower_case(atom.name);
        if (name == "ca" && is_amino_acid(labels.residues[atom.residue].name)) protocol.has_backbone_ = true;
        if (is_lipid[atom.residue] && is_one_of(name, "p p31")) protocol.has_phosphates_ = true;
        if (is_nucleic[atom.residue]) has_nucleic_acid = true;
    }
    protocol.polymers_ = protocol.has_backbone_ ? (has_nucleic_acid ? "(protein or nucleic)" : "protein")
                         : has_nucleic_acid     ? "nucleic"
                                                : "";
    protocol.has_membrane_ = count_lipids(labels, structure.topology) >= fewest_lipids_of_a_membrane;
    protocol.has_phosphates_ = protocol.has_phosphates_ && protocol.has_membrane_;
    return !protocol.polymers_.empty() || protocol.has_phosphates_ ? std::optional(protocol) : std::nullopt;
}

void BiomoleculeProtocol::add_stiffnesses(std::string_view stiffness, std::string_view comment, DraftText& text) const {
    std::vector<std::string> entries;
    if (!polymers_.empty()) entries.push_back(fmt::format("solute = {}", stiffness));
    if (has_phosphates_) entries.push_back(fmt::format("lipids = {}", stiffness));
    text.add("restraints", fmt::format("{{ {} }}", fmt::join(entries, ", ")), comment);
}

void BiomoleculeProtocol::write_stages(double dt, const std::function<void()>& add_barostat, DraftText& text) const {
    const auto add_restraint = [&](const char* name, const std::string& atoms) {
        text.start_table("[[restraint]]");
        text.add("name", toml_string(name));
        text.add("atoms", toml_string(atoms), "held where the input has them");
        text.add("stiffness", 0, "in a stage that states none");
    };
    if (!polymers_.empty()) add_restraint("solute", polymers_ + " and not hydrogen");
    if (has_phosphates_) {
        add_restraint("lipids", "lipid and name P P31");
        text.guess("axes", R"("z")", "the membrane is taken to lie in the xy plane");
    }

    text.start_table("[[stage]]");
    text.add("name", R"("minimise")");
    text.add("minimize", fmt::format("{{ max_force = {}, max_iterations = 1000 }}", input_->customs().max_force),
             "relieves clashes");
    add_stiffnesses(usual_stiffness, "force constants, in kJ/mol/nm^2", text);

    const std::string warm = draft_number(input_->stated_temperature().value_or(input_->customs().temperature));
    const auto add_stage = [&](const char* name, double picoseconds, const std::string& temperature,
                               const char* purpose) {
        text.start_table("[[stage]]");
        text.add("name", toml_string(name), purpose);
        text.guess("steps", std::llround(picoseconds / dt), fmt::format("{} ps", picoseconds));
        text.add("dt", draft_number(dt));
        text.guess("thermostat", fmt::format(R"({{ kind = "langevin", temperature = {}, friction = 1 }})", temperature),
                   input_->stated_temperature() ? "the input has this temperature, and no thermostat"
                                                : "the input states no temperature");
    };
    const auto write_no_frames = [&] { text.add("output", "{ trajectory_every = 0 }"); };

    add_stage("heat", 50, fmt::format("{{ from = {}, to = {} }}", cold, warm), "NVT");
    if (input_->structure.barostat) text.add("barostat", false, "turns the input's off");
    add_stiffnesses(usual_stiffness, "", text);
    write_no_frames();

    add_stage("density", 100, warm, "NPT, while the solute is still held");
    add_barostat();
    add_stiffnesses(usual_stiffness, "", text);
    write_no_frames();

    add_stage("release", 100, warm, "");
    add_barostat();
    add_stiffnesses(fmt::format("{{ from = {}, to = 0 }}", usual_stiffness), "", text);
    write_no_frames();

    add_stage("production", 1000, warm, "raise its steps or append a stage, and the same command goes on");
    add_barostat();
}

void BiomoleculeProtocol::write_output(DraftText& text) const {
    text.start_table("[output]");
    text.add("thermo_every", 500, "steps between rows of thermo.csv");
    text.add("trajectory_every", 5000, "steps between frames of trajectory.xtc");
    text.add("trajectory_format", R"("xtc")", R"(or "dcd", "gsd" or "xyz")");
    text.add("trajectory_atoms", R"("not water")", "trajectory.pdb and trajectory.psf have the same atoms");
    text.add("trajectory_centre", toml_string(polymers_.empty() ? "lipid" : polymers_),
             "kept in the middle of the box");
    if (polymers_.empty()) return;

    text.start_table("[analysis]");
    const std::string compared = has_backbone_ ? "backbone" : polymers_ + " and not hydrogen";
    text.add("rmsd", fmt::format("{{ atoms = {}, every = 1000 }}", toml_string(compared)),
             "from the input's structure");
    text.add("gyration", fmt::format("{{ atoms = {}, every = 1000 }}", toml_string(polymers_)));
}

}  // namespace quadrel::md
