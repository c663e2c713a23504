#include "md/io/gromacs/reader.hpp"

#include <algorithm>

#include "md/io/gromacs/mdp.hpp"
#include "md/io/gromacs/mdp_forces.hpp"
#include "md/io/gromacs/molecule_terms.hpp"
#include "md/io/gromacs/topology_file.hpp"

namespace quadrel::md {

namespace {

using gromacs::MoleculeType;
using gromacs::TopologyFile;

/// Adds a molecule's terms to `all`, with its atoms counted from `first`.
void append_terms(const Topology& terms, std::uint32_t first, Topology& all) {
    Topology::for_each_member([&](auto list) {
        for (const auto& term : terms.*list) {
            for (std::uint32_t& id : (all.*list).emplace_back(term).atoms) id += first;
        }
    });
    for (const auto& [a, b] : terms.exclusions) all.exclusions.push_back({first + a, first + b});
}

class SystemBuilder {
public:
    SystemBuilder(TopologyFile file, FaultList& faults) : file_(std::move(file)), faults_(faults) {}

    Structure build(gromacs::MoleculeRules rules, double mass_factor) && {
        rules.least_mass = mass_factor * lightest_mass();
        std::vector<std::optional<Topology>> terms(file_.molecule_types.size());
        for (const auto& [type, count] : file_.blocks) {
            MoleculeType& molecule = file_.molecule_types[type];
            const auto is_urey_bradley = [](const auto& item) { return item.form == gromacs::Form::urey_bradley; };
            if (std::ranges::any_of(molecule.interactions, is_urey_bradley))
                structure_.family = ForceFieldFamily::charmm;
            if (!terms[type]) terms[type] = terms_of(molecule, rules);
            for (std::size_t copy = 0; copy < count; ++copy) append(molecule, *terms[type]);
        }
        if (file_.between_molecules) append_terms(terms_of(*file_.between_molecules, {}), 0, structure_.topology);
        faults_.report();
        keep_used_maps();
        add_pairs();
        structure_.files = std::move(file_.files);
        structure_.notes = std::move(file_.notes);
        return std::move(structure_);
    }

private:
    [[nodiscard]] double lightest_mass() const {
        double lightest = std::numeric_limits<double>::max();
        for (const TopologyFile::Block& block : file_.blocks) {
            for (const double mass : file_.molecule_types[block.type].masses)
                lightest = mass > 0 ? std::min(lightest, mass) : lightest;
        }
        return lightest;
    }

    Topology terms_of(MoleculeType& molecule, const gromacs::MoleculeRules& rules) {
        try {
            return make_terms(molecule, file_.tables, rules);
        } catch (const LineFault& fault) {
            faults_.add(molecule.place, fmt::format("in {}, {}", quote(molecule.name), fault.what()));
            return {};
        }
    }

    /// A molecule of several residues keeps their numbers, and has its type's name for a segment. Others are counted
    /// on, as GROMACS does.
    void append(const MoleculeType& molecule, const Topology& terms) {
        append_terms(terms, static_cast<std::uint32_t>(structure_.size()), structure_.topology);
        Labels& labels = structure_.labels;
        for (const AtomLabel& atom : molecule.labels.atoms)
            labels.atoms.emplace_back(atom).residue += static_cast<std::uint32_t>(labels.residues.size());
        for (Residue residue : molecule.labels.residues) {
            if (molecule.labels.residues.size() > 1) {
                residue.segment = molecule.name;
            } else {
                residue.number = labels.residues.empty() ? 1 : labels.residues.back().number + 1;
            }
            labels.residues.push_back(std::move(residue));
        }
        std::ranges::copy(molecule.masses, std::back_inserter(structure_.masses));
        std::ranges::copy(molecule.charges, std::back_inserter(structure_.charges));
        for (const std::uint32_t type : molecule.types) {
            const auto [entry, is_new] =
                species_of_.try_emplace(type, static_cast<std::uint32_t>(structure_.species.size()));
            if (is_new) structure_.species.push_back({file_.tables.atom_type(type).name, molecule.place, {}});
            structure_.types.push_back(entry->second);
        }
    }

    void keep_used_maps() {
        std::map<std::uint32_t, std::uint32_t> kept;
        Topology& topology = structure_.topology;
        for (TorsionPair& pair : topology.torsion_pairs) {
            const auto [entry, is_new] = kept.try_emplace(pair.map, static_cast<std::uint32_t>(topology.maps.size()));
            if (is_new) topology.maps.push_back(file_.tables.maps()[pair.map]);
            pair.map = entry->second;
        }
    }

    void add_pairs() {
        const Place place{file_.files.front().string()};
        if (species_of_.size() > max_types) place.fail(fmt::format("the system has over {} atom types", max_types));
        for (const auto& [a, first] : species_of_) {
            for (const auto& [b, second] : species_of_) {
                if (first <= second)
                    structure_.forces.pairs[{first, second}] = file_.tables.nonbonded(a, b).stated(place);
            }
        }
    }

    TopologyFile file_;
    FaultList& faults_;
    Structure structure_;
    std::map<std::uint32_t, std::uint32_t> species_of_;  ///< by atom type
};

/// Puts the restraints of `source` into a set of `topology`.
void add_restraint_set(const Structure& source, const DefinedRestraints& wanted, Structure& structure) {
    const Topology& found = source.topology;
    if (source.types != structure.types) wanted.defines.place.fail("under these defines the topology has other atoms");
    if (found.restraints.empty() && found.dihedral_restraints.empty())
        wanted.defines.place.fail("under these defines the topology has no position or dihedral restraints");
    for (const Restraint& restraint : found.restraints)
        structure.topology.restraints.emplace_back(restraint).set = wanted.set;
    for (const auto& restraint : found.dihedral_restraints)
        structure.topology.dihedral_restraints.emplace_back(restraint).set = wanted.set;
}

}  // namespace

Structure read_gromacs_topology(const std::filesystem::path& path, const Companions& companions) {
    FaultList faults;
    const gromacs::Mdp mdp = companions.settings ? gromacs::Mdp(companions.settings->value, faults) : gromacs::Mdp();
    StatedForces forces;
    forces.tail_kind = TailKind::gromacs;
    forces.reacts_to_all = true;
    std::vector<std::string> notes;
    if (companions.settings) read_forces(mdp, forces, notes);
    const gromacs::MoleculeRules rules{companions.constraints.value_or(constraints_in(mdp))};
    const double mass_factor = mdp.real("mass-repartition-factor", 1);

    const auto read_under = [&](const Stated<std::string>& defines) {
        FaultList own;
        TopologyFile file = gromacs::read_topology_file(path, defines, include_folders_in(mdp), own);
        faults.add(own);
        if (!own.empty()) faults.report();
        return SystemBuilder(std::move(file), faults).build(rules, mass_factor);
    };
    Structure structure = read_under(mdp.stated("define"));
    if (!companions.restraints.empty()) {
        structure.topology.restraints.clear();
        structure.topology.dihedral_restraints.clear();
    }
    for (const DefinedRestraints& wanted : companions.restraints) {
        const Structure restrained = read_under(wanted.defines);
        add_restraint_set(restrained, wanted, structure);
        for (const std::string& note : restrained.notes) {
            if (std::ranges::count(structure.notes, note) == 0) structure.notes.push_back(note);
        }
        for (const std::filesystem::path& file : restrained.files) {
            if (std::ranges::count(structure.files, file) == 0) structure.files.push_back(file);
        }
    }

    forces.pairs = std::move(structure.forces.pairs);
    structure.forces = std::move(forces);
    std::ranges::move(notes, std::back_inserter(structure.notes));
    if (companions.settings) structure.files.push_back(companions.settings->value);
    structure.lacks_box = structure.restrains_to_coordinates = structure.has_chosen_constraints = true;
    structure.usual_final_format = "gro";
    return structure;
}

}  // namespace quadrel::md
