// Sums over the atoms, for the kinetic tensor, the mean squared displacement and scattering. They have a fixed order,
// so one state always gives the same bits: each part sums every part_count-th atom by id, and add_up_parts then adds
// the parts. A part writes its sums as a record of three vectors.
#pragma once

#include "kernel/dialect.h"

BEGIN_KERNELS

enum { VECTORS_IN_RECORD = 3 };

FUNCTION void write_record(GLOBAL StoredVec3* parts, uint part_count, uint record, uint part, Vec3 a, Vec3 b, Vec3 c) {
    GLOBAL StoredVec3* first = parts + VECTORS_IN_RECORD * record * part_count + part;
    first[0] = pack(a);
    first[part_count] = pack(b);
    first[2 * part_count] = pack(c);
}

// Writes one record: the rows of the sum of m v (x) v.
KERNEL void sum_kinetic_tensor(GLOBAL const StoredVec3* velocities, GLOBAL const double* masses, uint atom_count,
                               GLOBAL StoredVec3* parts, uint part_count) {
    FOR_EACH_ITEM (part, part_count) {
        Vec3 x = vec3(0, 0, 0);
        Vec3 y = x;
        Vec3 z = x;
        for (uint id = part; id < atom_count; id += part_count) {
            const Vec3 velocity = unpack(velocities[id]);
            x = x + masses[id] * (velocity.x * velocity);
            y = y + masses[id] * (velocity.y * velocity);
            z = z + masses[id] * (velocity.z * velocity);
        }
        write_record(parts, part_count, 0, part, x, y, z);
    }
}

// Writes a record for each component of a mixture. With d an atom's displacement from its origin, the record has the
// sums of d squared along each axis, of d, and of m d.
KERNEL void sum_displacements(GLOBAL const StoredVec3* positions, GLOBAL const StoredVec3* origins,
                              GLOBAL const double* masses, GLOBAL const uint* components, uint component_count,
                              uint atom_count, GLOBAL StoredVec3* parts, uint part_count) {
    const uint item_count = component_count * part_count;
    FOR_EACH_ITEM (item, item_count) {
        const uint wanted = item / part_count;
        const uint part = item % part_count;
        Vec3 squares = vec3(0, 0, 0);
        Vec3 plain = squares;
        Vec3 by_mass = squares;
        for (uint id = part; id < atom_count; id += part_count) {
            if (components[id] != wanted) continue;
            const Vec3 d = unpack(positions[id]) - unpack(origins[id]);
            squares = squares + vec3(d.x * d.x, d.y * d.y, d.z * d.z);
            plain = plain + d;
            by_mass = by_mass + masses[id] * d;
        }
        write_record(parts, part_count, wanted, part, squares, plain, by_mass);
    }
}

// Writes one vector for each wave vector k and each component, with the sums of cos(k . r) and sin(k . r) as its x and
// y. An atom's r is its position less `origin_share` times its origin.
KERNEL void sum_waves(GLOBAL const StoredVec3* positions, GLOBAL const StoredVec3* origins, double origin_share,
                      GLOBAL const StoredVec3* wave_vectors, uint sum_count, GLOBAL const uint* components,
                      uint component_count, uint atom_count, GLOBAL StoredVec3* parts, uint part_count) {
    const uint item_count = sum_count * part_count;
    FOR_EACH_ITEM (item, item_count) {
        // Neighbouring threads have the same atoms and component, so that they take the same branches.
        const uint wave_count = sum_count / component_count;
        const uint wave = item % wave_count;
        const uint wanted = item / wave_count % component_count;
        const uint part = item / sum_count;
        const Vec3 k = unpack(wave_vectors[wave]);
        Vec3 sum = vec3(0, 0, 0);
        for (uint id = part; id < atom_count; id += part_count) {
            if (components[id] != wanted) continue;
            const double phase = dot(k, unpack(positions[id]) - origin_share * unpack(origins[id]));
            sum = sum + vec3(cos(phase), sin(phase), 0);
        }
        parts[(wave * component_count + wanted) * part_count + part] = pack(sum);
    }
}

KERNEL void add_up_parts(GLOBAL const StoredVec3* parts, uint part_count, GLOBAL StoredVec3* totals, uint total_count) {
    FOR_EACH_ITEM (index, total_count) {
        Vec3 total = vec3(0, 0, 0);
        for (uint part = 0; part < part_count; ++part) total = total + unpack(parts[index * part_count + part]);
        totals[index] = pack(total);
    }
}

END_KERNELS
