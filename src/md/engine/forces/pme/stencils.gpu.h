// PME's charge spreading and force gathering on a GPU, straight to and from the mesh in device memory. patches.gpu.h
// builds on these functions to work in local memory, and stencils.cpu.cpp has the CPU versions.
//
// The host defines ORDER, which equals `Mesh::order`, and IN_BRICK if there are several ranks. Points are numbered
// within the brick, which on one rank is the mesh.
#pragma once

#include "md/engine/forces/pme/mesh.kernel.h"

// A B-spline weight: a grid point's share of a charge along one axis, and its derivative by `GridPoint::offset`.
typedef struct {
    real value;
    real slope;
} Share;

FUNCTION Share share_at(GLOBAL const real* splines, GridPoint grid_point, int point) {
    const real offset = (real)grid_point.offset;
    Share share = {splines[(ORDER - 1) * MOST_ORDER + point], 0};
    UNROLLED
    for (int power = ORDER - 2; power >= 0; --power) {
        share.slope = share.slope * offset + share.value;
        share.value = share.value * offset + splines[power * MOST_ORDER + point];
    }
    return share;
}

// The ORDER^3 grid points that an atom's B-splines reach, given by the first along each axis.
typedef struct {
    GridPoint x, y, z;
} Stencil;

FUNCTION Stencil stencil_of(Atoms atoms, Mesh mesh, uint atom) {
    const Vec3 s = box_fractions(atoms, atom);
    Stencil stencil = {grid_point(s.x, mesh.points.x), grid_point(s.y, mesh.points.y), grid_point(s.z, mesh.points.z)};
    if (IN_BRICK) {
        stencil.x.first = in_brick(stencil.x.first, mesh.corner.x, mesh.points.x, mesh.brick.x);
        stencil.y.first = in_brick(stencil.y.first, mesh.corner.y, mesh.points.y, mesh.brick.y);
        stencil.z.first = in_brick(stencil.z.first, mesh.corner.z, mesh.points.z, mesh.brick.z);
    }
    return stencil;
}

// Adds a charge's shares to the fixed-point sums of one layer of its stencil: the points that are k-th along z.
FUNCTION void spread_layer(Mesh mesh, GLOBAL const real* splines, Stencil stencil, double charge, int k,
                           GLOBAL uint64* charge_sums) {
    const real in_layer = (real)(charge * mesh.fixed_point_scale) * share_at(splines, stencil.z, k).value;
    real in_row[ORDER];
    real along_x[ORDER];
    UNROLLED
    for (int j = 0; j < ORDER; ++j) {
        in_row[j] = in_layer * share_at(splines, stencil.y, j).value;
        along_x[j] = share_at(splines, stencil.x, j).value;
    }
    GLOBAL uint64* layer = charge_sums + wrap_point(stencil.z.first + k, mesh.brick.z);
    UNROLLED
    for (int i = 0; i < ORDER; ++i) {
        const int plane = wrap_point(stencil.x.first + i, mesh.brick.x) * mesh.brick.y;
        UNROLLED
        for (int j = 0; j < ORDER; ++j) {
            const int row = plane + wrap_point(stencil.y.first + j, mesh.brick.y);
            atomic_add_64(layer + row * mesh.brick.z, (uint64)(int64)(along_x[i] * in_row[j]));
        }
    }
}

// There is a thread for each atom and layer along z, so that neighbouring threads add to neighbouring fixed-point sums.
// `gate` tells the FFTs whether this step attempt has work. Only the CPU version uses `values`.
KERNEL void spread_charges(ATOM_PARAMETERS, Mesh mesh, GLOBAL const real* splines, GLOBAL uint64* charge_sums,
                           GLOBAL real* values, GLOBAL uint* gate, uint parity) {
    const Atoms atoms = ATOMS_AT_PARITY(parity);
    if (is_first_thread()) *gate = needs_forces(atoms, parity);
    if (!needs_forces(atoms, parity)) return;

    FOR_EACH_ITEM (item, atoms.count * ORDER) {
        const uint atom = item / ORDER;
        const double charge = class_of(atoms, atom).charge;
        if (charge != 0 && !is_ghost(atoms, atom))
            spread_layer(mesh, splines, stencil_of(atoms, mesh, atom), charge, item % ORDER, charge_sums);
    }
}

// Where the potential is read from: the whole mesh, or a patch in local memory (patches.gpu.h). `points` is the size of
// whichever is used.
typedef struct {
    bool is_patch;
    Index3 points;
    GLOBAL const real* on_mesh;
    LOCAL const real* on_patch;
} Potential;

FUNCTION real potential_at(Potential potential, int x, int y, int z) {
    const Index3 n = potential.points;
    return potential.is_patch
               ? potential.on_patch[(x * n.y + y) * n.z + z]
               : potential.on_mesh[(wrap_point(x, n.x) * n.y + wrap_point(y, n.y)) * n.z + wrap_point(z, n.z)];
}

// The derivative of the interpolated potential along each axis of the mesh, per grid spacing.
FUNCTION Vec3 slope_of(Potential potential, GLOBAL const real* splines, Stencil stencil) {
    Share along_y[ORDER];
    Share along_z[ORDER];
    UNROLLED
    for (int k = 0; k < ORDER; ++k) {
        along_y[k] = share_at(splines, stencil.y, k);
        along_z[k] = share_at(splines, stencil.z, k);
    }

    real slope[3] = {0, 0, 0};
#pragma unroll 1
    for (int i = 0; i < ORDER; ++i) {
        const Share along_x = share_at(splines, stencil.x, i);
        UNROLLED
        for (int j = 0; j < ORDER; ++j) {
            Share in_row = {0, 0};
            UNROLLED
            for (int k = 0; k < ORDER; ++k) {
                const real value =
                    potential_at(potential, stencil.x.first + i, stencil.y.first + j, stencil.z.first + k);
                in_row.value += along_z[k].value * value;
                in_row.slope += along_z[k].slope * value;
            }
            slope[0] += along_x.slope * along_y[j].value * in_row.value;
            slope[1] += along_x.value * along_y[j].slope * in_row.value;
            slope[2] += along_x.value * along_y[j].value * in_row.slope;
        }
    }
    return vec3(slope[0], slope[1], slope[2]);
}

KERNEL void gather_forces(ATOM_PARAMETERS, Mesh mesh, GLOBAL const real* splines, GLOBAL const real* potential,
                          GLOBAL double* mesh_forces, uint parity) {
    const Atoms atoms = ATOMS_AT_PARITY(parity);
    if (!needs_forces(atoms, parity)) return;

    const Vectors results = {mesh_forces, atoms.count};
    const Potential in_mesh = {false, mesh.brick, potential, 0};
    FOR_EACH_ITEM (atom, atoms.count) {
        if (is_ghost(atoms, atom)) continue;
        const Vec3 slope = slope_of(in_mesh, splines, stencil_of(atoms, mesh, atom));
        store(results, atom, force_from_slope(atoms, mesh, class_of(atoms, atom).charge, slope));
    }
}
