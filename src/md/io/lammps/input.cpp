#include "md/io/lammps/input.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "md/io/lammps/bonded/shake.hpp"
#include "md/io/lammps/commands.hpp"
#include "md/io/lammps/data.hpp"
#include "md/io/lammps/data_layout.hpp"
#include "md/io/lammps/groups.hpp"
#include "md/io/lammps/pairs.hpp"
#include "md/io/lammps/running.hpp"
#include "md/io/lammps/script.hpp"
#include "md/io/lammps/velocity.hpp"

namespace quadrel::md {
namespace {

using Arguments = std::span<const std::string_view>;

/// Each keeps a flag for every atom.
constexpr std::size_t max_velocity_commands = 1000;

/// Holds all that a `clear` wipes out.
class InputReader {
public:
    InputReader(LammpsScript& script, const Units& run_units) : script_(script), run_units_(run_units) {
        structure_.forces.mixing = Mixing::geometric;
        running_.set_units(units_named("lj"));
    }

    // Its members refer to each other.
    InputReader(const InputReader&) = delete;
    InputReader& operator=(const InputReader&) = delete;

    /// Carries out the commands up to the end of the input. False if it has met a `clear` instead.
    bool read() {
        while (script_.next() && script_.name() != "quit") {
            if (script_.name() != "clear") {
                carry_out();
                continue;
            }
            if (has_run_) place().refuse("clear after a run", "give each system an input of its own");
            return false;
        }
        return true;
    }

    Structure finish(LammpsProtocol& protocol) && {
        const Place whole_file{script_.files().front().string()};
        if (structure_.size() == 0) whole_file.fail("the input has no read_data, so there are no atoms");
        structure_.forces.coulomb_constant = units().coulomb / dielectric_;
        settle_pairs(context_.pair_style, kspace_accuracy_, structure_);
        settle_lack_of_pair_style(whole_file);
        settle_molecules(whole_file);
        protocol = std::move(running_).finish(structure_);
        structure_.files.insert(structure_.files.begin(), script_.files().begin(), script_.files().end());
        if (!unused_.empty()) {
            std::string list;
            for (const std::string& name : unused_) list += (list.empty() ? "" : ", ") + name;
            structure_.notes.push_back(
                whole_file.say("not used, as the run file decides on running and output: " + list));
        }
        return std::move(structure_);
    }

private:
    enum class When { before_data, after_data, any_time };

    struct Command {
        void (InputReader::*carry_out)(Arguments);
        When when;
        std::size_t least_arguments;
    };

    void carry_out() {
        static const std::map<std::string_view, Command> commands{
            {"units", {&InputReader::set_units, When::before_data, 1}},
            {"atom_style", {&InputReader::set_atom_style, When::before_data, 1}},
            {"boundary", {&InputReader::set_boundary, When::before_data, 3}},
            {"dimension", {&InputReader::set_dimension, When::before_data, 1}},
            {"read_data", {&InputReader::read_data, When::any_time, 1}},
            {"labelmap", {&InputReader::set_labels, When::after_data, 3}},
            {"mass", {&InputReader::set_mass, When::after_data, 2}},
            {"set", {&InputReader::set_charges, When::after_data, 4}},
            {"pair_style", {&InputReader::set_pair_style, When::any_time, 1}},
            {"pair_coeff", {&InputReader::set_pair_coefficients, When::after_data, 2}},
            {"pair_modify", {&InputReader::modify_pairs, When::any_time, 2}},
            {"dielectric", {&InputReader::set_dielectric, When::any_time, 1}},
            {"kspace_style", {&InputReader::set_kspace_style, When::any_time, 1}},
            {"special_bonds", {&InputReader::set_special_bonds, When::any_time, 1}},
            {"*_style", {&InputReader::set_term_style, When::any_time, 1}},
            {"*_coeff", {&InputReader::set_term_coefficients, When::after_data, 1}},
        };
        const std::string& name = script_.name();
        const TermTable* table = named_table();
        const auto found =
            commands.find(table != nullptr ? fmt::format("*{}", name.substr(table->kind().name.size())) : name);
        if (found == commands.end()) return carry_out_other();

        const Command& command = found->second;
        const bool has_data = structure_.size() > 0;
        if (has_run_) place().refuse(name + " after a run", advice_on_changes);
        if (command.when == When::before_data && has_data) place().fail(name + " must come before read_data");
        if (command.when == When::after_data && !has_data) place().fail(name + " must come after read_data");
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
        if (name == "group") return groups_.define(script_.lenient_arguments());
        if (name == "region") return regions_.define(script_.lenient_arguments());
        if (name == "lattice") {
            const bool is_reduced = !stated_units_ || stated_units_->value == "lj";
            return regions_.set_lattice(script_.lenient_arguments(), is_reduced, structure_.dimensions());
        }
        if (name == "velocity") return take_velocity();
        if (is_one_of(name, "fix unfix")) return take_fix();

        require_harmless(script_);
        running_.follow();
        if (name == "run") note_run();
        if (is_one_of(name, "run minimize")) has_run_ = true;
        if (running_.has_moved_atoms() || name == "minimize") groups_.forget_positions();
        list_as_unused(name);
    }

    void list_as_unused(const std::string& name) {
        if (std::ranges::find(unused_, name) == unused_.end()) unused_.push_back(name);
    }

    void take_velocity() {
        if (structure_.size() == 0) place().fail("velocity must come after read_data");
        if (structure_.velocity_commands.size() == max_velocity_commands) {
            place().fail(
                fmt::format("there are over {} velocity commands before the first run", max_velocity_commands));
        }
        const VelocityFrame frame{units().velocity, regions_.spacing(), structure_.dimensions(),
                                  molecules_.ids.positions.empty()};
        VelocityCommand command = read_velocity_command(script_, groups_, running_.computes(), frame);
        if (!running_.has_moved_atoms()) return structure_.velocity_commands.push_back(std::move(command));
        running_.add_late_velocity(command);
        list_as_unused("velocity after a run");
    }

    [[nodiscard]] const Place& place() const { return script_.place(); }

    /// That of a command such as bond_style; null for any other.
    TermTable* named_table() {
        return molecules_.find_table(std::string_view(script_.name()).substr(0, script_.name().find('_')));
    }

    [[nodiscard]] LammpsUnits units_named(std::string_view name) const {
        return find_lammps_units(name, run_units_for(name), place());
    }

    /// LAMMPS's default is lj. The units are settled by the first command that needs them, since those that a `clear`
    /// wipes out before then need not go with the run's.
    const LammpsUnits& units() {
        if (!context_.units) {
            const auto [name, where] = stated_units_.value_or(Stated<std::string_view>{"lj", place()});
            context_.units = find_lammps_units(name, run_units_, where);
        }
        return *context_.units;
    }

    void set_units(Arguments words) {
        const LammpsUnits named = units_named(words[0]);
        if (context_.pair_style && named.name != context_.units->name)
            place().fail("units must come before pair_style");
        stated_units_ = {named.name, place()};
        if (!context_.pair_style) context_.units.reset();
        running_.set_units(named);
    }

    void set_atom_style(Arguments words) { context_.atom_style = find_atom_style(words[0], place()); }

    void set_boundary(Arguments words) {
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const std::string kind = lower_case(words[axis]);
            context_.periodic[axis] = is_one_of(kind, "p pp");
            if (!context_.periodic[axis] && !is_one_of(kind, "f s m ff fs fm sf ss sm mf ms mm")) {
                place().fail("a boundary must be p, or one or two of f, s and m, not " + quote(words[axis]));
            }
        }
    }

    void set_dimension(Arguments words) {
        if (!is_one_of(words[0], "2 3")) place().fail("dimension must be 2 or 3, not " + quote(words[0]));
        structure_.stated_dimensions = {words[0] == "2" ? 2 : 3, place()};
    }

    void read_data(Arguments words) {
        if (structure_.size() > 0) place().refuse("a second read_data", "join the files with LAMMPS's write_data");
        for (std::size_t i = 1; i < words.size(); ++i) {
            if (words[i] == "nocoeff") {
                context_.skip_coefficients = true;
            } else if (words[i].starts_with("extra/") && words[i] != "extra/atom/types") {
                ++i;  // room for bonds
            } else {
                place().refuse("the read_data keyword " + quote(words[i]));
            }
        }
        units();
        context_.dimensions = structure_.dimensions();
        Structure data = read_lammps_sections(script_.find_file(words[0]), run_units_, context_, molecules_);
        structure_.forces.pairs = std::move(data.forces.pairs);
        data.forces = std::move(structure_.forces);
        data.stated_dimensions = structure_.stated_dimensions;
        structure_ = std::move(data);
    }

    void set_labels(Arguments words) {
        TermTable* table = molecules_.find_table(words[0]);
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
        if (!structure_.masses.empty())
            place().fail("spheres take no mass command: each has its own, from its density");
        const TypeRange types = parse_atom_types(words[0], structure_.species, place());
        for (std::uint32_t type = types.first; type < types.end; ++type) {
            const double mass = parse_lammps_mass(words[1], place());
            if (structure_.species[type].mass.value_or(mass) != mass) outdate_velocities();
            structure_.species[type].mass = mass;
        }
    }

    /// LAMMPS carries out each `velocity` with the masses of its moment, and Quadrel with the last ones.
    void outdate_velocities() {
        for (VelocityCommand& command : structure_.velocity_commands) {
            if (command.kind == VelocityCommand::Kind::set || !command.fault.empty()) continue;
            command.fault = place().say("a change of mass after a velocity command is not supported; put it first");
        }
    }

    void set_charges(Arguments words) {
        if (words[2] != "charge" || words.size() > 4) {
            place().refuse("the set keyword " + quote(words[words[2] == "charge" ? 4 : 2]), advice_to_write_data);
        }
        const std::optional<double> charge = parse_real(words[3]);
        if (!charge) place().fail("a charge must be a number, not " + quote(words[3]));
        const auto members = groups_.named_by_set(words[0], words[1], place());
        for (std::size_t id = 0; id < members.size(); ++id) {
            if (members[id]) structure_.charges[id] = *charge;
        }
    }

    void set_pair_style(Arguments words) {
        const std::string written = lower_case(words[0]);
        const std::string suffixed = written == without_accelerator(written) ? written + script_.suffix() : written;
        const PairStyleChange change = !context_.pair_style ? PairStyleChange::first
                                       : pair_style_name_ == written || pair_style_name_ == suffixed
                                           ? PairStyleChange::same_style
                                           : PairStyleChange::other_style;
        if (change != PairStyleChange::same_style) pair_style_name_ = suffixed;
        context_.pair_style = apply_pair_style(words, change, units(), place(), structure_.forces);
        molecules_.has_charmm_pairs = context_.pair_style->is_charmm;
    }

    void set_pair_coefficients(Arguments words) {
        if (!context_.pair_style) place().fail("pair_coeff must come after pair_style");
        apply_pair_coeff(words, *context_.pair_style, units(), place(), structure_);
    }

    void modify_pairs(Arguments words) { apply_pair_modify(words, place(), structure_.forces); }
    void set_kspace_style(Arguments words) { kspace_accuracy_ = parse_kspace_style(words, place()); }
    void set_special_bonds(Arguments words) { molecules_.special_bonds = parse_special_bonds(words, place()); }
    void set_term_style(Arguments words) { named_table()->set_style(words, place()); }
    void set_term_coefficients(Arguments words) { named_table()->set_coefficients(words, units(), place()); }

    /// Either command ends the fix that has its id.
    void take_fix() {
        const Arguments words = script_.lenient_arguments();
        if (words.empty()) place().fail(script_.name() + " needs the id of a fix");
        if (words[0] == shake_id_) shake_.reset();
        running_.remove_fix(words[0]);
        if (script_.name() == "unfix") return;
        if (words.size() > 2 && is_one_of(without_accelerator(lower_case(words[2])), "shake rattle"))
            return take_shake();

        const LammpsFix& fix = running_.add_fix();
        if (fix.style == "enforce2d" && structure_.dimensions() == 3) place().fail("fix enforce2d needs dimension 2");
        list_as_unused("fix " + fix.style);
    }

    void take_shake() {
        if (shake_) place().fail("there may be only one fix shake or rattle");
        if (structure_.size() == 0) place().fail("fix shake must come after read_data");
        const Arguments words = script_.arguments();
        shake_id_ = words[0];
        shake_ = {parse_shake(words.subspan(3), groups_.members(words[1], place()), molecules_, structure_, place()),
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
    void settle_lack_of_pair_style(const Place& whole_file) {
        const bool has_pair_style = context_.pair_style || !structure_.forces.pairs.empty();
        settle_spheres(has_pair_style, whole_file, structure_);
        const bool is_charged = std::ranges::any_of(structure_.charges, [](double charge) { return charge != 0; });
        if (has_pair_style || !has_run_ || !is_charged) return;
        structure_.forces.coulomb = {CoulombMethod::none, whole_file};
        structure_.notes.push_back(whole_file.say(
            "there is no pair_style, so as in LAMMPS the charges exert no force, unless [forces] sets `coulomb`"));
    }

    void settle_molecules(const Place& whole_file) {
        for (TermTable& table : molecules_.tables) {
            if (table.rows().empty() || table.has_style()) continue;
            table.set_style(Words{"none"}, whole_file);
            structure_.notes.push_back(whole_file.say(
                fmt::format("there is no {0}_style, so as in LAMMPS the {0}s have no force", table.kind().name)));
        }
        build_molecules(molecules_, whole_file, structure_);
        if (const auto& shake = has_taken_steps_ ? shake_in_runs_ : shake_)
            add_constraints(*shake, molecules_, structure_);
    }

    /// This divides every Coulomb energy. It is not the run file's `dielectric`, which belongs to a reaction field.
    void set_dielectric(Arguments words) {
        dielectric_ = parse_real(words[0]).value_or(0);
        if (dielectric_ <= 0) place().fail("dielectric must be a positive number, not " + quote(words[0]));
    }

    LammpsScript& script_;
    Units run_units_;
    std::optional<Stated<std::string_view>> stated_units_;
    std::string pair_style_name_;  ///< with its accelerator's suffix
    LammpsContext context_;
    Structure structure_;
    LammpsMolecules molecules_;
    LammpsRegions regions_;
    LammpsGroups groups_{molecules_.ids, structure_, regions_};
    LammpsRunning running_{script_, groups_};
    std::optional<Stated<double>> kspace_accuracy_;
    double dielectric_ = 1;
    std::string shake_id_;
    std::optional<Stated<Shake>> shake_;
    std::optional<Stated<Shake>> shake_in_runs_;
    bool has_run_ = false;  ///< or minimised
    bool has_taken_steps_ = false;
    std::vector<std::string> unused_;
};

}  // namespace

Structure read_lammps_input(const std::filesystem::path& path, const Units& units, LammpsProtocol* protocol) {
    LammpsScript script(path);
    LammpsProtocol unwanted;
    while (true) {
        InputReader reader(script, units);
        if (reader.read()) return std::move(reader).finish(protocol != nullptr ? *protocol : unwanted);
    }
}

Units run_units_of_lammps_input(const std::filesystem::path& path) {
    Units units = reduced_units;
    for (LammpsScript script(path); script.next() && !is_one_of(script.name(), "quit run minimize");) {
        if (script.name() == "clear") units = reduced_units;
        if (script.name() == "units" && !script.arguments().empty()) units = run_units_for(script.arguments().front());
    }
    return units;
}

}  // namespace quadrel::md
