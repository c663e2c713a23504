// The force of one contact between soft grains, for the engine and the reference alike. It is the model of Silbert and
// others (Phys. Rev. E 64, 051302), as LAMMPS's gran/hooke/history and gran/hertz/history have it.
//
// With the overlap d, the unit normal n, the reduced mass m and the relative velocity v, Hooke's law gives
//
//   normal force       (stiffness d - m damping v.n) n
//   tangential force   -(tangential_stiffness s + m tangential_damping u)
//
// The slip u is the velocity of one surface along the other. The shear s is its integral since the contact was made:
// the contact's history. Hertz's law multiplies both forces by sqrt(d R), with the reduced radius R. By Coulomb's law
// the tangential force is at most `friction` times the normal one; where it would be more, the surfaces slide.
#pragma once

#include "kernel/dialect.h"

BEGIN_KERNELS

// The fields are those of md::ContactLaw.
typedef struct {
    double stiffness;
    double tangential_stiffness;
    double damping;
    double tangential_damping;
    double friction;
    int is_hertzian;
    int never_pulls;
} ContactParams;

// The fields are those of md::GranularWall.
typedef struct {
    StoredVec3 normal;
    double offset;
    StoredVec3 velocity;
    ContactParams law;
} GranularPlane;

// A grain's contacts stand in a row, which an entry with no partner ends.
typedef struct {
    StoredVec3 shear;
    double partner;  // a grain's id plus one, or minus one less a wall's index; zero for none
} ContactHistory;

// A contact as one of its two grains sees it.
typedef struct {
    Vec3 normal;  // towards this grain
    double overlap;
    double reduced_mass;
    double reduced_radius;
    Vec3 velocity;    // this grain's less the other's
    Vec3 rim_motion;  // the sum of radius times spin over both
} Touch;

typedef struct {
    Vec3 force;  // on this grain
    Vec3 twist;  // the torque on it, over its radius
    Vec3 shear;  // the new history
} ContactResult;

// Two grains that overlap, as the first sees them.
typedef struct {
    Vec3 way;  // to it from the other
    double radius;
    double other_radius;
    double inverse_masses;  // their sum
    Vec3 velocity;          // these two are as in Touch
    Vec3 rim_motion;
} GrainPair;

FUNCTION Touch touch_of_grains(GrainPair pair) {
    const double distance = sqrt(dot(pair.way, pair.way));
    const double reach = pair.radius + pair.other_radius;
    const Touch touch = {(1 / distance) * pair.way,
                         reach - distance,
                         1 / pair.inverse_masses,
                         pair.radius * pair.other_radius / reach,
                         pair.velocity,
                         pair.rim_motion};
    return touch;
}

FUNCTION Touch touch_of_wall(GLOBAL const GranularPlane* wall, double height, double radius, double inverse_mass,
                             Vec3 velocity, Vec3 spin) {
    const Touch touch = {
        unpack(wall->normal), radius - height, 1 / inverse_mass, radius, velocity - unpack(wall->velocity),
        radius * spin};
    return touch;
}

// `elapsed` is the time since the shear was last brought up to date: a step, or zero.
FUNCTION ContactResult contact_force(ContactParams law, Touch touch, Vec3 shear, double elapsed) {
    const Vec3 n = touch.normal;
    const double scale = law.is_hertzian ? sqrt(touch.overlap * touch.reduced_radius) : 1;
    const double parting_speed = dot(touch.velocity, n);
    double push = scale * (law.stiffness * touch.overlap - touch.reduced_mass * law.damping * parting_speed);
    if (law.never_pulls) push = max(push, 0.0);

    // The shear is kept in the plane of the contact, which turns as the grains roll over each other.
    const Vec3 slip = touch.velocity - parting_speed * n + cross(n, touch.rim_motion);
    shear = shear + elapsed * slip;
    shear = shear - (elapsed > 0 ? dot(shear, n) : 0) * n;

    const Vec3 drag = (touch.reduced_mass * law.tangential_damping) * slip;
    Vec3 rub = -scale * (law.tangential_stiffness * shear + drag);
    const double limit = law.friction * fabs(push);

    // Past the limit the surfaces slide, and the spring is let out until the force is at the limit. As in LAMMPS, a
    // spring that has not begun to stretch then leaves no force at all. There are no branches, so that a CPU can take
    // many contacts at once.
    const double compliance = law.tangential_stiffness > 0 ? 1 / law.tangential_stiffness : 0;
    const double size = sqrt(dot(rub, rub));
    const double share = size > limit ? limit / size : 1;
    const double strain = dot(shear, shear);
    const double stretches = strain > 0 ? 1 : 0;
    const double holds = max(stretches, max(size > limit ? 0.0 : 1.0, compliance > 0 ? 0.0 : 1.0));
    shear = stretches * (share * shear + ((share - 1) * compliance) * drag);
    rub = (holds * share) * rub;
    const ContactResult result = {push * n + rub, cross(rub, n), shear};
    return result;
}

// The angular acceleration of a grain whose contacts' twists add up to `twist`. Its moment of inertia is inertia m R^2.
FUNCTION Vec3 spin_acceleration(Vec3 twist, double inertia, double inverse_mass, double radius) {
    return (inverse_mass / (inertia * radius)) * twist;
}

FUNCTION double rotational_energy(Vec3 spin, double inertia, double mass, double radius) {
    return 0.5 * inertia * mass * radius * radius * dot(spin, spin);
}

END_KERNELS
