// The rotation that lays one set of points best onto another, by Horn's quaternion method (J. Opt. Soc. Am. A 4, 629).
//
// Let the points a and b count from their means. The sum of |a - R b|^2 is that of a^2 + b^2, less twice the overlap,
// which is the sum of a . (R b). The most overlap that a proper rotation R can give is the largest eigenvalue of a
// 4 x 4 matrix, and its eigenvector is the quaternion of R.
#pragma once

#include "kernel/dialect.h"

BEGIN_KERNELS

typedef struct {
    double of[4][4];
} Matrix4;

typedef struct {
    double overlap;
    Vec3 rotation[3];  // by rows
} BestFit;

// Turns the columns p and q of a matrix by the angle with this cosine and sine.
FUNCTION void turn_columns(Matrix4* matrix, int p, int q, double cosine, double sine) {
    UNROLLED
    for (int row = 0; row < 4; ++row) {
        const double first = matrix->of[row][p];
        matrix->of[row][p] = cosine * first - sine * matrix->of[row][q];
        matrix->of[row][q] = sine * first + cosine * matrix->of[row][q];
    }
}

FUNCTION Matrix4 transposed(Matrix4 matrix) {
    Matrix4 result;
    UNROLLED
    for (int index = 0; index < 16; ++index) result.of[index / 4][index % 4] = matrix.of[index % 4][index / 4];
    return result;
}

// One rotation of Jacobi's method, which clears the element (p, q) of a symmetric matrix. Returns false if that was as
// good as zero already.
FUNCTION bool clear_element(Matrix4* matrix, Matrix4* eigenvectors, int p, int q) {
    const double element = matrix->of[p][q];
    if (!(fabs(element) > 1e-17 * (fabs(matrix->of[p][p]) + fabs(matrix->of[q][q])))) return false;
    const double gap = matrix->of[q][q] - matrix->of[p][p];
    const double tangent = 2 * element / (gap + copysign(sqrt(gap * gap + 4 * element * element), gap));
    const double cosine = rsqrt(1 + tangent * tangent);
    turn_columns(matrix, p, q, cosine, tangent * cosine);
    *matrix = transposed(*matrix);
    turn_columns(matrix, p, q, cosine, tangent * cosine);
    matrix->of[p][q] = matrix->of[q][p] = 0;
    turn_columns(eigenvectors, p, q, cosine, tangent * cosine);
    return true;
}

// `x`, `y` and `z` are the rows of the sum of b (x) a. Jacobi's method stays accurate where eigenvalues coincide, as
// they do for points on a line, and reaches round-off in a few sweeps.
FUNCTION BestFit best_fit(Vec3 x, Vec3 y, Vec3 z) {
    enum { MOST_SWEEPS = 12 };
    Matrix4 matrix = {{{x.x + y.y + z.z, y.z - z.y, z.x - x.z, x.y - y.x},
                       {y.z - z.y, x.x - y.y - z.z, x.y + y.x, z.x + x.z},
                       {z.x - x.z, x.y + y.x, y.y - x.x - z.z, y.z + z.y},
                       {x.y - y.x, z.x + x.z, y.z + z.y, z.z - x.x - y.y}}};
    Matrix4 eigenvectors = {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}}};
    bool has_turned = true;
    for (int sweep = 0; sweep < MOST_SWEEPS && has_turned; ++sweep) {
        has_turned = false;
        UNROLLED
        for (int pair = 0; pair < 16; ++pair) {
            if (pair / 4 < pair % 4) has_turned |= clear_element(&matrix, &eigenvectors, pair / 4, pair % 4);
        }
    }

    BestFit fit;
    double w = 1;
    Vec3 v = vec3(0, 0, 0);
    UNROLLED
    for (int k = 0; k < 4; ++k) {
        if (k > 0 && !(matrix.of[k][k] > fit.overlap)) continue;
        fit.overlap = matrix.of[k][k];
        w = eigenvectors.of[0][k];
        v = vec3(eigenvectors.of[1][k], eigenvectors.of[2][k], eigenvectors.of[3][k]);
    }
    const double diagonal = w * w - dot(v, v);
    fit.rotation[0] = 2 * v.x * v + vec3(diagonal, -2 * w * v.z, 2 * w * v.y);
    fit.rotation[1] = 2 * v.y * v + vec3(2 * w * v.z, diagonal, -2 * w * v.x);
    fit.rotation[2] = 2 * v.z * v + vec3(-2 * w * v.y, 2 * w * v.x, diagonal);
    return fit;
}

END_KERNELS
