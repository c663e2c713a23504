// Square wells and shoulders: a pair energy that changes in steps at a few distances, the edges. Between two edges a
// pair flies straight. At an edge it crosses with the speed that the energy leaves it, or else is turned back.
//
// A pair's level is the number of edges that it is outside of. It follows from the distance, except just after a
// crossing, when round-off could put the pair on either side. So each edge has a tiny width. A pair meets it on coming
// to its near side, and one that is turned back has never been in doubt. One that crosses is within the edge for a
// moment, and so both spheres note their new level in their InternalState. That is lost only if each of the two
// crosses another edge in that moment.
#pragma once

#include "md/physics/collision/collision.kernel.h"

BEGIN_KERNELS

// An edge at the distance b is met from inside at b, and from outside at b (1 + 2 HALF_EDGE).
#define HALF_EDGE 1e-10

// As md::WellStep.
typedef struct {
    double distance;
    double energy;  // from the edge before, or from the cores, out to this one
} Edge;

// Those of one pair of types, by rising distance.
typedef struct {
    GLOBAL const Edge* edges;
    uint count;
} Well;

// The wells of all pairs of types. Those of the types a and b start at `starts[a * type_count + b]`.
typedef struct {
    GLOBAL const Edge* edges;
    GLOBAL const uint* starts;
    uint type_count;
} WellTable;

FUNCTION Well well_between(WellTable table, IN(Sphere) own, IN(Sphere) other) {
    GLOBAL const uint* start = table.starts + own.type * table.type_count + other.type;
    const Well well = {table.edges + start[0], start[1] - start[0]};
    return well;
}

FUNCTION double energy_on(Well well, uint level) {
    return level < well.count ? well.edges[level].energy : 0;
}

// Whether a pair is further apart than an edge's inner side, by more than so many half widths.
FUNCTION bool is_beyond(Edge edge, double half_widths, Approach approach) {
    const double distance = edge.distance * (1 + half_widths * HALF_EDGE);
    return approach.distance_squared > distance * distance;
}

FUNCTION uint level_of(Well well, IN(Sphere) own, IN(Sphere) other, Approach approach) {
    uint level = 0;
    while (level < well.count && is_beyond(well.edges[level], 3, approach)) ++level;
    if (level == well.count || !is_beyond(well.edges[level], -1, approach)) return level;

    // A note of any other level than those two is from before the state was replaced.
    const bool has_own_note = own.state->crossed_with == other.id;
    const uint noted = has_own_note ? own.state->level : other.state->level;
    if ((has_own_note || other.state->crossed_with == own.id) && (noted == level || noted == level + 1)) return noted;
    return is_beyond(well.edges[level], 1, approach) ? level + 1 : level;
}

// The distance at which a pair on this level meets the edge within, or else its cores meet.
FUNCTION double inner_bound(Well well, uint level, IN(Sphere) own, IN(Sphere) other) {
    return level > 0 ? well.edges[level - 1].distance * (1 + 2 * HALF_EDGE) : own.radius + other.radius;
}

// When two spheres part to `distance`, if that is before `horizon`: the later root of |r + v t|^2 = distance^2.
FUNCTION Moment part_to(IN(Sphere) own, IN(Sphere) other, Approach approach, double distance, double horizon) {
    const double closing = approach.closing;
    const double room = multiply_add(distance, distance, -approach.distance_squared);
    const double span = horizon - approach.start;
    if (span * multiply_add(approach.speed_squared, span, -2 * closing) <= max(room, 0.0)) return no_moment();

    const double root = sqrt(max(0.0, multiply_add(approach.speed_squared, room, closing * closing)));
    const double delay = closing > 0 ? (closing + root) / approach.speed_squared
                         : room > 0  ? room / (root - closing)
                                     : 0;
    return meeting_before(own, other, approach.start + delay, horizon);
}

// When a pair next comes to an edge or to its cores, if that is before `horizon`.
FUNCTION Moment meet_in_well(Well well, IN(Sphere) own, IN(Sphere) other, Approach approach, double horizon) {
    const uint level = level_of(well, own, other, approach);
    const Moment inward = close_in(own, other, approach, inner_bound(well, level, own, other), horizon);
    if (inward.time != NO_TIME || level == well.count) return inward;
    return part_to(own, other, approach, well.edges[level].distance, horizon);
}

// What an edge does to a pair.
typedef struct {
    double change;  // of the speed at which they part
    uint level;     // from then on
} Crossing;

// `parting` is the speed at which the two part, and `inverse_masses` the sum of theirs.
FUNCTION Crossing cross_edge(Well well, uint level, bool is_outward, double parting, double inverse_masses) {
    const uint beyond = is_outward ? level + 1 : level - 1;
    const double sign = is_outward ? 1 : -1;
    const double speed = max(0.0, sign * parting);
    const double left = speed * speed - 2 * inverse_masses * (energy_on(well, beyond) - energy_on(well, level));
    const Crossing crossing = {sign * ((left > 0 ? sqrt(left) : -speed) - speed), left > 0 ? beyond : level};
    return crossing;
}

END_KERNELS
