// Between the atoms and the mesh, on a GPU.
//
// Defines: ORDER, as in Mesh.
#pragma once

#include "md/engine/pme/mesh.h"

// A point's share of a charge, and how fast that grows as the charge moves.
typedef struct {
    real value;
    real slope;
} Share;

FUNCTION Share share_at(GLOBAL const real* splines, Foothold foot, int point) {
    const real offset = (real)foot.offset;
    Share share = {splines[(ORDER - 1) * MOST_ORDER + point], 0};
    UNROLLED
    for (int power = ORDER - 2; power >= 0; --power) {
        share.slope = share.slope * offset + share.value;
        share.value = share.value * offset + splines[power * MOST_ORDER + point];
    }
    return share;
}

// A thread for each atom and point along z, so that neighbouring threads add to neighbouring tallies.
KERNEL void spread_charges(ATOM_PARAMETERS, Mesh mesh, GLOBAL const real* splines, GLOBAL uint64* tallies,
                           GLOBAL real* values, GLOBAL uint* gate, uint turn) {
    const Atoms atoms = ATOMS_ON_TURN(turn);
    if (is_first_thread()) *gate = needs_forces(atoms, turn);
    if (!needs_forces(atoms, turn)) return;

    FOR_EACH_ITEM (item, atoms.count * ORDER) {
        const uint atom = item / ORDER;
        const int k = item % ORDER;
        const real charge = (real)(kind_of(atoms, atom).charge * mesh.tally_scale);
        if (charge == 0 || is_ghost(atoms, atom)) continue;
        const Vec3 s = box_fractions(atoms, atom);
        const Foothold x = foothold(s.x, mesh.points.x);
        const Foothold y = foothold(s.y, mesh.points.y);
        const Foothold z = foothold(s.z, mesh.points.z);

        const real in_layer = charge * share_at(splines, z, k).value;
        real in_row[ORDER];
        real along_x[ORDER];
        UNROLLED
        for (int j = 0; j < ORDER; ++j) {
            in_row[j] = in_layer * share_at(splines, y, j).value;
            along_x[j] = share_at(splines, x, j).value;
        }
        GLOBAL uint64* layer = tallies + wrap_point(z.first + k, mesh.points.z);
        UNROLLED
        for (int i = 0; i < ORDER; ++i) {
            const int plane = wrap_point(x.first + i, mesh.points.x) * mesh.points.y;
            UNROLLED
            for (int j = 0; j < ORDER; ++j) {
                const int row = plane + wrap_point(y.first + j, mesh.points.y);
                atomic_add_64(layer + row * mesh.points.z, (uint64)(int64)(along_x[i] * in_row[j]));
            }
        }
    }
}

KERNEL void gather_forces(ATOM_PARAMETERS, Mesh mesh, GLOBAL const real* splines, GLOBAL const real* potential,
                          GLOBAL double* forces, uint turn) {
    const Atoms atoms = ATOMS_ON_TURN(turn);
    if (!needs_forces(atoms, turn)) return;

    const Vectors results = {forces, atoms.count};
    FOR_EACH_ITEM (atom, atoms.count) {
        if (is_ghost(atoms, atom)) continue;
        const Vec3 s = box_fractions(atoms, atom);
        const Foothold x = foothold(s.x, mesh.points.x);
        const Foothold y = foothold(s.y, mesh.points.y);
        const Foothold z = foothold(s.z, mesh.points.z);
        Share along_y[ORDER];
        Share along_z[ORDER];
        UNROLLED
        for (int k = 0; k < ORDER; ++k) {
            along_y[k] = share_at(splines, y, k);
            along_z[k] = share_at(splines, z, k);
        }

        real slope[3] = {0, 0, 0};
        for (int i = 0; i < ORDER; ++i) {
            const int plane = wrap_point(x.first + i, mesh.points.x) * mesh.points.y;
            const Share along_x = share_at(splines, x, i);
            UNROLLED
            for (int j = 0; j < ORDER; ++j) {
                GLOBAL const real* row = potential + (plane + wrap_point(y.first + j, mesh.points.y)) * mesh.points.z;
                Share in_row = {0, 0};
                UNROLLED
                for (int k = 0; k < ORDER; ++k) {
                    const real value = row[wrap_point(z.first + k, mesh.points.z)];
                    in_row.value += along_z[k].value * value;
                    in_row.slope += along_z[k].slope * value;
                }
                slope[0] += along_x.slope * along_y[j].value * in_row.value;
                slope[1] += along_x.value * along_y[j].slope * in_row.value;
                slope[2] += along_x.value * along_y[j].value * in_row.slope;
            }
        }
        store(results, atom,
              force_from_slope(atoms, mesh, kind_of(atoms, atom).charge, vec3(slope[0], slope[1], slope[2])));
    }
}
