#include "md/io/lammps/input.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/problems.hpp"
#include "md/io/lammps/bonded/shake.hpp"
#include "md/io/lammps/building/commands.hpp"
#include "md/io/lammps/commands.hpp"
#include "md/io/lammps/data.hpp"
#include "md/io/lammps/data_layout.hpp"
#include "md/io/lammps/pairs/pairs.hpp"
#include "md/io/lammps/running/running.hpp"
#include "md/io/lammps/script.hpp"
#include "md/io/lammps/velocity.hpp"

namespace quadrel::md {
namespace {

using Arguments = std::span<const std::string_view>;

/// The atoms that the building commands may go through, added up over all of them. Only a loop gets there.
constexpr double most_building_work = 2e9;

/// Gathers what is wrong with an input. Once one command has failed, later ones fail for lack of what it would have
/// done. So from then on, only those count that ask for something unsupported, and each line counts once.
class InputFaults {
public:
    /// Returns whether `work` went through.
    bool look_for(const auto& work) {
        try {
            work();
            return true;
        } catch (const InputError& error) {
            const bool counts = !any() || dynamic_cast<const Unsupported*>(&error) != nullptr;
            const std::string_view message = error.what();
            if (counts && lines_.emplace(message.substr(0, message.find(": "))).second)
                problems_.look_for([] { throw; });
            return false;
        }
    }

    [[nodiscard]] bool any() const { return problems_.count() > 0; }
    void report() const { problems_.report(); }

private:
    Problems problems_;
    std::set<std::string, std::less<>> lines_;
};

/// Holds all that a `clear` wipes out.
class InputReader {
public:
    InputReader(LammpsScript& script, const Units& run_units, InputFaults& faults)
        : script_(script), faults_(faults), system_(run_units, whole_file_) {
        running_.set_units(system_.units_as_stated());
        script.variables().set_keywords([this](std::string_view word, std::string_view argument) {
            return word == "dt" ? running_.timestep() : system_.keyword(word, argument, !has_run_);
        });
    }

    // Its members refer to each other.
    InputReader(const InputReader&) = delete;
    InputReader& operator=(const InputReader&) = delete;

    /// Carries out the commands up to the end of the input. False if it has met a `clear` instead. A fault in the
    /// choice of the next command ends the input, since what follows is then not known.
    bool read() {
        bool has_command = false;
        while (faults_.look_for([&] { has_command = script_.next(); }) && has_command && script_.name() != "quit") {
            if (script_.name() == "clear" && !has_run_) return false;
            faults_.look_for([&] { carry_out(); });
        }
        return true;
    }

    Structure finish(LammpsProtocol& protocol) && {
        faults_.report();
        if (system_.size() == 0) whole_file_.fail("the input has no read_data or create_atoms that makes any atoms");
        system_.molecules.has_charmm_pairs =
            pairs_.has_style() ? pairs_.is_charmm() : system_.molecules.has_charmm_pairs;
        pairs_.finish();
        structure_.forces.coulomb_constant = system_.units().coulomb / dielectric_;
        if (structure_.grains && !system_.has_spheres())
            structure_.grains->place.fail("a granular pair style needs atom_style sphere");
        settle_lack_of_pair_style();
        settle_molecules();
        protocol = std::move(running_).finish(system_.units(), structure_);
        refuse_exclusions_that_matter();

        structure_.files.insert(structure_.files.begin(), script_.files().begin(), script_.files().end());
        for (const auto& [variable, given_at] : script_.variables().idle())
            structure_.notes.push_back(
                given_at.say(fmt::format("the system does not depend on a variable {}", quote(variable.name))));
        if (!unused_.empty()) {
            structure_.notes.push_back(whole_file_.say(
                fmt::format("not used, as the run file decides on running and output: {}", fmt::join(unused_, ", "))));
        }
        return std::move(structure_);
    }

private:
    enum class When { before_box, after_box, any_time };

    struct Command {
        void (InputReader::*carry_out)(Arguments);
        When when;
        std::size_t least_arguments;
    };

    void carry_out() {
        static const std::map<std::string_view, Command> commands{
            {"units", {&InputReader::set_units, When::before_box, 1}},
            {"atom_style", {&InputReader::set_atom_style, When::before_box, 1}},
            {"boundary", {&InputReader::set_boundary, When::before_box, 3}},
            {"dimension", {&InputReader::set_dimension, When::before_box, 1}},
            {"read_data", {&InputReader::read_data, When::any_time, 1}},
            {"create_box", {&InputReader::build<create_box>, When::before_box, 2}},
            {"create_atoms", {&InputReader::build<create_atoms>, When::after_box, 2}},
            {"delete_atoms", {&InputReader::build<delete_atoms>, When::after_box, 2}},
            {"displace_atoms", {&InputReader::build<displace_atoms>, When::after_box, 2}},
            {"replicate", {&InputReader::build<replicate_atoms>, When::after_box, 3}},
            {"change_box", {&InputReader::build<change_box>, When::after_box, 2}},
            {"set", {&InputReader::set_properties, When::after_box, 4}},
            {"labelmap", {&InputReader::set_labels, When::after_box, 3}},
            {"mass", {&InputReader::set_mass, When::after_box, 2}},
            {"pair_style", {&InputReader::on_pairs<&LammpsPairs::set_style>, When::any_time, 1}},
            {"pair_coeff", {&InputReader::on_pairs<&LammpsPairs::set_coefficients>, When::after_box, 2}},
            {"pair_modify", {&InputReader::on_pairs<&LammpsPairs::modify>, When::any_time, 2}},
            {"kspace_style", {&InputReader::on_pairs<&LammpsPairs::set_kspace_style>, When::any_time, 1}},
            {"dielectric", {&InputReader::set_dielectric, When::any_time, 1}},
            {"special_bonds", {&InputReader::set_special_bonds, When::any_time, 1}},
            {"*_style", {&InputReader::set_term_style, When::any_time, 1}},
            {"*_coeff", {&InputReader::set_term_coefficients, When::after_box, 1}},
        };
        const std::string& name = script_.name();
        const TermTable* table = named_table();
        const auto found =
            commands.find(table != nullptr ? fmt::format("*{}", name.substr(table->kind().name.size())) : name);
        if (found == commands.end()) return carry_out_other();

        const Command& command = found->second;
        if (has_run_) place().refuse(name + " after a run", advice_on_changes);
        if (command.when == When::before_box && system_.has_box)
            place().fail(name + " must come before read_data or create_box");
        if (command.when == When::after_box) require_box(name);
        const Arguments arguments = script_.arguments();
        if (arguments.size() < command.least_arguments) {
            place().fail(
                fmt::format("{} has {} arguments, but needs {}", name, arguments.size(), command.least_arguments));
        }
        (this->*command.carry_out)(arguments);
    }

    /// The commands that may come after a run, and may have variables that are not known.
    void carry_out_other() {
        const std::string& name = script_.name();
        if (name == "clear") place().refuse("clear after a run", "give each system an input of its own");
        if (name == "group") return system_.groups.define(script_.lenient_arguments());
        if (name == "region")
            return system_.regions.define(script_.lenient_arguments(), system_.has_box ? &system_.box() : nullptr,
                                          place());
        if (name == "lattice") {
            const bool is_reduced = system_.units_as_stated().name == "lj";
            return system_.regions.set_lattice(script_.lenient_arguments(), is_reduced, structure_.dimensions(),
                                               place());
        }
        if (name == "velocity") return take_velocity();
        if (is_one_of(name, "fix unfix")) return take_fix();

        for (std::string& group : require_harmless(script_)) excluded_groups_.push_back({std::move(group), place()});
        list_as_unused(name);
        if (is_one_of(name, "run minimize")) has_run_ = true;
        if (faults_.any()) return;  // the runs would then be judged by a system that is not the input's
        running_.follow();
        if (name == "run") note_run();
        if (running_.has_moved_atoms() || name == "minimize") system_.groups.forget_positions();
    }

    void require_box(std::string_view command) const {
        if (!system_.has_box) place().fail(fmt::format("{} must come after read_data or create_box", command));
    }

    void list_as_unused(const std::string& name) {
        if (std::ranges::find(unused_, name) == unused_.end()) unused_.push_back(name);
    }

    [[nodiscard]] const Place& place() const { return script_.place(); }

    /// That of a command such as bond_style; null for any other.
    TermTable* named_table() {
        return system_.molecules.find_table(std::string_view(script_.name()).substr(0, script_.name().find('_')));
    }

    template <void (*command)(CommandWords, LammpsSystem&)>
    void build(Arguments words) {
        const std::string& name = script_.name();
        if (has_general_box()) place().refuse(name + " in a general triclinic box");
        if (shake_ || force_fixes_.knows_positions())
            place().refuse(name + " after fix shake or spring/self", "put the fix last");
        count_work();
        command({name, words, place()}, system_);
    }

    void set_properties(Arguments words) {
        count_work();
        set_atoms({"set", words, place()}, system_);
    }

    void count_work() {
        building_work_ += static_cast<double>(system_.size());
        if (building_work_ > most_building_work)
            place().fail(fmt::format("the commands so far have gone through over {:.0e} atoms, which is the limit",
                                     most_building_work));
    }

    [[nodiscard]] bool has_general_box() const { return system_.molecules.ids.positions.size() != system_.size(); }

    template <void (LammpsPairs::*command)(Arguments)>
    void on_pairs(Arguments words) {
        (pairs_.*command)(words);
    }

    void set_units(Arguments words) {
        system_.state_units(words[0], place());
        running_.set_units(system_.units_as_stated());
    }

    void set_atom_style(Arguments words) {
        system_.atom_style = *(stated_atom_style_ = find_atom_style(words[0], place()));
    }

    void set_boundary(Arguments words) {
        CommandWords rest("boundary", words, place());
        system_.set_boundary(rest);
    }

    void set_dimension(Arguments words) {
        if (!is_one_of(words[0], "2 3")) place().fail("dimension must be 2 or 3, not " + quote(words[0]));
        structure_.stated_dimensions = {words[0] == "2" ? 2 : 3, place()};
    }

    void read_data(Arguments words) {
        if (system_.has_box)
            place().refuse("read_data into a box that is there already", "join the parts with LAMMPS's write_data");
        LammpsContext context{system_.units(), stated_atom_style_, pairs_.has_style() ? &pairs_ : nullptr,
                              structure_.dimensions()};
        for (std::size_t axis = 0; axis < 3; ++axis) context.periodic[axis] = system_.boundary[axis] == "pp";
        for (std::size_t i = 1; i < words.size(); ++i) {
            if (words[i] == "nocoeff") {
                context.skip_coefficients = true;
            } else if (words[i].starts_with("extra/") && words[i] != "extra/atom/types") {
                ++i;  // room for bonds
            } else {
                place().refuse("the read_data keyword " + quote(words[i]));
            }
        }
        Structure data =
            read_lammps_sections(script_.find_file(words[0]), system_.run_units, context, system_.molecules);
        structure_.forces.pairs = std::move(data.forces.pairs);
        data.forces = std::move(structure_.forces);
        data.stated_dimensions = structure_.stated_dimensions;
        structure_ = std::move(data);
        system_.has_box = true;
        if (!structure_.diameters.empty()) system_.atom_style = AtomStyle::sphere;
        if (!system_.ids().molecules.empty()) system_.atom_style = AtomStyle::full;
    }

    void set_labels(Arguments words) {
        TermTable* table = system_.molecules.find_table(words[0]);
        if (words[0] != "atom" && table == nullptr) place().refuse("labelmap " + quote(words[0]));
        if (words.size() % 2 == 0)
            place().fail(fmt::format("labelmap {} takes pairs of a type and its label", words[0]));
        for (std::size_t i = 1; i < words.size(); i += 2) {
            if (table != nullptr) {
                table->set_label(words[i], words[i + 1], place());
            } else {
                const std::uint32_t type = require_lammps_type(words[i], structure_.species, place());
                label_lammps_type(type, words[i + 1], structure_.species, place());
            }
        }
    }

    void set_mass(Arguments words) {
        if (words.size() != 2) place().fail("mass takes a type and one number");
        if (system_.has_spheres()) place().fail("spheres take no mass command: each has its own, from its density");
        const TypeRange types = parse_atom_types(words[0], structure_.species, place());
        for (std::uint32_t type = types.first; type < types.end; ++type)
            system_.set_mass(type, parse_lammps_mass(words[1], place()), place());
    }

    void set_special_bonds(Arguments words) { system_.molecules.special_bonds = parse_special_bonds(words, place()); }
    void set_term_style(Arguments words) { named_table()->set_style(words, place()); }
    void set_term_coefficients(Arguments words) { named_table()->set_coefficients(words, system_.units(), place()); }

    /// This divides every Coulomb energy. It is not the run file's `dielectric`, which belongs to a reaction field.
    void set_dielectric(Arguments words) {
        dielectric_ = parse_real(words[0]).value_or(0);
        if (dielectric_ <= 0) place().fail("dielectric must be a positive number, not " + quote(words[0]));
    }

    void take_velocity() {
        require_box("velocity");
        const LammpsRegions& regions = system_.regions;
        const VelocityFrame frame{system_.units(),
                                  regions.knows_lattice() ? std::optional(regions.lattice().spacing()) : std::nullopt,
                                  structure_.dimensions(), has_general_box(),
                                  system_.groups.knows_positions() ? system_.ids().positions : std::span<const Vec3>{}};
        VelocityCommand command = read_velocity_command(script_, system_.groups, running_.computes(), frame);
        if (!running_.has_moved_atoms()) {
            if (system_.size() > 0) system_.add_velocity_command(std::move(command));
            return;
        }
        running_.add_late_velocity(command);
        list_as_unused("velocity after a run");
    }

    /// Either command ends the fix that has its id.
    void take_fix() {
        const Arguments words = script_.lenient_arguments();
        if (words.empty()) place().fail(script_.name() + " needs the id of a fix");
        if (words[0] == shake_id_) shake_.reset();
        running_.remove_fix(words[0]);
        if (script_.name() == "unfix") return force_fixes_.remove(words[0]);
        const std::string style(words.size() > 2 ? without_accelerator(lower_case(words[2])) : "");
        if (force_fixes_.add(style, has_run_)) return;
        force_fixes_.remove(words[0]);
        if (is_one_of(style, "shake rattle")) return take_shake();

        const LammpsFix& fix = running_.add_fix();
        if (fix.style == "enforce2d" && structure_.dimensions() == 3) place().fail("fix enforce2d needs dimension 2");
        list_as_unused("fix " + fix.style);
    }

    void take_shake() {
        if (shake_) place().fail("there may be only one fix shake or rattle");
        require_box("fix shake");
        const Arguments words = script_.arguments();
        shake_id_ = words[0];
        shake_ = {parse_shake(words.subspan(3), system_.groups.members(words[1], place()), system_.molecules,
                              structure_, system_.units(), place()),
                  place()};
    }

    /// Inputs often minimise without their constraints. But all runs must have the same.
    void note_run() {
        const bool is_same =
            shake_ && shake_in_runs_ ? shake_->value == shake_in_runs_->value : !shake_ && !shake_in_runs_;
        if (has_taken_steps_ && !is_same) {
            place().refuse("a change of fix shake between runs", advice_on_changes);
        }
        has_taken_steps_ = true;
        shake_in_runs_ = shake_;
    }

    /// An input that only sets atoms up may leave the pair forces to the run file. One that runs has said all.
    void settle_lack_of_pair_style() {
        const bool has_pair_style = pairs_.has_style() || !structure_.forces.pairs.empty();
        settle_spheres(has_pair_style, whole_file_, structure_);
        if (structure_.forces.coulomb || !structure_.forces.pairs.empty() || (!has_run_ && !has_pair_style)) return;
        if (std::ranges::any_of(structure_.charges, [](double charge) { return charge != 0; })) {
            structure_.forces.coulomb = {CoulombMethod::none, whole_file_};
            structure_.notes.push_back(whole_file_.say(
                "there is no pair_style, so as in LAMMPS the charges exert no force, unless [forces] sets `coulomb`"));
        }
        for (std::uint32_t type = 0; type < structure_.species.size() && structure_.diameters.empty(); ++type)
            structure_.forces.pairs[{type, type}] = {};
    }

    void settle_molecules() {
        for (TermTable& table : system_.molecules.tables) {
            if (table.rows().empty() || table.has_style()) continue;
            table.set_style(Words{"none"}, whole_file_);
            structure_.notes.push_back(whole_file_.say(
                fmt::format("there is no {0}_style, so as in LAMMPS the {0}s have no force", table.kind().name)));
        }
        build_molecules(system_.molecules, whole_file_, structure_);
        if (const auto& shake = has_taken_steps_ ? shake_in_runs_ : shake_)
            add_constraints(*shake, system_.molecules, structure_);
    }

    /// Frozen grains never touch each other here, so an input may exclude those pairs, and no others.
    void refuse_exclusions_that_matter() const {
        const bool has_only_contacts =
            structure_.grains && structure_.forces.curves.empty() && !structure_.frozen.empty() &&
            std::ranges::none_of(structure_.forces.pairs, [](const auto& entry) { return entry.second.epsilon > 0; });
        for (const auto& [group, named_at] : excluded_groups_) {
            if (!has_only_contacts || !covers(structure_.frozen, system_.groups.members(group, named_at)))
                named_at.refuse(R"(neigh_modify "exclude")", "it takes only that of frozen grains from each other");
        }
    }

    LammpsScript& script_;
    InputFaults& faults_;
    Place whole_file_{script_.files().front().string()};
    LammpsSystem system_;
    Structure& structure_ = system_.structure;
    std::optional<AtomStyle> stated_atom_style_;
    LammpsPairs pairs_{script_, system_};
    LammpsForceFixes force_fixes_{script_, system_};
    LammpsRunning running_{script_, system_.groups, force_fixes_};
    double dielectric_ = 1;
    std::string shake_id_;
    std::optional<Stated<Shake>> shake_;
    std::optional<Stated<Shake>> shake_in_runs_;
    std::vector<Stated<std::string>> excluded_groups_;
    bool has_run_ = false;  ///< or minimised
    bool has_taken_steps_ = false;
    double building_work_ = 0;
    std::vector<std::string> unused_;
};

}  // namespace

Structure read_lammps_input(const std::filesystem::path& path, const Units& units, GivenVariables variables,
                            LammpsProtocol* protocol) {
    LammpsScript script(path, variables);
    InputFaults faults;
    LammpsProtocol unwanted;
    while (true) {
        InputReader reader(script, units, faults);
        if (reader.read()) return std::move(reader).finish(protocol != nullptr ? *protocol : unwanted);
    }
}

Units run_units_of_lammps_input(const std::filesystem::path& path, GivenVariables variables) {
    std::string name = "lj";
    bool has_spheres = false;
    try {
        for (LammpsScript script(path, variables); script.next() && !is_one_of(script.name(), "quit run minimize");) {
            if (script.name() == "clear") name = "lj";
            if (!is_one_of(script.name(), "units atom_style") || script.arguments().empty()) continue;
            if (script.name() == "units") name = script.arguments().front();
            if (script.name() == "atom_style") has_spheres = script.arguments().front().starts_with("sphere");
        }
    } catch (const InputError&) {  // NOLINT(bugprone-empty-catch)
        // The reader will name the fault. Or it is a condition on the box, which comes after the units.
    }
    return run_units_for(name, has_spheres);
}

}  // namespace quadrel::md
