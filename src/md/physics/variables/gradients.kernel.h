// The value and the gradient of each kind of collective variable, for the engine and the reference alike.
//
// Every kind depends on its atoms only through a few sums over each group, the group's moments. So the work has three
// parts: sum the moments, work out the variable from them, and hand each atom its share of the gradient.
#pragma once

#include "md/physics/bonded/restraints.kernel.h"
#include "md/physics/lattice.kernel.h"
#include "md/physics/variables/best_fit.kernel.h"

BEGIN_KERNELS

// In the order of md::VariableKind.
enum { DISTANCE_VARIABLE, ANGLE_VARIABLE, DIHEDRAL_VARIABLE, RMSD_VARIABLE, GYRATION_VARIABLE };

typedef struct {
    int kind;
    uint first_group;
    uint axes;                 // of a distance; all three for the other kinds
    uint is_biased;            // whether a force follows from it
    double reference_squares;  // of an RMSD: the mean of b^2
} VariableParams;

// An atom of a group. The weights w of a group add up to 1.
typedef struct {
    double weight;
    StoredVec3 reference;  // of an RMSD: the atom's reference position b, counted from the mean
    uint id;
    uint group;
} GroupMember;

// Sums over a group's unwrapped positions r. It holds nothing but doubles.
typedef struct {
    StoredVec3 centre;       // of w r
    double squares;          // of w r^2
    StoredVec3 products[3];  // of w b (x) r, by rows
} GroupMoments;

// The gradient of a variable by a member's position is w (shared + stretch r + turn b).
typedef struct {
    StoredVec3 shared;
    double stretch;
    StoredVec3 turn[3];

    // The member's lever arm in the virial is r - origin, along `axes`. So the arms of all groups count from the
    // first group's centre, by the nearest images.
    StoredVec3 origin;
    uint axes;
    uint variable;
} GroupGradient;

typedef struct {
    double value;
    bool nears_half_box;  // another image of a group is about to become the nearest, so the value would jump
} VariableValue;

FUNCTION void add_to_moments(GroupMoments* sums, GroupMember member, Vec3 position) {
    const Vec3 weighted = member.weight * position;
    sums->centre = pack(unpack(sums->centre) + weighted);
    sums->squares += dot(weighted, position);
    sums->products[0] = pack(unpack(sums->products[0]) + member.reference.x * weighted);
    sums->products[1] = pack(unpack(sums->products[1]) + member.reference.y * weighted);
    sums->products[2] = pack(unpack(sums->products[2]) + member.reference.z * weighted);
}

FUNCTION Vec3 gradient_at(GLOBAL const GroupGradient* gradient, GroupMember member, Vec3 position) {
    const Vec3 b = unpack(member.reference);
    const Vec3 turned =
        vec3(dot(unpack(gradient->turn[0]), b), dot(unpack(gradient->turn[1]), b), dot(unpack(gradient->turn[2]), b));
    return member.weight * (unpack(gradient->shared) + gradient->stretch * position + turned);
}

FUNCTION Vec3 lever_at(GLOBAL const GroupGradient* gradient, Vec3 position) {
    return along_axes(gradient->axes, position - unpack(gradient->origin));
}

// A box vector that has no part along `axes` changes nothing, whichever image is the nearest along it.
FUNCTION bool nears_half_period(double fraction, StoredVec3 box_vector, uint axes) {
    const Vec3 jump = along_axes(axes, unpack(box_vector));
    return fabs(fraction) > 0.49 && dot(jump, jump) > 0;
}

// A distance, an angle or a dihedral: a function of the legs from each group's centre to the next.
FUNCTION VariableValue measure_centres(VariableParams variable, Lattice box, GLOBAL const GroupMoments* moments,
                                       GLOBAL GroupGradient* gradients) {
    const int groups = 2 + variable.kind - DISTANCE_VARIABLE;
    const Vec3 none = vec3(0, 0, 0);
    VariableValue result = {0, false};
    Vec3 legs[3] = {none, none, none};
    Vec3 arm = none;
    gradients[0].origin = moments[0].centre;
    UNROLLED
    for (int leg = 0; leg < 3; ++leg) {
        if (leg + 1 >= groups) continue;
        legs[leg] = nearest_image(box, unpack(moments[leg + 1].centre) - unpack(moments[leg].centre));
        arm = arm + legs[leg];
        gradients[leg + 1].origin = pack(unpack(moments[leg + 1].centre) - arm);
        const Vec3 s = lattice_coordinates(box, legs[leg]);
        result.nears_half_box |= nears_half_period(s.x, box.a, variable.axes) ||
                                 nears_half_period(s.y, box.b, variable.axes) ||
                                 nears_half_period(s.z, box.c, variable.axes);
    }

    // The gradient is the force of a potential that falls by 1 for each unit of the variable.
    TermResult falling;
    if (variable.kind == DISTANCE_VARIABLE) {
        const Vec3 leg = along_axes(variable.axes, legs[0]);
        const bool has_sign = (variable.axes & (variable.axes - 1)) == 0;
        const Vec3 direction = has_sign ? along_axes(variable.axes, vec3(1, 1, 1)) : finite_rsqrt(dot(leg, leg)) * leg;
        result.value = dot(leg, direction);
        falling = central_forces(0, 1, direction);
    } else if (variable.kind == ANGLE_VARIABLE) {
        result.value = angle_between(legs[0], legs[1]);
        const AngleParams one_radian_short = {1, result.value + 1};
        falling = angle_forces(one_radian_short, legs[0], legs[1]);
    } else {
        const Dihedral dihedral = dihedral_of(legs[0], legs[1], legs[2]);
        result.value = atan2(dihedral.angle.sine, dihedral.angle.cosine);
        falling = twisting_forces(0, -1, dihedral);
    }
    UNROLLED
    for (int group = 0; group < 4; ++group) {
        if (group < groups) gradients[group].shared = pack(falling.forces[group]);
    }
    return result;
}

// The radius of gyration is the root of the mean of (r - centre)^2, and the RMSD that of (r - centre - R b)^2 for the
// best rotation R. Being the best, R adds nothing to the gradient as it changes.
FUNCTION VariableValue measure_shape(VariableParams variable, GLOBAL const GroupMoments* moments,
                                     GLOBAL GroupGradient* gradient) {
    const Vec3 centre = unpack(moments->centre);
    double square = moments->squares - dot(centre, centre);
    BestFit fit = ALL_ZERO;
    if (variable.kind == RMSD_VARIABLE) {
        fit = best_fit(unpack(moments->products[0]), unpack(moments->products[1]), unpack(moments->products[2]));
        square += variable.reference_squares - 2 * fit.overlap;
    }

    // What is lost in the round-off of the sums counts as zero, where the gradient has no direction.
    const VariableValue result = {square > 1e-13 * moments->squares ? sqrt(square) : 0, false};
    const double inverse = result.value > 0 ? 1 / result.value : 0;
    gradient->shared = pack(-inverse * centre);
    gradient->stretch = inverse;
    UNROLLED
    for (int row = 0; row < 3; ++row) gradient->turn[row] = pack(-inverse * fit.rotation[row]);
    gradient->origin = moments->centre;
    return result;
}

// `moments` and `gradients` are those of all groups. It sets only those parts of a gradient that its kind has.
FUNCTION VariableValue measure_variable(VariableParams variable, Lattice box, GLOBAL const GroupMoments* moments,
                                        GLOBAL GroupGradient* gradients) {
    const uint first = variable.first_group;
    return variable.kind >= RMSD_VARIABLE ? measure_shape(variable, moments + first, gradients + first)
                                          : measure_centres(variable, box, moments + first, gradients + first);
}

END_KERNELS
