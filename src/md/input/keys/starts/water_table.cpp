#include "md/input/keys/starts/water_table.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "base/words.hpp"
#include "md/model/molecules.hpp"
#include "md/physics/random.kernel.h"

namespace quadrel::md {
namespace {

/// In nm, degrees, e and kJ/mol. Only the oxygen has a Lennard-Jones force.
struct WaterModel {
    std::string_view name;
    double bond;
    double angle;
    double hydrogen_charge;
    double sigma;
    double epsilon;
    double site_distance;  ///< from the oxygen along the bisector to the negative charge; 0 with three sites
};

constexpr std::array<WaterModel, 5> models{{
    {"tip3p", 0.09572, 104.52, 0.417, 0.3150752407, 0.635968, 0},                          // Jorgensen et al. 1983
    {"spc/e", 0.1, 109.47, 0.4238, 0.3165719505, 0.6497752, 0},                            // Berendsen et al. 1987
    {"tip4p-ew", 0.09572, 104.52, 0.52422, 0.316435, 0.680946, 0.0125},                    // Horn et al. 2004
    {"tip4p/2005", 0.09572, 104.52, 0.5564, 0.31589, 0.7749, 0.01546},                     // Abascal and Vega 2005
    {"opc", 0.087243313, 103.598929, 0.679142, 0.3166552082, 0.8903586016, 0.0159398330},  // Izadi et al. 2014
}};

constexpr double oxygen_mass = 15.99943;
constexpr double hydrogen_mass = 1.007947;
constexpr double amu_per_nm3_in_g_per_cm3 = 602.214076;
constexpr double default_density = 0.997;
constexpr double default_cutoff = 0.9;

// Of Amber's flexible TIP3P. They act only if the constraints are taken off.
constexpr double bond_stiffness = 462750.4;
constexpr double angle_stiffness = 836.8;

/// Far from any step of a run, so that the turns share no noise with the velocities.
constexpr std::int64_t step_for_turns = -1;

/// The species O, H and M, by their indices.
enum : std::uint32_t { oxygen, hydrogen, site };

class WaterBuilder {
public:
    WaterBuilder(const WaterModel& model, const Place& place, std::uint64_t seed)
        : model_(model), angle_(model.angle * std::numbers::pi / 180), seed_(seed) {
        water_.species = {{"O", place, oxygen_mass}, {"H", place, hydrogen_mass}};
        if (has_site()) water_.species.push_back({"M", place, 0.0});
        StatedForces& forces = water_.forces;
        for (std::uint32_t type = 0; type < water_.species.size(); ++type) forces.pairs[{type, type}] = {};
        forces.pairs[{oxygen, oxygen}] = {model.sigma, model.epsilon, {}, {}};
        forces.cutoff = {default_cutoff, place};
        forces.coulomb = {CoulombMethod::pme, place};
        forces.tail_correction = {true, place};
        water_.constraints_replace_terms = true;
    }

    [[nodiscard]] bool has_site() const { return model_.site_distance > 0; }

    /// On the coarsest cubic grid that has room, with its empty points spread evenly.
    Structure fill_cube(std::int64_t molecules, double edge) {
        water_.box = Box::orthorhombic({edge, edge, edge});
        std::int64_t side = 1;
        while (side * side * side < molecules) ++side;
        const auto along = [&](std::int64_t index) { return (static_cast<double>(index % side) + 0.5) * edge / side; };
        for (std::int64_t molecule = 0; molecule < molecules; ++molecule) {
            const std::int64_t point = molecule * side * side * side / molecules;
            add_molecule({along(point), along(point / side), along(point / side / side)});
        }
        return std::move(water_);
    }

private:
    void add_atom(std::uint32_t type, const char* name, int atomic_number, double charge, Vec3 position) {
        const auto id = static_cast<std::uint32_t>(water_.size());
        const auto residue = static_cast<std::uint32_t>(water_.labels.residues.size() - 1);
        for (std::uint32_t other = id; other-- > 0 && water_.labels.atoms[other].residue == residue;) {
            water_.topology.exclusions.push_back({other, id});
        }
        water_.types.push_back(type);
        water_.labels.atoms.push_back({name, residue, atomic_number});
        water_.charges.push_back(charge);
        water_.positions.push_back(position);
    }

    void add_molecule(Vec3 position) {
        const auto o = static_cast<std::uint32_t>(water_.size());
        const auto noise = [&](std::uint32_t id) {
            return kernels::normal_noise(seed_, kernels::NOISE_FOR_VELOCITIES, step_for_turns, id);
        };
        const auto unit = [](Vec3 vector) { return vector / norm(vector); };
        const Vec3 bisector = unit(noise(o));
        const Vec3 sideways = model_.bond * std::sin(angle_ / 2) * unit(cross(bisector, noise(o + 1)));
        const double height = model_.bond * std::cos(angle_ / 2);
        const double charge = model_.hydrogen_charge;

        water_.labels.residues.push_back({"HOH", std::ssize(water_.labels.residues) + 1, ""});
        add_atom(oxygen, "O", 8, has_site() ? 0 : -2 * charge, position);
        add_atom(hydrogen, "H1", 1, charge, position + height * bisector + sideways);
        add_atom(hydrogen, "H2", 1, charge, position + height * bisector - sideways);

        Topology& topology = water_.topology;
        for (const std::uint32_t h : {o + 1, o + 2}) {
            topology.bonds.push_back({{o, h}, bond_stiffness, model_.bond});
            topology.constraints.push_back({{o, h}, model_.bond});
        }
        topology.angles.push_back({{o + 1, o, o + 2}, angle_stiffness, angle_});
        topology.constraints.push_back({{o + 1, o + 2}, third_side(model_.bond, model_.bond, angle_)});
        if (!has_site()) return;

        add_atom(site, "M", 0, -2 * charge, position + model_.site_distance * bisector);
        const double weight = model_.site_distance / (2 * height);
        topology.sites.push_back(VirtualSite::on_triangle({o + 3, o, o + 1, o + 2}, weight, weight));
    }

    const WaterModel& model_;
    double angle_;
    std::uint64_t seed_;
    Structure water_;
};

/// Punctuation does not count: "spce" is "SPC/E".
const WaterModel& find_model(const Setting& setting) {
    const auto bare = [](std::string_view text) {
        std::string name = lower_case(text);
        std::erase_if(name, [](char c) { return c == '/' || c == '-' || c == '_'; });
        return name;
    };
    Words names;
    for (const WaterModel& model : models) {
        if (bare(model.name) == bare(setting.text())) return model;
        names.push_back(model.name);
    }
    setting.place().refuse("the water model " + quote(setting.text()), "it takes " + quote_list(names, "or"));
}

}  // namespace

Structure build_water(const Setting& table, const Units& units, std::uint64_t seed) {
    if (units != md_units) table.fail(R"(needs units = "md")");
    WaterBuilder builder(find_model(table.at("model")), table.place(), seed);
    const std::int64_t molecules = table.at("molecules").whole(1);
    require_room_for(static_cast<double>(molecules) * (builder.has_site() ? 4 : 3), table.place());

    double density = default_density;
    if (const Setting* setting = table.find("density")) {
        density = setting->positive();
        if (density < 1e-6 || density > 2) setting->fail("is in g/cm^3, and must be from 1e-6 to 2");
    }
    const double mass = static_cast<double>(molecules) * (oxygen_mass + 2 * hydrogen_mass);
    return builder.fill_cube(molecules, std::cbrt(mass / (density * amu_per_nm3_in_g_per_cm3)));
}

}  // namespace quadrel::md
