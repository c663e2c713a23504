#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "md/engine/core/indexed_atoms.hpp"
#include "md/engine/core/observation_request.hpp"
#include "md/engine/core/partial_sums.hpp"
#include "md/engine/core/work_counts.hpp"
#include "md/engine/decomposition/domain.hpp"
#include "md/engine/forces/pair/pair_loop.hpp"
#include "md/model/dynamics.hpp"

namespace quadrel::md {

/// What a new plan gives the force terms. It all lasts until the next plan.
struct TermPlan {
    Box box;             ///< the box that the plan was made for
    const Cells* cells;  ///< null if nothing needs cells
    PairSearch pairs;    ///< to make PairLoops with
    Domain* domain;      ///< to bring values to the ghosts between two of those; null on one rank
};

/// A force beside the short-range pair forces, such as the bonded terms or PME's mesh. docs/adding-a-force.md has an
/// example.
///
/// A term makes launches, and does not run them. The engine runs those of all terms at the same time, so a term writes
/// only to its own buffers: `forces()`, `sums()` and any that it adds. The engine then adds up the terms' forces in a
/// fixed order, and their sums by the names of their energies.
class ForceTerm {
public:
    /// `indexed` must outlive the term. `items` is the number of things that a measurement goes over, such as bonds,
    /// or else a PartCount.
    ForceTerm(const IndexedAtoms& indexed, auto items) : indexed_(indexed), sums_(indexed.device(), items) {
        reserve();
    }
    ForceTerm(const ForceTerm&) = delete;
    ForceTerm& operator=(const ForceTerm&) = delete;
    virtual ~ForceTerm() = default;

    /// The names of the first elements of `TermSums::energies`. Terms may share a name, and their energies then add up.
    [[nodiscard]] virtual std::vector<std::string> energy_names() const = 0;

    /// The launches, in order, that store the term's force on each atom in `forces()`. They are for a step attempt of
    /// this parity, and should do nothing unless `may_step`. If `parity` is MEASURING they are for a measurement, and
    /// must also fill every part of `sums()`.
    [[nodiscard]] virtual std::vector<device::Launch> launches(std::uint32_t parity) const = 0;

    /// False if the launches of this parity leave `forces()` alone, as when they add to the fixed-point accumulators.
    [[nodiscard]] virtual bool fills_forces(std::uint32_t /*parity*/) const { return true; }

    /// On several ranks: whether it adds its forces straight to `Atoms::forces`, those on ghosts too. It then runs
    /// after the pair forces, and before the ghosts' forces return to their owners.
    [[nodiscard]] virtual bool acts_on_ghosts() const { return false; }

    /// False if it reads only the atoms that the rank owns. It can then run while the ghosts' positions travel.
    [[nodiscard]] virtual bool needs_ghosts() const { return true; }

    /// True for a long chain of short launches, which should have the first claim on the device.
    [[nodiscard]] virtual bool is_urgent() const { return false; }

    /// True if its launches have host callbacks even on one rank. The host then queues one step attempt at a time, and
    /// only one that has work. These launches come first in it, so a callback that throws leaves the state as it was.
    [[nodiscard]] virtual bool has_host_callbacks() const { return false; }

    /// Takes the parameters that change from one stage to the next.
    virtual void start(const Dynamics& /*dynamics*/) {}

    /// What a term asks of the cells, if it finds its own neighbours in them.
    [[nodiscard]] virtual std::optional<CellRequest> cell_request() const { return {}; }

    /// Takes a new plan. The engine has dropped all earlier launches, so the term may replace its buffers.
    virtual void adopt(const TermPlan& /*plan*/) {}

    /// See `StepModule::take_residents`.
    virtual void take_residents(const std::vector<std::uint32_t>& /*ids*/) {}

    /// The launch that follows each sort on several ranks, once the table of local indices is renewed.
    [[nodiscard]] virtual device::Launch after_migration() { return {}; }

    /// The launch that follows each sort, on any number of ranks. It should do nothing unless the clock is
    /// `rebuilding`.
    [[nodiscard]] virtual device::Launch after_sort() { return {}; }

    /// Enlarges the buffers that `control` reports as too small. It must do so at once, while the engine holds no
    /// launches: those of a step graph are bound one after another, and an earlier one would keep the old buffer.
    virtual void answer_overflow(const kernels::StepControl& /*control*/) {}

    /// See `StepModule::finish_half_kick`.
    virtual void finish_half_kick() {}

    /// The launch that follows each change of the box.
    [[nodiscard]] virtual device::Launch follow_box() const { return {}; }

    /// The part of `Engine::observe`, which may run launches and wait for them. Empty for another term's observer.
    virtual std::vector<Observation> observe(const ObservationRequest& /*request*/) { return {}; }

    /// For an observer whose observations take launches beyond those of its forces.
    virtual std::optional<PeriodicObservation> periodic_observation() { return {}; }

    /// Called when an atom has been reported as blown. Throws the term's own error if that was its way to end the
    /// steps.
    virtual void report_failure(const kernels::StepControl& /*control*/) {}

    // What the term carries from step to step, among `Snapshot::modules`.
    virtual void save(Snapshot& /*snapshot*/) {}
    virtual void restore(const Snapshot& /*snapshot*/, bool /*is_exact*/) {}
    virtual void set_module_state(const std::string& /*name*/, const std::vector<double>& /*numbers*/) {}

    /// The device memory that the term takes in this box, beside `forces()`.
    [[nodiscard]] virtual double bytes_for(const Box& /*box*/) const { return 0; }

    /// Tells the profiler's model how much work the term has.
    virtual void count_in(WorkCounts& /*work_counts*/) const {}

    /// By local index, and laid out as kernels::Vectors.
    [[nodiscard]] const device::Buffer<double>& forces() const { return forces_; }
    [[nodiscard]] const PartialSums<kernels::TermSums>& sums() const { return sums_; }

    /// Grows `forces()` to the atoms' capacity. The engine calls this when the number of atoms on the rank has changed.
    void reserve() { indexed_.device().grow(forces_, 3 * indexed_.atoms().capacity()); }

protected:
    [[nodiscard]] const IndexedAtoms& indexed() const { return indexed_; }

private:
    const IndexedAtoms& indexed_;
    device::Buffer<double> forces_;
    PartialSums<kernels::TermSums> sums_;
};

}  // namespace quadrel::md
