// The energies that hard cores have beside those of their motion: of their spins, and of their pairs in wells.
#pragma once

#include "md/engine/collisions/paths.kernel.h"

BEGIN_KERNELS

typedef struct {
    double rotational;
    double wells;
} CoreEnergies;

// A sphere between two steps, when its Path may be out of date.
FUNCTION Sphere stored_sphere(IN(Flight) flight, uint atom) {
    return sphere_starting(flight, atom, straight_path(flight.atoms, atom));
}

// Half of the energy of each of the atom's pairs, from their distances.
FUNCTION double energy_in_wells(IN(Flight) flight, uint atom, IN(Sphere) own) {
    double energy = 0;
    for (uint index = 0; index < flight.contact_counts[atom]; ++index) {
        const uint entry = contact_of(flight, atom, index);
        const Sphere other = stored_sphere(flight, atom_in(entry));
        const Well well = well_between(flight.laws.wells, own, other);
        energy += energy_on(well, level_of(well, own, other, approach_of(own, other, shift_of(flight, entry))));
    }
    return energy / 2;
}

// Sums them over this rank's own atoms into `part_count` partial sums, each in a fixed order. The host adds those up.
KERNEL void sum_core_energies(ATOM_PARAMETERS, FLIGHT_PARAMETERS, GLOBAL CoreEnergies* parts, uint part_count) {
    const Flight flight = FLIGHT;
    FOR_EACH_ITEM (part, part_count) {
        CoreEnergies sum = {0, 0};
        for (uint atom = part; atom < atom_count; atom += part_count) {
            if (is_elsewhere(flight, atom)) continue;
            const Sphere own = stored_sphere(flight, atom);
            sum.rotational += energy_of_spin(unpack(own.state->spin), class_of(flight.atoms, atom).inverse_mass,
                                             own.radius, flight.laws.is_flat);
            if (has(flight.laws, WITH_WELLS)) sum.wells += energy_in_wells(flight, atom, own);
        }
        parts[part] = sum;
    }
}

END_KERNELS
