// Smooth particle-mesh Ewald (Essmann et al., J. Chem. Phys. 103, 8577): the description of the mesh, and the kernels
// that work on its spectrum. A "wave" is one Fourier component, or k-vector. particle_mesh.hpp puts the launches
// together.
//
// A charge is spread over `order` grid points along each axis, from the point below it upwards, and not centred on it.
// That shifts the whole mesh by a few points, which changes no force. Values on the mesh are floats or doubles, and z
// runs fastest.
#pragma once

#include "md/engine/core/totals.kernel.h"
#include "md/engine/neighbour/grid.kernel.h"
#include "md/physics/ewald/ewald.kernel.h"

BEGIN_KERNELS

typedef struct {
    double alpha;              // Ewald's splitting parameter, in inverse length
    double fixed_point_scale;  // counts per unit charge; a GPU sums charges in fixed point, so order does not matter
    Index3 points;
    int order;  // of the B-splines
    int is_double;

    // One rank has all of the mesh and of its spectrum. A rank among several spreads and gathers on its brick: a block
    // of so many points from `corner` on, which may wrap round. Of the spectrum it has some rows along y.
    Index3 corner;
    Index3 brick;
    int first_row;
    int rows;
} Mesh;

// For patches.gpu.h. `size` is the number of grid points in a patch along each axis. A patch covers the points that the
// atoms of a tile reach, and PATCH_MARGIN more on either side for atoms that have moved since the sort.
#define PATCH_PARAMETERS Grid grid, GLOBAL const uint *cell_starts, Index3 size
enum { PATCH_MARGIN = 1 };

// For convolution.gpu.h: how many lines along x a group transforms (besides their mirror images), and the most points
// that the mesh may have along any axis.
enum { LINES_IN_GROUP = 8, MOST_LINE_POINTS = 1024 };

// The most threads in a group of the kernels in patches.gpu.h and convolution.gpu.h. LINE_GROUP is for convolve_lines:
// with 256 and 384 threads, that kernel takes 49 and 72 us for the benchmark dhfr27 on an H200.
enum { MESH_GROUP = 512, SHARING_MESH_GROUP = 384, LINE_GROUP = 256 };

// An fp32 launch with at most one group per compute unit shares the units with the pair kernel, so its groups must be
// small enough to fit beside that kernel's.
FUNCTION uint most_mesh_threads(Mesh mesh, uint groups, uint compute_units) {
    return mesh.is_double || groups > compute_units ? MESH_GROUP : SHARING_MESH_GROUP;
}

// Where an atom lies on the mesh, along one axis.
typedef struct {
    int first;      // the grid point at or below the atom
    double offset;  // from that point to the atom, in grid spacings
} GridPoint;

FUNCTION GridPoint grid_point(double fraction, int points) {
    const double along = (fraction - floor(fraction)) * points;
    const int first = min((int)along, points - 1);
    const GridPoint result = {first, along - first};
    return result;
}

// Wraps the index of a grid point into the mesh. It must lie from 0 to 2 `points` - 1.
FUNCTION int wrap_point(int point, int points) {
    return point < points ? point : point - points;
}

// The index in the brick of a grid point, along one axis. A rank's own atoms reach no point outside its brick. If one
// has blown up, the result is at least safe to use.
FUNCTION int in_brick(int point, int corner, int points, int brick) {
    return min(wrap_point(point - corner + points, points), brick - 1);
}

FUNCTION Vec3 box_fractions(Atoms atoms, uint atom) {
    return lattice_coordinates(atoms.system_params->box, position_in_box(atoms, atom));
}

// The force on a charge. `slope` is the derivative of the potential along each axis of the mesh, per grid spacing.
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

// The points and the waves that this rank has.
FUNCTION uint point_count(Mesh mesh) {
    return mesh.brick.x * mesh.brick.y * mesh.brick.z;
}

// The spectrum of real values holds only the waves with z >= 0.
FUNCTION uint wave_count(Mesh mesh) {
    return mesh.points.x * mesh.rows * (mesh.points.z / 2 + 1);
}

FUNCTION Index3 wave_at(Mesh mesh, uint index) {
    const int row_length = mesh.points.z / 2 + 1;
    const int row = (int)index / row_length;
    const Index3 wave = {row / mesh.rows, mesh.first_row + row % mesh.rows, (int)index % row_length};
    return wave;
}

FUNCTION bool is_constant_wave(Mesh mesh, uint index) {
    return index == 0 && mesh.first_row == 0;
}

FUNCTION int signed_wave(int wave, int points) {
    return 2 * wave < points ? wave : wave - points;
}

// The wave's reciprocal-lattice vector m (with no factor of 2 pi), times pi / alpha. Ewald's Gaussian is then
// exp(-k^2).
FUNCTION Vec3 wave_vector(GLOBAL const SystemParams* system_params, Mesh mesh, Index3 wave) {
    const Vec3 counts = vec3(signed_wave(wave.x, mesh.points.x), signed_wave(wave.y, mesh.points.y), wave.z);
    return (3.141592653589793 / mesh.alpha) * lattice_gradient(system_params->box, counts);
}

// Tabulates the influence function, which turns each wave of charge into a wave of potential: B(m) exp(-pi^2 m^2 /
// alpha^2) / (pi V m^2), and zero for m = 0. B is the product of three B-spline moduli, which undo the splines' blur.
// `moduli` has those for the waves along x, then y, then z.
KERNEL void find_influence(ATOM_PARAMETERS, Mesh mesh, GLOBAL const double* moduli, GLOBAL float* influence) {
    const Atoms atoms = ATOMS_AT_PARITY(0);
    FOR_EACH_ITEM (index, wave_count(mesh)) {
        const Index3 wave = wave_at(mesh, index);
        const Vec3 k = wave_vector(atoms.system_params, mesh, wave);
        const double gain =
            moduli[wave.x] * moduli[mesh.points.x + wave.y] * moduli[mesh.points.x + mesh.points.y + wave.z];
        const double scale = 3.141592653589793 / (mesh.alpha * mesh.alpha * system_params->volume);
        set_value(mesh, influence, index,
                  is_constant_wave(mesh, index) ? 0 : scale * gain * exp(-dot(k, k)) / dot(k, k));
    }
}

// Converts the fixed-point sums of charge to the reals that an FFT takes, and zeroes the sums for the next step.
KERNEL void read_charge_sums(ATOM_PARAMETERS, Mesh mesh, GLOBAL uint64* charge_sums, GLOBAL float* values,
                             uint parity) {
    if (!needs_forces(ATOMS_AT_PARITY(parity), parity)) return;
    const double unit = 1 / mesh.fixed_point_scale;
    FOR_EACH_ITEM (index, point_count(mesh)) {
        set_value(mesh, values, index, unit * (double)(int64)charge_sums[index]);
        charge_sums[index] = 0;
    }
}

// Turns the spectrum of the charges into that of the potential, in place.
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

// Sums the reciprocal-space energy and virial in `parts`. `spectrum` must be that of the charges, so this kernel runs
// before convolve. A wave with z > 0 counts twice, as it also stands for its mirror image, which is not stored.
//
// The wave m = 0 stands for the two terms that give no force: the self-energy of each charge is subtracted, and a
// uniform background cancels any net charge.
GROUP_KERNEL(SUM_GROUP)
void measure_waves(ATOM_PARAMETERS, Mesh mesh, GLOBAL const float* influence, GLOBAL const float* spectrum,
                   double net_charge, double squared_charges, GLOBAL TermSums* parts,
                   uint part_count WITH_LOCAL_MEMORY) {
    const Atoms atoms = ATOMS_AT_PARITY(0);
    const double pi = 3.141592653589793;
    FOR_EACH_PART(part, part_count) {
        TermSums sums = ALL_ZERO;
        FOR_EACH_IN_PART (index, part, part_count, wave_count(mesh)) {
            if (is_constant_wave(mesh, index)) {
                const double background =
                    -pi * net_charge * net_charge / (2 * system_params->volume * mesh.alpha * mesh.alpha);
                sums.energies[0] += background - mesh.alpha / sqrt(pi) * squared_charges;
                add_tensor(&sums.virial, isotropic(background));
                continue;
            }
            const Index3 wave = wave_at(mesh, index);
            const double real_part = get_value(mesh, spectrum, 2 * index);
            const double imaginary_part = get_value(mesh, spectrum, 2 * index + 1);
            const double energy = (wave.z == 0 ? 0.5 : 1.0) * get_value(mesh, influence, index) *
                                  (real_part * real_part + imaginary_part * imaginary_part);
            const Vec3 k = wave_vector(atoms.system_params, mesh, wave);
            sums.energies[0] += energy;
            add_tensor(&sums.virial, isotropic(energy));
            add_product(&sums.virial, k, (-2 * energy * (1 + 1 / dot(k, k))) * k);
        }
        STORE_GROUP_SUMS(sums, parts + part);
    }
}

END_KERNELS
