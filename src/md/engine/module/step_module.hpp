#pragma once

#include <cstdint>
#include <optional>

#include "md/engine/core/device_totals.hpp"
#include "md/engine/core/fixed_point_forces.hpp"
#include "md/engine/core/observation_request.hpp"
#include "md/engine/forces/pair/pair_loop.hpp"
#include "md/engine/forces/pair/pair_method.hpp"
#include "md/engine/neighbour/cells.hpp"
#include "md/engine/neighbour/device_box.hpp"
#include "md/model/dynamics.hpp"

namespace quadrel::md {

/// What a new plan gives the modules. It all lasts until the next plan.
struct ModulePlan {
    Box box;                       ///< the box that the plan was made for
    const Cells* cells = nullptr;  ///< null if nothing needs cells
    PairSearch pairs;
    const PairMethod& pair_method;
    const FixedPointForceBuffer& fixed_point;  ///< the accumulators of half lists; empty with other lists
};

/// A part of the step beyond the pair forces and the fused integrator, with buffers of its own: the step of molecules,
/// or the flight of hard spheres. The engine calls its modules in their order, and knows none of them by name;
/// driver/engine_parts.cpp chooses them.
///
/// A module makes launches, and mostly leaves it to the engine to run them. Before a call that may replace a module's
/// buffers (`adopt` and `reserve`), the engine drops all launches that it holds.
class StepModule {
public:
    StepModule() = default;
    StepModule(const StepModule&) = delete;
    StepModule& operator=(const StepModule&) = delete;
    virtual ~StepModule() = default;

    // The plan, and memory.

    /// None if the module needs no cells. At most one module has a request.
    [[nodiscard]] virtual std::optional<CellRequest> cell_request() const { return {}; }

    /// Called before a plan is made, and with the plan.
    virtual void release() {}
    virtual void adopt(const ModulePlan& plan) = 0;

    /// Whether the overflow that `control` reports calls for a new plan, and not just for larger buffers. The answer
    /// must not depend on the buffers' sizes, which would then change a trajectory.
    virtual bool has_outgrown_plan(const kernels::StepControl& /*control*/) { return false; }

    /// Enlarges the buffers that `control` reports as too small.
    virtual void reserve(const kernels::StepControl& /*control*/) {}

    /// The device memory that the module takes in this box beside its per-atom fields, once it has made the room that
    /// `control` asks for.
    [[nodiscard]] virtual double bytes_for(const Box& box, const kernels::StepControl& control) const = 0;

    // The atoms' order and positions.

    /// Called before the host loads a state from outside, which the last step does not lead to.
    virtual void take_new_state() {}

    /// Called after the host has loaded the atoms, before any rebuild.
    virtual void after_loading() {}

    /// On several ranks, fetches the topology of the atoms with these ids; see `Domain::renew_residents`. All ranks
    /// call this together, before a sort.
    virtual void take_residents(const std::vector<std::uint32_t>& /*ids*/) {}

    /// The launch that follows the sort in a rebuild. On one rank, those of all modules run at the same time.
    [[nodiscard]] virtual device::Launch after_sort() = 0;

    /// The launch that sets those positions which follow from the positions of other atoms; none if there are none.
    [[nodiscard]] virtual std::optional<device::Launch> derive_positions() const { return {}; }

    /// The launches before the positions are scaled with the box, and after any change of the box.
    [[nodiscard]] virtual device::Launch before_scaling(const DeviceBox& /*box*/) const { return {}; }
    [[nodiscard]] virtual device::Launch follow_box() const { return {}; }

    // Steps and measurements.

    /// Takes the parameters that change from one stage to the next.
    virtual void start(const Dynamics& /*dynamics*/) {}

    /// Has the hard cores swell by `factor` over the next step; see `Engine::squeeze`.
    virtual void grow_cores(double /*factor*/) {}

    /// Whether its launches have host callbacks even on one rank; see `ForceTerm::has_host_callbacks`.
    [[nodiscard]] virtual bool has_host_callbacks() const { return false; }

    /// Whether the module drifts the atoms and moves the clock on, so that the integrator only kicks. The clock then
    /// stays in its first counter, and a step may take several attempts.
    [[nodiscard]] virtual bool does_the_drift() const { return false; }

    /// Wraps `so_far`, which is a step attempt's pair launch and what earlier modules have made of it. `beside_forces`
    /// changes only velocities or the clock, and is empty unless the module is the only one and does the kick; it must
    /// then run before that kick, and on several ranks after all forces. `step` counts only on several ranks, where it
    /// is the step that the attempt starts from.
    [[nodiscard]] virtual device::Launch attempt(device::Launch so_far, const device::Launch& beside_forces,
                                                 std::uint32_t parity, std::int64_t step) = 0;

    /// The rest of a step attempt of parity 0 on one rank, for a module that does the kick, when a measurement has left
    /// the total forces in `Atoms::forces`.
    [[nodiscard]] virtual device::Launch step_from_measurement() const { return {}; }

    /// Called after a measurement, just before the velocities are brought from the half step to the full one. The
    /// module does the same with whatever else it keeps half a step behind.
    virtual void finish_half_kick() {}

    /// Wraps the launches of a measurement as `attempt` does those of a step. `after_pairs` is a host callback or
    /// nothing. A module that uses the pair forces runs it first, once they are found.
    [[nodiscard]] virtual device::Launch measure(device::Launch so_far, const device::Launch& /*after_pairs*/,
                                                 const DeviceTotals& /*totals*/) const {
        return so_far;
    }

    /// Adds the module's part to a measurement whose launches have left `totals`. All ranks call this together.
    virtual void add_to(Measurement& measurement, const kernels::Totals& totals) const = 0;

    /// Whether `add_to` needs more than `totals`, so that it must be called at the step that was measured.
    [[nodiscard]] virtual bool measures_on_host() const { return false; }

    /// The module's answer to `Engine::observe`; empty if the observer is not its own.
    virtual std::vector<Observation> observe(const ObservationRequest& /*request*/) { return {}; }

    /// The observations that the steps are to make for its observers.
    virtual std::vector<PeriodicObservation> periodic_observations() { return {}; }

    /// Throws the error of a failure of the module's own, if `control` reports one.
    virtual void report_failure(const kernels::StepControl& control) const = 0;

    // Snapshots, and the profiler.

    /// Fills in the module's part of a snapshot, which has an exact-restart state and the saved per-atom fields.
    virtual void save(Snapshot& /*snapshot*/) const {}

    /// With `is_exact`, the snapshot's exact-restart state is used too.
    virtual void restore(const Snapshot& /*snapshot*/, bool /*is_exact*/) {}

    /// See `Engine::set_module_state`. A module passes over the names of others.
    virtual void set_module_state(const std::string& /*name*/, const std::vector<double>& /*numbers*/) {}

    virtual void count_in(WorkCounts& work_counts) const = 0;
};

}  // namespace quadrel::md
