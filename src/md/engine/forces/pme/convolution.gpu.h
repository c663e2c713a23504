// Takes PME from the fixed-point sums of charge to the potential in three launches, on a GPU whose local memory holds a
// plane of the mesh. transform_charge_sums transforms each yz plane; convolve_lines transforms along x, multiplies by
// the influence function and transforms back along x; and transform_back transforms each plane back. An FFT library
// takes eight launches, counting the kernels between its transforms, and works even in idle step attempts.
//
// Two values that follow each other along z are taken as one complex number. So the transform C is a plain complex one
// of half the depth, and a wave of the real mesh follows from C(k) and its mirror image C(-k). A backward transform is
// the conjugate of a forward one of the conjugates, so only the forward transform is written out.
//
// The host defines POINTS_X, POINTS_Y and POINTS_Z, which equal `Mesh::points`. `roots` has four tables of the form of
// `Lines::roots`, for the lengths POINTS_X, POINTS_Y, DEPTH and POINTS_Z.
#pragma once

#include "md/engine/forces/pme/lines.gpu.h"
#include "md/engine/forces/pme/mesh.kernel.h"

// DEPTH counts the complex numbers along z. The pitch of the rows in local memory is odd, to avoid bank conflicts.
enum { DEPTH = POINTS_Z / 2, PLANE_SIZE = POINTS_Y * DEPTH, PLANE_PITCH = DEPTH | 1 };
enum { ROOTS_Y = POINTS_X, ROOTS_DEPTH = ROOTS_Y + POINTS_Y, ROOTS_Z = ROOTS_DEPTH + DEPTH };
enum { AT_ONCE = 4 };  // loads in flight together, to hide their latency

// The fixed-point sums of two neighbouring grid points along z, which make one complex number.
typedef struct ALIGNED(16) {
    int64 re, im;
} ChargeSumPair;

FUNCTION uint index_in_plane(uint index) {
    return index / DEPTH * PLANE_PITCH + index % DEPTH;
}

// Transforms a plane in local memory along z and y, and writes it to `waves` in natural order, with the imaginary parts
// times `sign`. Local memory must have space for two digit-reversal tables after the plane.
FUNCTION void transform_plane(LOCAL Complex* plane, GLOBAL const Complex* roots, real sign, GLOBAL Complex* waves) {
    const Lines rows = {plane, POINTS_Y, PLANE_PITCH, DEPTH, 1, roots + ROOTS_DEPTH};
    const Lines columns = {plane, DEPTH, 1, POINTS_Y, PLANE_PITCH, roots + ROOTS_Y};
    LOCAL ushort* y_indices = (LOCAL ushort*)(plane + POINTS_Y * PLANE_PITCH);
    LOCAL ushort* z_indices = y_indices + POINTS_Y;
    tabulate_digit_reversal(y_indices, POINTS_Y);
    tabulate_digit_reversal(z_indices, DEPTH);
    transform_lines(rows);
    transform_lines(columns);
    FOR_EACH_IN_GROUP (index, PLANE_SIZE) {
        const Complex wave = plane[y_indices[index / DEPTH] * PLANE_PITCH + z_indices[index % DEPTH]];
        waves[index] = complex_of(wave.re, sign * wave.im);
    }
    leave_together();
}

// Each group transforms one yz plane of the charges, and zeroes its fixed-point sums for the next step.
BOUNDED_KERNEL(MESH_GROUP, 2)
void transform_charge_sums(ATOM_PARAMETERS, Mesh mesh, GLOBAL const Complex* roots, GLOBAL ChargeSumPair* charge_sums,
                           GLOBAL Complex* waves, uint parity WITH_LOCAL_MEMORY) {
    await_earlier();
    if (!needs_forces(ATOMS_AT_PARITY(parity), parity)) return;
    LOCAL Complex* plane = (LOCAL Complex*)local_memory;
    const real unit = (real)(1 / mesh.fixed_point_scale);
    const ChargeSumPair zero = {0, 0};
    charge_sums += group_index() * PLANE_SIZE;
    for (uint first = thread_in_group(); first < PLANE_SIZE; first += AT_ONCE * group_size()) {
        ChargeSumPair pairs[AT_ONCE];
        UNROLLED
        for (uint k = 0; k < AT_ONCE; ++k) {
            if (first + k * group_size() < PLANE_SIZE) pairs[k] = charge_sums[first + k * group_size()];
        }
        UNROLLED
        for (uint k = 0; k < AT_ONCE; ++k) {
            const uint index = first + k * group_size();
            if (index >= PLANE_SIZE) continue;
            plane[index_in_plane(index)] = complex_of(unit * (real)pairs[k].re, unit * (real)pairs[k].im);
            charge_sums[index] = zero;
        }
    }
    transform_plane(plane, roots, 1, waves + group_index() * PLANE_SIZE);
}

// A group of convolve_lines has LINES_IN_GROUP lines along x, with y from 0 to POINTS_Y / 2, and after them their
// mirror images, which lie at -y and -z.
enum { LINE_COUNT = 2 * LINES_IN_GROUP, LINE_PITCH = POINTS_X | 1, HALF_SIZE = (POINTS_Y / 2 + 1) * DEPTH };

typedef struct {
    uint y, z;
    bool is_own;  // false for a duplicate, whose results are not stored
} Line;

FUNCTION uint mirrored(uint wave, uint count) {
    return wave == 0 ? 0 : count - wave;
}

// Which line of the mesh is the group's line number `line`. Duplicates arise past the end of the last group's lines,
// and for mirror images at y = 0 and y = POINTS_Y / 2, as every line there is also among some group's first lines.
FUNCTION Line line_at(uint line) {
    const uint wanted = group_index() * LINES_IN_GROUP + line % LINES_IN_GROUP;
    const uint index = min(wanted, (uint)HALF_SIZE - 1);
    const Line first = {index / DEPTH, index % DEPTH, index == wanted};
    const uint y = mirrored(first.y, POINTS_Y);
    const Line image = {y, mirrored(first.z, DEPTH), first.is_own && y != first.y};
    return line < LINES_IN_GROUP ? first : image;
}

// The index of a wave in the spectrum or the influence function, which are laid out as wave_at in mesh.kernel.h says.
FUNCTION uint wave_index(uint x, uint y, uint z) {
    return (x * POINTS_Y + y) * (DEPTH + 1) + z;
}

// Stores the waves of the real mesh that follow from `own` = C(k) and `opposite` = C*(-k). The even and the odd values
// along z have the transforms E = (C(k) + C*(-k)) / 2 and O = (C(k) - C*(-k)) / 2i. The real mesh has E + w O at k, and
// E - w O at DEPTH further along z, where w = `root` = exp(-2 pi i k_z / POINTS_Z).
FUNCTION void note_waves(GLOBAL Complex* spectrum, uint x, Line line, Complex own, Complex opposite, Complex root) {
    const Complex even = plus_multiple(complex_of(own.re / 2, own.im / 2), (real)0.5, opposite);
    const Complex odd = product(root, times_i(plus_multiple(even, -1, own)));
    spectrum[wave_index(x, line.y, line.z)] = plus_multiple(even, 1, odd);
    if (line.z == 0) spectrum[wave_index(x, line.y, DEPTH)] = plus_multiple(even, -1, odd);
}

// Applies the influence function without unpacking the real mesh's waves. When the waves E + w O and E - w O of
// note_waves are multiplied by their influences a and b, C(k) becomes
// (a + b + (a - b) Im w) C(k) + i (a - b) Re w C*(-k).
FUNCTION Complex influenced(Complex own, Complex opposite, Complex root, real a, real b) {
    const real gain = a + b + (a - b) * root.im;
    return plus_multiple(complex_of(gain * own.re, gain * own.im), (a - b) * root.re, times_i(opposite));
}

// Transforms `waves` along x, applies the influence function, and transforms back along x. `conjugates` gets the
// complex conjugate of the result, ready for transform_back. Only a measurement fills `spectrum`, with the waves of the
// charges. The size of a group must be a multiple of LINE_COUNT.
BOUNDED_KERNEL(MESH_GROUP, 2)
void convolve_lines(ATOM_PARAMETERS, Mesh mesh, GLOBAL const Complex* roots, GLOBAL const real* influence,
                    GLOBAL const Complex* waves, GLOBAL Complex* conjugates, GLOBAL Complex* spectrum,
                    uint parity WITH_LOCAL_MEMORY) {
    await_earlier();
    if (!needs_forces(ATOMS_AT_PARITY(parity), parity)) return;
    const Lines charges = {(LOCAL Complex*)local_memory, LINE_COUNT, LINE_PITCH, POINTS_X, 1, roots};
    const Lines potentials = {charges.points + LINE_COUNT * LINE_PITCH, LINE_COUNT, LINE_PITCH, POINTS_X, 1, roots};
    LOCAL ushort* digit_reversal = (LOCAL ushort*)(potentials.points + LINE_COUNT * LINE_PITCH);
    tabulate_digit_reversal(digit_reversal, POINTS_X);

    const uint index = thread_in_group() % LINE_COUNT;
    const uint first_x = thread_in_group() / LINE_COUNT;
    const uint x_step = group_size() / LINE_COUNT;
    const Line line = line_at(index);
    LOCAL Complex* own = charges.points + index * LINE_PITCH;
    LOCAL const Complex* image = charges.points + (index ^ LINES_IN_GROUP) * LINE_PITCH;
    LOCAL Complex* result = potentials.points + index * LINE_PITCH;

    // Each wave's two influences are fetched along with it, and kept in `result` until the result replaces them.
#pragma unroll 4
    for (uint x = first_x; x < POINTS_X; x += x_step) {
        own[x] = waves[x * PLANE_SIZE + line.y * DEPTH + line.z];
        result[x] =
            complex_of(influence[wave_index(x, line.y, line.z)],
                       influence[wave_index(mirrored(x, POINTS_X), mirrored(line.y, POINTS_Y), DEPTH - line.z)]);
    }
    transform_lines(charges);

    const Complex root = roots[ROOTS_Z + line.z];
    for (uint x = first_x; x < POINTS_X; x += x_step) {
        const Complex wave = own[digit_reversal[x]];
        const Complex opposite = conjugate(image[digit_reversal[mirrored(x, POINTS_X)]]);
        if (parity == MEASURING && line.is_own) note_waves(spectrum, x, line, wave, opposite, root);
        result[x] = conjugate(influenced(wave, opposite, root, result[x].re, result[x].im));
    }
    transform_lines(potentials);

    for (uint x = first_x; line.is_own && x < POINTS_X; x += x_step)
        conjugates[x * PLANE_SIZE + line.y * DEPTH + line.z] = result[digit_reversal[x]];
    leave_together();
}

// Each group transforms one yz plane back, in place, so that `conjugates` ends up as the real mesh of the potential.
BOUNDED_KERNEL(MESH_GROUP, 2)
void transform_back(ATOM_PARAMETERS, Mesh mesh, GLOBAL const Complex* roots, GLOBAL Complex* conjugates,
                    uint parity WITH_LOCAL_MEMORY) {
    await_earlier();
    if (!needs_forces(ATOMS_AT_PARITY(parity), parity)) return;
    LOCAL Complex* plane = (LOCAL Complex*)local_memory;
    conjugates += group_index() * PLANE_SIZE;
#pragma unroll 4
    FOR_EACH_IN_GROUP (index, PLANE_SIZE) plane[index_in_plane(index)] = conjugates[index];
    transform_plane(plane, roots, -1, conjugates);
}
