// Replica exchange between neighbours (Sugita and Okamoto, Chem. Phys. Lett. 314, 141).
//
// State a gives a configuration x the weight exp(-u_a(x)), with u = (U + P V - gamma A) / kT, where the pressure P and
// the surface tension gamma count only under a barostat. Two states swap their configurations, with their boxes, by the
// Metropolis test on u_a(x_b) + u_b(x_a) - u_a(x_a) - u_b(x_b). Velocities are scaled to the new temperature, so the
// kinetic energy drops out.
#pragma once

#include <functional>
#include <vector>

#include "md/output/exchange_record.hpp"
#include "md/run/replicas/replica_set.hpp"

namespace quadrel::md {

/// The factors along x, y and z that take one box to the other, as a barostat would.
Vec3 scaling_between(const Box& from, const Box& to);

/// How the exchange gets at a replica, by its index.
struct ExchangeAccess {
    std::function<Stepper&(std::size_t)> stepper;

    /// Must have the change act on the stepper.
    std::function<void(std::size_t, std::function<void(Stepper&)>)> intervene;
};

/// Whether a round of exchanges opens the step that starts at `step`.
inline bool is_exchange_due(const ReplicaPlan& plan, std::int64_t step) {
    return plan.exchange_every > 0 && step > 0 && step % plan.exchange_every == 0;
}

/// Does that round. All replicas must be at the step, and every rank must call this.
void exchange_replicas(ReplicaSet& set, const ExchangeAccess& access, ExchangeRecord& record);

}  // namespace quadrel::md
