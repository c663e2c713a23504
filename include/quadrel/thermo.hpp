#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>

namespace quadrel {

/// A row of thermo.csv, in the run file's units. Energies are for the whole system.
struct Thermo {
    std::int64_t step = 0;
    double time = 0;
    double temperature = 0;
    double potential = 0;  ///< with the tail correction, walls and fields
    double kinetic = 0;
    double total = 0;

    /// With the tail correction, and with the momentum that collisions have carried, as a mean over the time since the
    /// last row of an earlier step. Atoms that constraints join count as one particle. Zero with no box.
    double pressure = 0;

    double volume = 0;                      ///< an area in two dimensions; zero with no box
    std::int64_t collisions = 0;            ///< between atoms, since step 0
    double density = 0;                     ///< of mass, in g/cm^3 under "md"; zero with no box
    std::map<std::string, double> terms{};  ///< of `potential`, as in `Energy`
    std::array<double, 3> box_lengths{};    ///< of the box's three vectors; zero with no box
    double rotational = 0;                  ///< the energy of spin; it is in `total`, and not in `kinetic`
    double packing = 0;                     ///< the share of the box that hard cores fill
};

}  // namespace quadrel
