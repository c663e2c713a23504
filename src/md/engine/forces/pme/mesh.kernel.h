// Smooth particle-mesh Ewald (Essmann et al., J. Chem. Phys. 103, 8577): the mesh, and the work on its spectrum.
//
// A charge is spread over `order` points along each axis, from the one below it upwards. That shifts the whole mesh by
// a few points, which changes no force. Values on the mesh are floats or doubles, with z fastest.
#pragma once

#include "md/engine/core/totals.kernel.h"
#include "md/engine/neighbour/grid.kernel.h"
#include "md/physics/ewald/ewald.kernel.h"

BEGIN_KERNELS

typedef struct {
    double alpha;
    double fixed_point_scale;  // a GPU adds charges as integers, in any order; this many make a unit charge
    Index3 points;
    int order;
    int is_double;
} Mesh;

// For pme/patches.gpu.h: a patch has `size` points, which is its tile's and a margin on either side.
#define PATCH_PARAMETERS Grid grid, GLOBAL const uint *cell_starts, Index3 size
enum { PATCH_MARGIN = 1 };

// For pme/convolution.gpu.h.
enum { LINES_IN_GROUP = 8, MOST_LINE_POINTS = 1024 };

// The most threads in a group of either. With 256 and 384, the lines of dhfr27 take 49 and 72 us on an H200.
enum { MESH_GROUP = 512, SHARING_MESH_GROUP = 384, LINE_GROUP = 256 };

// One wave of groups in fp32 shares the compute units with the pairs, and must fit beside them. Else more threads are
// better: with 384 and 512, dhfr27 gathers in 121 and 88 us.
FUNCTION uint most_mesh_threads(Mesh mesh, uint groups, uint compute_units) {
    return mesh.is_double || groups > compute_units ? MESH_GROUP : SHARING_MESH_GROUP;
}

typedef struct {
    int first;      // point
    double offset;  // from it, in points
} GridPoint;

FUNCTION GridPoint grid_point(double fraction, int points) {
    const double along = (fraction - floor(fraction)) * points;
    const int first = min((int)along, points - 1);
    const GridPoint result = {first, along - first};
    return result;
}

// For a point less than a period past the end.
FUNCTION int wrap_point(int point, int points) {
    return point < points ? point : point - points;
}

FUNCTION Vec3 box_fractions(Atoms atoms, uint atom) {
    return lattice_coordinates(atoms.system_params->box, position_in_box(atoms, atom));
}

// `slope` is that of the potential, per point along each axis.
FUNCTION Vec3 force_from_slope(Atoms atoms, Mesh mesh, double charge, Vec3 slope) {
    const Vec3 per_period = vec3(slope.x * mesh.points.x, slope.y * mesh.points.y, slope.z * mesh.points.z);
    return -charge * lattice_gradient(atoms.system_params->box, per_period);
}

FUNCTION double get_value(Mesh mesh, GLOBAL const float* values, uint index) {
    return mesh.is_double ? ((GLOBAL const double*)values)[index] : values[index];
}

FUNCTION void set_value(Mesh mesh, GLOBAL float* values, uint index, double value) {
    if (mesh.is_double) {
        ((GLOBAL double*)values)[index] = value;
    } else {
        values[index] = (float)value;
    }
}

FUNCTION uint point_count(Mesh mesh) {
    return mesh.points.x * mesh.points.y * mesh.points.z;
}

// The spectrum of real values holds only the waves with z >= 0.
FUNCTION uint wave_count(Mesh mesh) {
    return mesh.points.x * mesh.points.y * (mesh.points.z / 2 + 1);
}

FUNCTION Index3 wave_at(Mesh mesh, uint index) {
    const int row_length = mesh.points.z / 2 + 1;
    const int row = (int)index / row_length;
    const Index3 wave = {row / mesh.points.y, row % mesh.points.y, (int)index % row_length};
    return wave;
}

FUNCTION int signed_wave(int wave, int points) {
    return 2 * wave < points ? wave : wave - points;
}

// Times pi / alpha.
FUNCTION Vec3 wave_vector(GLOBAL const SystemParams* system_params, Mesh mesh, Index3 wave) {
    const Vec3 counts = vec3(signed_wave(wave.x, mesh.points.x), signed_wave(wave.y, mesh.points.y), wave.z);
    return (3.141592653589793 / mesh.alpha) * lattice_gradient(system_params->box, counts);
}

// The potential of each wave of charge. `moduli` undoes the splines' blur, for the waves along x, then y, then z.
KERNEL void find_influence(ATOM_PARAMETERS, Mesh mesh, GLOBAL const double* moduli, double volume,
                           GLOBAL float* influence) {
    const Atoms atoms = ATOMS_AT_PARITY(0);
    FOR_EACH_ITEM (index, wave_count(mesh)) {
        const Index3 wave = wave_at(mesh, index);
        const Vec3 k = wave_vector(atoms.system_params, mesh, wave);
        const double gain =
            moduli[wave.x] * moduli[mesh.points.x + wave.y] * moduli[mesh.points.x + mesh.points.y + wave.z];
        const double scale = 3.141592653589793 / (mesh.alpha * mesh.alpha * volume);
        set_value(mesh, influence, index, index == 0 ? 0 : scale * gain * exp(-dot(k, k)) / dot(k, k));
    }
}

// Leaves the tallies at zero for the next step.
KERNEL void read_charge_sums(ATOM_PARAMETERS, Mesh mesh, GLOBAL uint64* charge_sums, GLOBAL float* values,
                             uint parity) {
    if (!needs_forces(ATOMS_AT_PARITY(parity), parity)) return;
    const double unit = 1 / mesh.fixed_point_scale;
    FOR_EACH_ITEM (index, point_count(mesh)) {
        set_value(mesh, values, index, unit * (double)(int64)charge_sums[index]);
        charge_sums[index] = 0;
    }
}

KERNEL void convolve(ATOM_PARAMETERS, Mesh mesh, GLOBAL const float* influence, GLOBAL float* spectrum, uint parity) {
    if (!needs_forces(ATOMS_AT_PARITY(parity), parity)) return;
    FOR_EACH_ITEM (index, wave_count(mesh)) {
        const double factor = get_value(mesh, influence, index);
        const double real_part = factor * get_value(mesh, spectrum, 2 * index);
        const double imaginary_part = factor * get_value(mesh, spectrum, 2 * index + 1);
        set_value(mesh, spectrum, 2 * index, real_part);
        set_value(mesh, spectrum, 2 * index + 1, imaginary_part);
    }
}

// From the spectrum of the charges.
KERNEL void measure_waves(ATOM_PARAMETERS, Mesh mesh, GLOBAL const float* influence, GLOBAL const float* spectrum,
                          GLOBAL Totals* parts) {
    const Atoms atoms = ATOMS_AT_PARITY(0);
    FOR_EACH_ITEM (part, PART_COUNT) {
        Totals totals = parts[part];
        FOR_EACH_IN_PART (index, part, wave_count(mesh)) {
            if (index == 0) continue;
            const Index3 wave = wave_at(mesh, index);
            const double real_part = get_value(mesh, spectrum, 2 * index);
            const double imaginary_part = get_value(mesh, spectrum, 2 * index + 1);
            const double energy = (wave.z == 0 ? 0.5 : 1.0) * get_value(mesh, influence, index) *
                                  (real_part * real_part + imaginary_part * imaginary_part);
            const Vec3 k = wave_vector(atoms.system_params, mesh, wave);
            totals.energies[AS_COULOMB] += energy;
            add_tensor(&totals.virial, isotropic(energy));
            add_product(&totals.virial, k, (-2 * energy * (1 + 1 / dot(k, k))) * k);
        }
        parts[part] = totals;
    }
}

END_KERNELS
