// Replica exchange between neighbours (Sugita and Okamoto, Chem. Phys. Lett. 314, 141).
//
// State a gives a configuration x the weight exp(-u_a(x)), with u = (U + P V - gamma A) / kT, where the pressure P and
// the surface tension gamma count only under a barostat. Two states swap their configurations, with their boxes, by the
// Metropolis test on u_a(x_b) + u_b(x_a) - u_a(x_a) - u_b(x_b). Velocities are scaled to the new temperature, so the
// kinetic energy drops out.
#pragma once

#include "md/output/exchange_record.hpp"
#include "md/run/replicas/rounds.hpp"

namespace quadrel::md {

/// The factors along x, y and z that take one box to the other, as a barostat would.
Vec3 scaling_between(const Box& from, const Box& to);

/// Does a round of exchanges. All replicas must be at one step, and every rank must call this.
void exchange_replicas(ReplicaSet& set, const RoundAccess& access, ExchangeRecord& record);

}  // namespace quadrel::md
