// OpenMM's three Monte Carlo barostats that keep the box's angles. Each keeps its pressure and its temperature in
// global parameters, which a State may have changed.
#include <string>

#include "md/io/openmm/forces.hpp"

namespace quadrel::md {
namespace {

constexpr std::array<const char*, 3> pressures_by_axis{"MonteCarloPressureX", "MonteCarloPressureY",
                                                       "MonteCarloPressureZ"};

void set_barostat(const XmlElement& force, Barostat barostat, Structure& structure) {
    barostat.every = force.integer("frequency", 0, largest_int);
    if (barostat.every == 0) {  // OpenMM's way to turn it off
        structure.idle_barostat = barostat;
        return;
    }
    if (structure.barostat) force.place().refuse("a second barostat");
    if (barostat.temperature.to <= 0) force.place().fail("the barostat's temperature must be positive");
    structure.barostat = {barostat, force.place()};
}

}  // namespace

NamedValues barostat_parameters(const XmlElement& force) {
    const std::string_view name = force.text("type");
    const double temperature = force.real("temperature");
    if (name == "MonteCarloBarostat")
        return {{"MonteCarloPressure", force.real("pressure")}, {"MonteCarloTemperature", temperature}};
    if (name == "MonteCarloMembraneBarostat") {
        return {{"MembraneMonteCarloSurfaceTension", force.real("surfaceTension")},
                {"MembraneMonteCarloPressure", force.real("pressure")},
                {"MembraneMonteCarloTemperature", temperature}};
    }
    return {{pressures_by_axis[0], force.real("pressurex")},
            {pressures_by_axis[1], force.real("pressurey")},
            {pressures_by_axis[2], force.real("pressurez")},
            {"AnisotropicMonteCarloTemperature", temperature}};
}

void read_isotropic_barostat(const XmlElement& force, Structure& structure) {
    const auto& values = structure.global_parameters;
    set_barostat(force, {values.at("MonteCarloPressure"), values.at("MonteCarloTemperature")}, structure);
}

void read_membrane_barostat(const XmlElement& force, Structure& structure) {
    constexpr std::int64_t xy_anisotropic = 1;
    constexpr std::int64_t z_fixed = 1;
    constexpr std::int64_t constant_volume = 2;
    const std::int64_t z_mode = force.integer("zmode", 0, constant_volume);
    if (z_mode == constant_volume) force.place().refuse("a MonteCarloMembraneBarostat with the mode ConstantVolume");

    const auto& values = structure.global_parameters;
    Barostat barostat{values.at("MembraneMonteCarloPressure"), values.at("MembraneMonteCarloTemperature")};
    const bool is_anisotropic = force.integer("xymode", 0, xy_anisotropic) == xy_anisotropic;
    barostat.coupling = is_anisotropic ? Coupling::anisotropic : Coupling::semi_isotropic;
    barostat.axes = z_mode == z_fixed ? x_axis | y_axis : all_axes;
    barostat.surface_tension = values.at("MembraneMonteCarloSurfaceTension");
    set_barostat(force, barostat, structure);
}

void read_anisotropic_barostat(const XmlElement& force, Structure& structure) {
    const auto& values = structure.global_parameters;
    Barostat barostat{
        .temperature = values.at("AnisotropicMonteCarloTemperature"), .coupling = Coupling::anisotropic, .axes = 0};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        if (!force.flag(std::array{"scalex", "scaley", "scalez"}[axis])) continue;
        const double pressure = values.at(pressures_by_axis[axis]);
        if (barostat.axes != 0 && barostat.pressure != pressure)
            force.place().refuse("a MonteCarloAnisotropicBarostat whose pressure differs between the axes");
        barostat.pressure = pressure;
        barostat.axes |= 1U << axis;
    }
    if (barostat.axes == 0) force.place().fail("the MonteCarloAnisotropicBarostat scales no axis");
    set_barostat(force, barostat, structure);
}

}  // namespace quadrel::md
