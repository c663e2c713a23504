// PME's charge spreading and force gathering on a GPU, by way of local memory, which spares most of the atomics and
// loads in device memory. A group of threads takes the atoms of one tile, and keeps in local memory the patch of the
// mesh that they reach. An atom whose stencil does not lie within the patch goes to the mesh itself, by the functions
// of stencils.gpu.h. ParticleMesh::use_cells decides whether patches are used.
#pragma once

#include "md/engine/forces/pme/stencils.gpu.h"

typedef struct {
    Index3 corner;  // the patch's first grid point in the brick
    uint first_atom;
    uint atom_count;
} Patch;

FUNCTION int patch_corner(int tile, int tiles, int corner, int points, int brick) {
    const int point = wrap_point((int)((float)tile * points / tiles) - PATCH_MARGIN + points, points);
    return IN_BRICK ? in_brick(point, corner, points, brick) : point;
}

FUNCTION Patch own_patch(Mesh mesh, Grid grid, GLOBAL const uint* cell_starts) {
    const Index3 coordinates = tile_coordinates(grid, group_index());
    const uint first = cell_starts[group_index() * cells_in_tile(grid)];
    const Patch patch = {{patch_corner(coordinates.x, grid.x.tiles, mesh.corner.x, mesh.points.x, mesh.brick.x),
                          patch_corner(coordinates.y, grid.y.tiles, mesh.corner.y, mesh.points.y, mesh.brick.y),
                          patch_corner(coordinates.z, grid.z.tiles, mesh.corner.z, mesh.points.z, mesh.brick.z)},
                         first,
                         cell_starts[(group_index() + 1) * cells_in_tile(grid)] - first};
    return patch;
}

// A tile has one owner, so its atoms are all ghosts or none.
FUNCTION bool has_own_atoms(Atoms atoms, Patch patch) {
    return patch.atom_count > 0 && !(IN_BRICK && is_ghost(atoms, patch.first_atom));
}

// If all of the stencil's points lie in the patch, renumbers them from the patch's corner and returns true. Otherwise
// it leaves the stencil alone.
FUNCTION bool move_into_patch(Stencil* stencil, Mesh mesh, Index3 size, Patch patch) {
    const Index3 first = {wrap_point(stencil->x.first - patch.corner.x + mesh.brick.x, mesh.brick.x),
                          wrap_point(stencil->y.first - patch.corner.y + mesh.brick.y, mesh.brick.y),
                          wrap_point(stencil->z.first - patch.corner.z + mesh.brick.z, mesh.brick.z)};
    if (first.x + ORDER > size.x || first.y + ORDER > size.y || first.z + ORDER > size.z) return false;
    stencil->x.first = first.x;
    stencil->y.first = first.y;
    stencil->z.first = first.z;
    return true;
}

// A column is a line of the patch along x. Returns the column's index within a yz plane of the mesh.
FUNCTION int column_in_mesh(Mesh mesh, Index3 size, Patch patch, int column) {
    return wrap_point(patch.corner.y + column / size.z, mesh.brick.y) * mesh.brick.z +
           wrap_point(patch.corner.z + column % size.z, mesh.brick.z);
}

FUNCTION int plane_in_mesh(Mesh mesh, Patch patch, int x) {
    return wrap_point(patch.corner.x + x, mesh.brick.x) * mesh.brick.y * mesh.brick.z;
}

FUNCTION void spread_in_patch(GLOBAL const real* splines, Stencil stencil, real charge, Index3 size,
                              LOCAL int* counts) {
    real along_y[ORDER];
    real along_z[ORDER];
    UNROLLED
    for (int k = 0; k < ORDER; ++k) {
        along_y[k] = share_at(splines, stencil.y, k).value;
        along_z[k] = charge * share_at(splines, stencil.z, k).value;
    }
    for (int i = 0; i < ORDER; ++i) {
        const real along_x = share_at(splines, stencil.x, i).value;
        UNROLLED
        for (int j = 0; j < ORDER; ++j) {
            LOCAL int* row = counts + ((stencil.x.first + i) * size.y + stencil.y.first + j) * size.z + stencil.z.first;
            UNROLLED
            for (int k = 0; k < ORDER; ++k) atomic_add(row + k, (int)rint(along_x * along_y[j] * along_z[k]));
        }
    }
}

// A patch sums its charges in 32-bit fixed point, and is then added to the mesh's 64-bit sums. The patch's unit is
// 2^`unit_bits` of the mesh's, which is coarse enough that nothing overflows even if all of the tile's atoms meet on
// one grid point. No grid point's share of a charge is more than 2^`share_bits` in the mesh's unit.
BOUNDED_KERNEL(MESH_GROUP, 2)
void spread_patches(ATOM_PARAMETERS, Mesh mesh, PATCH_PARAMETERS, int share_bits, GLOBAL const real* splines,
                    GLOBAL uint64* charge_sums, GLOBAL uint* gate, uint parity WITH_LOCAL_MEMORY) {
    const Atoms atoms = ATOMS_AT_PARITY(parity);
    if (is_first_thread()) *gate = needs_forces(atoms, parity);
    const Patch patch = own_patch(mesh, grid, cell_starts);
    if (!needs_forces(atoms, parity) || !has_own_atoms(atoms, patch)) return;

    LOCAL int* counts = (LOCAL int*)local_memory;
    const uint4 zeros = {0, 0, 0, 0};
    FOR_EACH_IN_GROUP (word, (size.x * size.y * size.z + 3) / 4) local_memory[word] = zeros;
    sync_group();

    const int unit_bits = share_bits + highest_bit(patch.atom_count) - 30;
    const double scale = ldexp(mesh.fixed_point_scale, -unit_bits);
    FOR_EACH_IN_GROUP (own, patch.atom_count) {
        const uint atom = patch.first_atom + own;
        const double charge = class_of(atoms, atom).charge;
        Stencil stencil = stencil_of(atoms, mesh, atom);
        if (charge == 0) continue;
        if (move_into_patch(&stencil, mesh, size, patch)) {
            spread_in_patch(splines, stencil, (real)(charge * scale), size, counts);
        } else {
#pragma unroll 1
            for (int k = 0; k < ORDER; ++k) spread_layer(mesh, splines, stencil, charge, k, charge_sums);
        }
    }
    sync_group();

    // The transform then takes this group's place as it ends, before less urgent kernels can. That saves dhfr-npt 2% on
    // an H100. At the start of this kernel it would cost ApoA1 3%.
    let_next_start();
    FOR_EACH_IN_GROUP (column, size.y * size.z) {
        GLOBAL uint64* in_mesh = charge_sums + column_in_mesh(mesh, size, patch, column);
#pragma unroll 4
        for (int x = 0; x < size.x; ++x) {
            const int64 count = counts[x * size.y * size.z + column];
            if (count != 0) atomic_add_64(in_mesh + plane_in_mesh(mesh, patch, x), (uint64)count << unit_bits);
        }
    }
    leave_together();
}

// Copies the tile's patch of the potential into local memory, and interpolates the forces on the tile's atoms from it.
BOUNDED_KERNEL(MESH_GROUP, 2)
void gather_patches(ATOM_PARAMETERS, Mesh mesh, PATCH_PARAMETERS, GLOBAL const real* splines,
                    GLOBAL const real* potential, GLOBAL double* mesh_forces, uint parity WITH_LOCAL_MEMORY) {
    await_earlier();
    const Atoms atoms = ATOMS_AT_PARITY(parity);
    const Patch patch = own_patch(mesh, grid, cell_starts);
    if (!needs_forces(atoms, parity) || !has_own_atoms(atoms, patch)) return;

    LOCAL real* values = (LOCAL real*)local_memory;
    FOR_EACH_IN_GROUP (column, size.y * size.z) {
        GLOBAL const real* in_mesh = potential + column_in_mesh(mesh, size, patch, column);
        enum { AT_ONCE = 12 };  // loads in flight together, to hide their latency
        for (int first = 0; first < size.x; first += AT_ONCE) {
            real fetched[AT_ONCE];
            UNROLLED
            for (int k = 0; k < AT_ONCE; ++k)
                fetched[k] = in_mesh[plane_in_mesh(mesh, patch, min(first + k, size.x - 1))];
            UNROLLED
            for (int k = 0; k < AT_ONCE; ++k)
                values[min(first + k, size.x - 1) * size.y * size.z + column] = fetched[k];
        }
    }
    sync_group();

    const Vectors results = {mesh_forces, atoms.count};
    FOR_EACH_IN_GROUP (own, patch.atom_count) {
        const uint atom = patch.first_atom + own;
        const double charge = class_of(atoms, atom).charge;
        Stencil stencil = stencil_of(atoms, mesh, atom);
        const Potential in_patch = {true, size, potential, values};
        const Potential in_mesh = {false, mesh.brick, potential, values};
        const Vec3 slope = move_into_patch(&stencil, mesh, size, patch) ? slope_of(in_patch, splines, stencil)
                                                                        : slope_of(in_mesh, splines, stencil);
        store(results, atom, force_from_slope(atoms, mesh, charge, slope));
    }
    leave_together();
}
