// The constraint solvers, for one constraint group at a time: SHAKE, SETTLE, and RATTLE's projection of velocities.
//
// A constraint group is a set of atoms that constraints join. It is either a star, which is a centre (atom 0) with up
// to four atoms on it, or a triangle. A link is one constraint, and leads from its tail atom to its head atom. Link k
// joins the centre to atom k + 1, except that a triangle's last link joins its atoms 1 and 2. Groups share no atoms, so
// each is solved alone. The step's kernels pass a `Shape` that is a compile-time constant, so that every loop unrolls
// and every array stays in registers.
#pragma once

#include "kernel/dialect.h"

BEGIN_KERNELS

enum { MOST_LINKS = 4, MOST_MEMBERS = 5 };

// The shapes of a group. From LONE_ATOM to STAR_4 the value is the number of links. WATER is a triangle whose atoms 1
// and 2 have the same mass and the same distance from the centre, as SETTLE requires.
enum { LONE_ATOM = 0, STAR_1, STAR_2, STAR_3, STAR_4, TRIANGLE, WATER };
typedef int Shape;

typedef struct {
    double lengths[MOST_LINKS];
    uint atoms[MOST_MEMBERS];  // ids, or local indices in the engine's list of update groups
    Shape shape;
} ConstraintGroup;

// One vector for each atom of a constraint group.
typedef struct {
    Vec3 of[MOST_MEMBERS];
} Members;

// What the solvers need of a constraint group: its present geometry, its masses, and the lengths that its links must
// have.
typedef struct {
    Members offsets;  // from the centre
    double inverse_masses[MOST_MEMBERS];
    double lengths[MOST_LINKS];
} Body;

#define FOR_EACH_MEMBER(k, shape)          \
    UNROLLED                               \
    for (int k = 0; k < MOST_MEMBERS; ++k) \
        if (k < member_count(shape))
#define FOR_EACH_LINK(k, shape)          \
    UNROLLED                             \
    for (int k = 0; k < MOST_LINKS; ++k) \
        if (k < link_count(shape))

FUNCTION int link_count(Shape shape) {
    return shape >= TRIANGLE ? 3 : shape;
}

FUNCTION int member_count(Shape shape) {
    return shape >= TRIANGLE ? 3 : shape + 1;
}

FUNCTION int tail_of(Shape shape, int link) {
    return shape >= TRIANGLE && link == 2 ? 1 : 0;
}

FUNCTION int head_of(Shape shape, int link) {
    return shape >= TRIANGLE && link == 2 ? 2 : link + 1;
}

FUNCTION Vec3 along_link(Shape shape, const Members* vectors, int link) {
    return vectors->of[head_of(shape, link)] - vectors->of[tail_of(shape, link)];
}

// How far a unit impulse along link `pushed` moves the head of `link` against its tail.
FUNCTION double coupling(Shape shape, const Body* body, int link, int pushed) {
    const int head = head_of(shape, link);
    const int tail = tail_of(shape, link);
    double sum = 0;
    if (head == head_of(shape, pushed)) sum += body->inverse_masses[head];
    if (head == tail_of(shape, pushed)) sum -= body->inverse_masses[head];
    if (tail == head_of(shape, pushed)) sum -= body->inverse_masses[tail];
    if (tail == tail_of(shape, pushed)) sum += body->inverse_masses[tail];
    return sum;
}

// The linear solve that SHAKE and RATTLE share. It finds impulses along the links of `body`, and adds their effect to
// `changes`. For each link k, the dot product of `probes[k]` with that effect, head minus tail, is `wanted[k]`.
// `wanted` is overwritten with the Lagrange multipliers.
//
// The matrix is close to a positive definite one, so Gauss-Jordan elimination needs no pivoting.
FUNCTION void push_links(Shape shape, const Body* body, const Vec3* probes, double* wanted, Members* changes) {
    double matrix[MOST_LINKS][MOST_LINKS] = {{0}};
    FOR_EACH_LINK (row, shape) {
        FOR_EACH_LINK (column, shape) {
            matrix[row][column] =
                coupling(shape, body, row, column) * dot(probes[row], along_link(shape, &body->offsets, column));
        }
    }
    FOR_EACH_LINK (pivot, shape) {
        const double inverse = fast_divide(1, matrix[pivot][pivot]);
        wanted[pivot] *= inverse;
        FOR_EACH_LINK (column, shape) matrix[pivot][column] *= inverse;
        FOR_EACH_LINK (row, shape) {
            const double factor = row == pivot ? 0 : matrix[row][pivot];
            wanted[row] -= factor * wanted[pivot];
            FOR_EACH_LINK (column, shape) matrix[row][column] -= factor * matrix[pivot][column];
        }
    }
    FOR_EACH_LINK (link, shape) {
        const Vec3 impulse = wanted[link] * along_link(shape, &body->offsets, link);
        const int head = head_of(shape, link);
        const int tail = tail_of(shape, link);
        changes->of[head] = changes->of[head] + body->inverse_masses[head] * impulse;
        changes->of[tail] = changes->of[tail] - body->inverse_masses[tail] * impulse;
    }
}

// Removes the part of `velocities` that would change the length of a link: the second half of RATTLE.
FUNCTION void project_velocities(Shape shape, const Body* body, Members* velocities) {
    Vec3 links[MOST_LINKS];
    double wanted[MOST_LINKS] = {0};
    FOR_EACH_LINK (link, shape) {
        links[link] = along_link(shape, &body->offsets, link);
        wanted[link] = -dot(links[link], along_link(shape, velocities, link));
    }
    push_links(shape, body, links, wanted, velocities);
}

// Corrects the displacements `moves` so that the links end with their lengths. It solves SHAKE's equations for all
// links at once, by Newton's method, and returns false if that does not converge.
FUNCTION bool shake(Shape shape, const Body* body, Members* moves) {
    enum { MOST_ROUNDS = 30 };
    for (int round = 0; round < MOST_ROUNDS; ++round) {
        Vec3 links[MOST_LINKS];
        double wanted[MOST_LINKS] = {0};
        bool is_close = true;
        FOR_EACH_LINK (link, shape) {
            const double square = body->lengths[link] * body->lengths[link];
            links[link] = along_link(shape, &body->offsets, link) + along_link(shape, moves, link);
            wanted[link] = 0.5 * (square - dot(links[link], links[link]));
            is_close = is_close && fabs(wanted[link]) < 1e-8 * square;
        }
        push_links(shape, body, links, wanted, moves);
        if (is_close) return true;  // the correction just made has squared the remaining error
    }
    return false;
}

FUNCTION Vec3 unit_vector(Vec3 v) {
    return fast_rsqrt(dot(v, v)) * v;
}

// Solves SHAKE's equations for a water in closed form: SETTLE (Miyamoto and Kollman, J. Comput. Chem. 13, 952). Returns
// false if the displacements are so large that there is no solution.
FUNCTION bool settle(const Body* body, Members* moves) {
    // The rigid molecule in its own plane: the centre atom is `ra` above the centre of mass, and the other two are `rb`
    // below it and `rc` to each side.
    const double light_share =
        fast_divide(body->inverse_masses[0], 2 * body->inverse_masses[0] + body->inverse_masses[1]);
    const double rc = 0.5 * body->lengths[2];
    const double height = fast_sqrt(body->lengths[0] * body->lengths[0] - rc * rc);
    const double ra = 2 * light_share * height;
    const double rb = height - ra;

    const Vec3 b0 = body->offsets.of[1];
    const Vec3 c0 = body->offsets.of[2];
    const Vec3 centre = (1 - 2 * light_share) * moves->of[0] + light_share * (b0 + moves->of[1] + c0 + moves->of[2]);
    const Vec3 a1 = moves->of[0] - centre;
    const Vec3 b1 = b0 + moves->of[1] - centre;
    const Vec3 c1 = c0 + moves->of[2] - centre;

    // The impulses lie in the molecule's plane before the step, so they do not change any atom's height over that
    // plane. That gives two of the three angles of the new orientation, phi and psi.
    const Vec3 z = unit_vector(cross(b0, c0));
    const Vec3 x = unit_vector(cross(a1, z));
    const Vec3 y = cross(z, x);
    const double sin_phi = fast_divide(dot(a1, z), ra);
    const double cos_phi = fast_sqrt(1 - sin_phi * sin_phi);
    const double sin_psi = fast_divide(dot(b1 - c1, z), 2 * rc * cos_phi);
    const double xb = -rc * fast_sqrt(1 - sin_psi * sin_psi);
    const double ya = ra * cos_phi;
    const double yb = -rb * cos_phi - rc * sin_psi * sin_phi;
    const double yc = -rb * cos_phi + rc * sin_psi * sin_phi;

    // The impulses exert no torque either, which gives the third angle: alpha sin(theta) + beta cos(theta) = gamma.
    const double alpha = xb * dot(b0 - c0, x) + yb * dot(b0, y) + yc * dot(c0, y);
    const double beta = xb * dot(c0 - b0, y) + yb * dot(b0, x) + yc * dot(c0, x);
    const double gamma = dot(cross(b0, b1) + cross(c0, c1), z);
    const double square = alpha * alpha + beta * beta;
    const double sin_theta = fast_divide(alpha * gamma - beta * fast_sqrt(square - gamma * gamma), square);
    const double cos_theta = fast_sqrt(1 - sin_theta * sin_theta);

    const Vec3 across = cos_theta * x + sin_theta * y;
    const Vec3 up = cos_theta * y - sin_theta * x;
    moves->of[0] = centre + ya * up + dot(a1, z) * z;
    moves->of[1] = centre + xb * across + yb * up + dot(b1, z) * z - b0;
    moves->of[2] = centre - xb * across + yc * up + dot(c1, z) * z - c0;
    return isfinite(cos_theta);
}

// Changes the displacements `moves` by impulses along the links as they lie before the step, so that the links have
// their lengths after it. Returns false if no such impulses are found.
FUNCTION bool constrain_moves(Shape shape, const Body* body, Members* moves) {
    return shape == WATER ? settle(body, moves) : shape == LONE_ATOM || shake(shape, body, moves);
}

// An atom's weight in a centre of mass. A frozen atom counts as all but infinitely heavy, so it is the centre of its
// group.
FUNCTION double mass_for_centre(double inverse_mass) {
    return 1 / max(inverse_mass, 1e-100);
}

// The mass-weighted mean of the members' vectors.
FUNCTION Vec3 mean_by_mass(Shape shape, const Body* body, const Members* vectors) {
    Vec3 sum = vec3(0, 0, 0);
    double total = 0;
    FOR_EACH_MEMBER (k, shape) {
        const double mass = mass_for_centre(body->inverse_masses[k]);
        sum = sum + mass * vectors->of[k];
        total += mass;
    }
    return (1 / total) * sum;
}

END_KERNELS
