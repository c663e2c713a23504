#include "md/io/xyz/velocities.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "md/io/common/elements.hpp"
#include "md/model/units.hpp"

namespace quadrel::md {
namespace {

struct VelocityUnit {
    const char* name;
    double size;  ///< in Å/ps

    [[nodiscard]] double temperature(double if_per_picosecond) const { return size * size * if_per_picosecond; }
};

constexpr VelocityUnit per_picosecond{"Å/ps", 1};
constexpr VelocityUnit per_femtosecond{"Å/fs", 1000};
constexpr VelocityUnit as_in_ase{"ASE's unit", ase_velocity};

/// In amu, for a species that is no element: within a factor of 30 of anything from a hydrogen to a coarse bead.
constexpr double typical_mass = 30;

/// Constraints, few atoms or a thermostat's target keep a stated temperature this far from that of the velocities.
constexpr double loose_fit = 4;

// In K. Read as Å/ps, velocities of 1 to 5,000 K give these temperatures: a million times too low if they are in Å/fs,
// and about 10,000 times in ASE's unit.
constexpr double coldest_misreading = 1e-6;
constexpr double warmest_from_femtoseconds = 5e-3;
constexpr double warmest_misreading = 0.5;
constexpr std::size_t fewest_thermal_atoms = 8;

class VelocityUnitChoice {
public:
    VelocityUnitChoice(Structure& frame, const XyzHeader& header, const Place& place)
        : frame_(frame), header_(header), place_(place) {
        std::vector<double> species_masses;
        for (const Species& species : frame.species) {
            const double mass = element_mass(element_of_symbol(species.name));
            species_masses.push_back(mass > 0 ? mass : typical_mass);
        }
        for (std::size_t id = 0; id < frame.size(); ++id) {
            const double mass = frame.masses.empty() ? species_masses[frame.types[id]] : frame.masses[id];
            temperature_ += mass * dot(frame.velocities[id], frame.velocities[id]);
            moving_ += frame.velocities[id] != Vec3{} ? 1 : 0;
        }
        temperature_ /= 3 * md_units.boltzmann * static_cast<double>(frame.size());
    }

    void settle() {
        if (moving_ == 0 || header_.units == "metal") return;
        if (header_.units == "real") return convert(per_femtosecond, "the units are LAMMPS's real");
        if (header_.temperature > 0) return header_.is_from_lammps ? follow_lammps() : follow_stated_temperature();

        const bool is_thermal = moving_ >= fewest_thermal_atoms && 2 * moving_ > frame_.size();
        if (!is_thermal || temperature_ < coldest_misreading || temperature_ > warmest_misreading) return;
        if (header_.columns.velocity_name != "vel" || temperature_ > warmest_from_femtoseconds) return note_doubt();
        convert(per_femtosecond, fmt::format("GPUMD writes `vel` so, and Å/ps would give about {:.1g} K; if that is "
                                             "meant, name the column `velo`",
                                             temperature_));
    }

private:
    /// LAMMPS measures its temperature on these very velocities, so the nearer of its two units is the right one.
    void follow_lammps() {
        const double ratio = temperature_ / header_.temperature;
        if (ratio > per_femtosecond.size) {
            place_.refuse(fmt::format("a LAMMPS dump in units other than real or metal (in Å/ps its velocities give "
                                      "about {:.3g} K, but Temperature is {:.6g})",
                                      temperature_, header_.temperature),
                          "convert it to Å and Å/ps");
        }
        if (ratio < 1 / per_femtosecond.size) convert_to_fit(per_femtosecond);
    }

    /// Other programs may state a thermostat's target, which the atoms have not reached. So only a fit is evidence.
    void follow_stated_temperature() {
        const auto misfit = [&](const VelocityUnit& unit) {
            const double ratio = unit.temperature(temperature_) / header_.temperature;
            return std::max(ratio, 1 / ratio);
        };
        if (misfit(per_picosecond) < typical_mass) return;
        if (misfit(as_in_ase) < loose_fit) return convert_to_fit(as_in_ase);
        if (misfit(per_femtosecond) < typical_mass) return convert_to_fit(per_femtosecond);
        if (temperature_ < header_.temperature) note_doubt();
    }

    void convert_to_fit(const VelocityUnit& unit) {
        convert(unit, fmt::format("that fits the file's temperature of {:.6g} K", header_.temperature));
    }

    void convert(const VelocityUnit& unit, std::string_view reason) {
        for (Vec3& velocity : frame_.velocities) velocity = unit.size * velocity;
        frame_.notes.push_back(place_.say(fmt::format("the velocities are taken to be in {}: {}", unit.name, reason)));
    }

    void note_doubt() {
        frame_.notes.push_back(place_.say(
            fmt::format("the velocities are taken to be in Å/ps, and give only about {:.1g} K. If they are in Å/fs, "
                        "add units=real to this line; if in ASE's unit, add their Temperature",
                        temperature_)));
    }

    Structure& frame_;
    const XyzHeader& header_;
    const Place& place_;
    double temperature_ = 0;  ///< if the velocities are in Å/ps, and roughly: the run file may give other masses
    std::size_t moving_ = 0;
};

}  // namespace

void settle_velocity_unit(Structure& frame, const XyzHeader& header, const Place& place) {
    if (!frame.velocities.empty()) VelocityUnitChoice(frame, header, place).settle();
}

}  // namespace quadrel::md
