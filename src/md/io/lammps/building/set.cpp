// The command set.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "md/io/lammps/building/commands.hpp"
#include "md/io/lammps/building/dice.hpp"

namespace quadrel::md {
namespace {

class AtomSetter {
public:
    AtomSetter(CommandWords& words, LammpsSystem& system)
        : words_(words), system_(system), structure_(system.structure) {
        const std::string_view style = words.word("a style");
        members_ = system.groups.named_by_set(style, words.word("the atoms to set"), words.place());
    }

    void take_keyword() {
        const std::string_view keyword = words_.choice("a keyword",
                                                       "type type/fraction type/ratio type/subset mol charge x y z vx "
                                                       "vy vz diameter density density/disc mass omega");
        if (keyword.starts_with("type")) return set_type(keyword);
        if (is_one_of(keyword, "x y z")) return set_coordinate(keyword[0] - 'x');
        if (is_one_of(keyword, "vx vy vz")) return set_velocity(keyword[1] - 'x');
        if (keyword == "charge") return fill(structure_.charges, system_.units().charge * words_.number("a charge"));
        if (keyword != "mol") return set_sphere(keyword);
        if (system_.ids().molecules.size() != system_.size())
            words_.place().fail("set mol needs an atom style with molecules");
        fill(system_.ids().molecules, words_.whole("a molecule's id", 0));
    }

private:
    void for_each(const auto& change) const {
        for (std::size_t id = 0; id < members_.size(); ++id) {
            if (members_[id]) change(id);
        }
    }

    template <class Value>
    void fill(std::vector<Value>& values, Value value) const {
        for_each([&](std::size_t id) { values[id] = value; });
    }

    void set_type(std::string_view keyword) {
        const std::uint32_t type = require_lammps_type(words_.word("a type"), structure_.species, words_.place());
        LammpsGroups::Members chosen = members_;
        const auto candidates = static_cast<double>(std::ranges::count(chosen, true));
        if (keyword == "type/fraction") {
            const double probability = words_.fraction("the fraction");
            Dice(words_).thin_out(chosen, probability);
        } else if (keyword != "type") {
            const double count = keyword == "type/ratio" ? std::floor(words_.fraction("the ratio") * candidates)
                                                         : static_cast<double>(words_.whole("a count", 0));
            if (count > candidates)
                words_.place().fail(fmt::format("there are only {} atoms to choose from", candidates));
            Dice(words_).keep_only(chosen, count);
        }

        bool changes_a_mass = false;
        for (std::size_t id = 0; id < chosen.size(); ++id) {
            if (!chosen[id]) continue;
            const std::uint32_t earlier = std::exchange(structure_.types[id], type);
            changes_a_mass = changes_a_mass || structure_.species[earlier].mass != structure_.species[type].mass;
        }
        if (changes_a_mass) system_.outdate_velocities(words_.place());
    }

    void set_coordinate(std::size_t axis) {
        std::vector<Vec3> positions = system_.ids().positions;
        if (positions.size() != system_.size())
            words_.place().refuse("setting a coordinate in a general triclinic box");
        for_each([&, value = words_.number("a coordinate")](std::size_t id) { positions[id][axis] = value; });
        system_.put_atoms(positions, system_.images());
    }

    /// It joins the `velocity` commands, so that all act in their order.
    void set_velocity(std::size_t axis) {
        VelocityCommand command;
        command.kind = VelocityCommand::Kind::set;
        command.place = words_.place();
        command.group = members_;
        command.components[axis] = system_.units().velocity * words_.number("a velocity");
        system_.add_velocity_command(std::move(command));
    }

    /// As in LAMMPS, a new diameter leaves the mass as it is.
    void set_sphere(std::string_view keyword) {
        if (!system_.has_spheres()) words_.place().fail(fmt::format("set {} needs atom_style sphere", keyword));
        const LammpsUnits& units = system_.units();
        if (keyword == "omega") {
            structure_.spins.resize(system_.size());
            return fill(structure_.spins, words_.vector("an angular velocity") / units.time());
        }
        if (keyword == "diameter") {
            const double diameter = words_.number("a diameter");
            if (diameter < 0) words_.place().fail("a diameter must be zero or positive");
            return fill(structure_.diameters, units.length * diameter);
        }
        const double value = words_.positive(keyword == "mass" ? "a mass" : "a density");
        for_each([&](std::size_t id) {
            const double diameter = structure_.diameters[id] / units.length;
            const bool is_disc = keyword == "density/disc" && diameter > 0;
            structure_.masses[id] = units.mass * (keyword == "mass" ? value
                                                  : is_disc         ? value * std::numbers::pi / 4 * diameter * diameter
                                                                    : mass_of_sphere(diameter, value));
        });
        system_.outdate_velocities(words_.place());
    }

    CommandWords& words_;
    LammpsSystem& system_;
    Structure& structure_;
    LammpsGroups::Members members_;
};

}  // namespace

void set_atoms(CommandWords words, LammpsSystem& system) {
    AtomSetter setter(words, system);
    do setter.take_keyword();
    while (!words.empty());
}

}  // namespace quadrel::md
