#include "md/io/gromacs/topology_file.hpp"

#include <algorithm>
#include <functional>

#include "md/io/common/structure.hpp"

namespace quadrel::md::gromacs {

namespace {

constexpr std::int64_t most_excluded_bonds = 100;

class SectionReader {
public:
    SectionReader(Preprocessor& lines, FaultList& faults) : lines_(lines), faults_(faults) {}

    TopologyFile read() && {
        while (lines_.next_line()) {
            try {
                lines_.words().front().starts_with('[') ? start_section() : read_line_(lines_.words());
            } catch (const LineFault& fault) {
                // What a missing file would have defined is not worth listing.
                if (!lines_.has_missed_a_file())
                    lines_.blame(is_in_molecule_ ? molecule().faults : faults_, fault.what());
            }
        }
        file_.files = lines_.files();
        std::vector<bool> is_used(file_.molecule_types.size());
        for (const TopologyFile::Block& block : file_.blocks) is_used[block.type] = true;
        for (std::size_t index = 0; index < is_used.size(); ++index) {
            if (is_used[index]) faults_.add(file_.molecule_types[index].faults);
        }
        if (file_.between_molecules) faults_.add(file_.between_molecules->faults);
        if (atoms_ == 0 && faults_.empty())
            faults_.add(Place{file_.files.front().string()},
                        "there is no [ molecules ] with any atoms; name the .top that includes this file");
        return std::move(file_);
    }

private:
    using LineReader = std::function<void(const Words&)>;

    static void pass_over(const Words& /*words*/) {}

    MoleculeType& molecule() {
        return file_.between_molecules ? *file_.between_molecules : file_.molecule_types.back();
    }

    void start_section() {
        const std::string_view line = trimmed(lines_.line());
        const std::string_view title = trimmed(line.substr(1, line.find(']') - 1));
        std::string name = plain_name(title);
        if (name.starts_with("dummies")) name.replace(0, 7, "virtualsites");  // their name before GROMACS 3.3
        read_line_ = pass_over;
        is_in_molecule_ = false;
        if (line.find(']') == std::string_view::npos) throw LineFault("the name of this section has no closing ]");
        if (LineReader reader = reader_of_force_field(name)) {
            read_line_ = [this, reader](const Words& words) {
                reader(words);
                note_redefinition();
            };
        } else if (name == "moleculetype") {
            read_line_ = std::bind_front(&SectionReader::start_molecule, this);
        } else if (name == "molecules") {
            read_line_ = std::bind_front(&SectionReader::add_block, this);
        } else if (name == "intermolecularinteractions") {
            start_whole_system();
        } else if (!is_one_of(name, "system implicitgenbornparams implicitsurfaceparams")) {
            start_section_of_molecule(name, std::string(title));
        }
    }

    /// Empty for any other section.
    LineReader reader_of_force_field(const std::string& name) {
        TypeTables* tables = &file_.tables;
        if (name == "defaults") return std::bind_front(&TypeTables::read_defaults, tables);
        if (name == "atomtypes") return std::bind_front(&TypeTables::read_atom_type, tables);
        if (name == "nonbondparams") return std::bind_front(&TypeTables::read_nonbonded_pair, tables);
        if (name == "cmaptypes") return std::bind_front(&TypeTables::read_map, tables);
        if (const Section* section = section_of_types(name))
            return std::bind_front(&TypeTables::read_type, tables, *section);
        return {};
    }

    void note_redefinition() {
        if (!file_.tables.has_just_redefined() || std::exchange(has_noted_redefinition_, true)) return;
        file_.notes.push_back(
            lines_.place().say("these types have parameters already; as in GROMACS, the later ones count"));
    }

    void start_section_of_molecule(const std::string& name, const std::string& title) {
        const Section* section = section_named(name);
        const bool needs_settings = is_one_of(name, "distancerestraints orientationrestraints");
        const bool is_lacking = is_one_of(
            name, "pairsnb anglerestraints anglerestraintsz polarization waterpolarization tholepolarization");
        if (section == nullptr && !needs_settings && !is_lacking && !is_one_of(name, "atoms exclusions virtualsitesn"))
            throw LineFault("GROMACS has no section {}", quote(title));
        if (file_.molecule_types.empty())
            throw LineFault("the section {} needs a [ moleculetype ] before it", quote(title));
        is_in_molecule_ = true;
        MoleculeType* own = &molecule();
        if (section != nullptr) {
            read_line_ = [this, own, section](const Words& words) {
                own->read_interaction(*section, words, file_.tables);
            };
        } else if (name == "atoms" && !own->is_whole_system) {
            read_line_ = [this, own](const Words& words) { own->read_atom(words, file_.tables); };
        } else if (name == "exclusions" || name == "virtualsitesn") {
            read_line_ = std::bind_front(
                name == "exclusions" ? &MoleculeType::read_exclusions : &MoleculeType::read_centre, own);
        } else if (needs_settings) {
            file_.notes.push_back(
                lines_.place().say("as in GROMACS, these restraints do nothing unless the .mdp turns them on"));
        } else {
            read_line_ = [title](const Words& /*words*/) {
                throw LineFault::unsupported("the section " + quote(title));
            };
        }
    }

    void start_molecule(const Words& words) {
        if (file_.between_molecules) throw LineFault("[ intermolecular_interactions ] must come last");
        MoleculeType& added = file_.molecule_types.emplace_back();
        added.name = words[0];
        added.place = lines_.place();
        if (!indices_.try_emplace(added.name, file_.molecule_types.size() - 1).second)
            throw LineFault("the molecule type {} is defined twice", quote(added.name));
        const std::int64_t bonds = words.size() > 1 ? integer_from(words[1], "nrexcl") : -1;
        if (bonds < 0 || bonds > most_excluded_bonds)
            throw LineFault("a molecule type needs a name and then nrexcl, from 0 to {}", most_excluded_bonds);
        added.excluded_bonds = bonds;
    }

    /// As in grompp, a name in another letter case will do if it fits only one.
    [[nodiscard]] std::size_t index_of(std::string_view name) const {
        if (const auto exact = indices_.find(name); exact != indices_.end()) return exact->second;
        const auto fits = [&](const auto& entry) { return lower_case(entry.first) == lower_case(name); };
        if (std::ranges::count_if(indices_, fits) != 1)
            throw LineFault("no [ moleculetype ] before here has the name {}", quote(name));
        return std::ranges::find_if(indices_, fits)->second;
    }

    void add_block(const Words& words) {
        const std::int64_t count = words.size() > 1 ? integer_from(words[1], "the number of molecules") : -1;
        if (count < 0) throw LineFault("a line of [ molecules ] needs a name and a number of 0 or more");
        const std::size_t index = index_of(words[0]);
        if (count == 0) return;
        if (file_.molecule_types[index].size() == 0)
            throw LineFault("the molecule type {} has no atoms", quote(words[0]));
        atoms_ += static_cast<double>(count) * static_cast<double>(file_.molecule_types[index].size());
        require_room_for(atoms_, lines_.place());
        file_.blocks.push_back({index, static_cast<std::size_t>(count)});
    }

    void start_whole_system() {
        if (file_.between_molecules) return;
        MoleculeType& whole = file_.between_molecules.emplace();
        whole.name = "the system";
        whole.place = lines_.place();
        whole.is_whole_system = true;
        for (const auto& [type, count] : file_.blocks) {
            const MoleculeType& each = file_.molecule_types[type];
            for (std::size_t copy = 0; copy < count; ++copy) {
                std::ranges::copy(each.types, std::back_inserter(whole.types));
                std::ranges::copy(each.masses, std::back_inserter(whole.masses));
                std::ranges::copy(each.charges, std::back_inserter(whole.charges));
            }
        }
    }

    Preprocessor& lines_;
    FaultList& faults_;
    TopologyFile file_;
    std::map<std::string, std::size_t, std::less<>> indices_;  ///< of molecule types
    LineReader read_line_ = pass_over;                         ///< a force field may open with a banner
    bool is_in_molecule_ = false;
    bool has_noted_redefinition_ = false;
    double atoms_ = 0;
};

}  // namespace

TopologyFile read_topology_file(const std::filesystem::path& path, const Stated<std::string>& defines,
                                std::vector<std::filesystem::path> include_folders, FaultList& faults) {
    Preprocessor lines(path, parse_defines(defines), std::move(include_folders), faults);
    TopologyFile file = SectionReader(lines, faults).read();
    for (const auto& [macro, value] : lines.unused_macros()) {
        file.notes.push_back(
            defines.place.say(fmt::format("-D{} does nothing, since the topology never names that macro", macro)));
    }
    return file;
}

}  // namespace quadrel::md::gromacs
