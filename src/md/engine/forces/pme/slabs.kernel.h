// The kernels that move PME's mesh between the three ways in which several ranks hold it; slab_fourier.hpp names them.
// A group of threads takes one row along z at a time. Where a kernel only copies, it takes a double as two floats.
#pragma once

#include "md/engine/forces/pme/mesh.kernel.h"

BEGIN_KERNELS

// The planes of one rank's brick that lie in this rank's slab, as they stand in a message. `corner.x` counts from the
// slab's first plane.
typedef struct {
    Index3 corner;
    Index3 size;
    uint first_value;
} Piece;

// A row of a piece may wrap round along z, and so lies in up to two runs of the slab's row.
typedef struct {
    uint first_value;  // in the message
    int z;             // in the slab's row
    int count;
} Run;

// Run 0 or 1 of the piece in row number `row` of the slab. It is empty if the piece has no part in that row.
FUNCTION Run run_in_row(Mesh mesh, Piece piece, uint row, int run) {
    const int x = (int)row / mesh.points.y - piece.corner.x;
    const int y = wrap_point((int)row % mesh.points.y - piece.corner.y + mesh.points.y, mesh.points.y);
    const int before_wrap = min(piece.size.z, mesh.points.z - piece.corner.z);
    const bool is_there = x >= 0 && x < piece.size.x && y < piece.size.y;
    const Run found = {piece.first_value + (x * piece.size.y + y) * piece.size.z + run * before_wrap,
                       run == 0 ? piece.corner.z : 0,
                       !is_there  ? 0
                       : run == 0 ? before_wrap
                                  : piece.size.z - before_wrap};
    return found;
}

// Shares the items from `first` up to `end` among a group's threads, so that an item has the same thread in any range.
#define FOR_EACH_OWN(i, first, end)                                                                                \
    for (uint i = (first) + (thread_in_group() + group_size() - (first) % group_size()) % group_size(); i < (end); \
         i += group_size())

FUNCTION void copy_floats(GLOBAL const float* from, GLOBAL float* to, uint count) {
    FOR_EACH_IN_GROUP (k, count) to[k] = from[k];
}

FUNCTION uint floats_in_value(Mesh mesh) {
    return mesh.is_double ? 2 : 1;
}

#define SLAB_PARAMETERS \
    Mesh mesh, GLOBAL float *slab, uint row_count, GLOBAL const Piece *pieces, uint piece_count, GLOBAL float *message

// Sums the pieces' charges in the slab, in their order.
KERNEL void add_up_pieces(SLAB_PARAMETERS) {
    FOR_EACH_PART(row, row_count) {
        const uint64 start = (uint64)row * mesh.points.z;
        GLOBAL float* singles = slab + start;
        GLOBAL double* doubles = (GLOBAL double*)slab + start;
        FOR_EACH_OWN(z, 0, (uint)mesh.points.z) set_value(mesh, slab, start + z, 0);
        for (uint k = 0; k < 2 * piece_count; ++k) {
            const Run run = run_in_row(mesh, pieces[k / 2], row, k % 2);
            const uint first = run.z;
            const uint end = run.z + run.count;
            if (mesh.is_double) {
                FOR_EACH_OWN(z, first, end) doubles[z] += ((GLOBAL double*)message + run.first_value)[(int)z - run.z];
            } else {
                FOR_EACH_OWN(z, first, end) singles[z] += (message + run.first_value)[(int)z - run.z];
            }
        }
    }
}

// Copies the slab's potential into the pieces.
KERNEL void cut_out_pieces(SLAB_PARAMETERS) {
    const uint width = floats_in_value(mesh);
    FOR_EACH_PART(row, row_count) {
        for (uint k = 0; k < 2 * piece_count; ++k) {
            const Run run = run_in_row(mesh, pieces[k / 2], row, k % 2);
            if (run.count == 0) continue;
            copy_floats(slab + ((uint64)row * mesh.points.z + run.z) * width, message + (uint64)run.first_value * width,
                        run.count * width);
        }
    }
}

// Copies the waves of a slab of `planes` planes into a message that is grouped by rank, or with `is_unpacking` out of
// it. The ranks share out the rows along y as Communicator::share_of says.
KERNEL void group_rows_by_rank(Mesh mesh, GLOBAL float* waves, uint planes, uint ranks, int is_unpacking,
                               GLOBAL float* message) {
    const uint width = 2 * (mesh.points.z / 2 + 1) * floats_in_value(mesh);
    const uint ny = mesh.points.y;
    FOR_EACH_PART(row, planes * ny) {
        const uint rank = row % ny * ranks / ny;
        const uint first = (ny * rank + ranks - 1) / ranks;
        const uint end = (ny * (rank + 1) + ranks - 1) / ranks;
        GLOBAL float* in_slab = waves + (uint64)row * width;
        GLOBAL float* in_message =
            message + (uint64)(planes * first + row / ny * (end - first) + row % ny - first) * width;
        copy_floats(is_unpacking ? in_message : in_slab, is_unpacking ? in_slab : in_message, width);
    }
}

END_KERNELS
