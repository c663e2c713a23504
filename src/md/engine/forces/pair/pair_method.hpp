#pragma once

#include "device/device.hpp"
#include "md/engine/core/device_totals.hpp"
#include "md/engine/core/work_counts.hpp"
#include "md/engine/neighbour/neighbour_lists.hpp"

namespace quadrel::md {

/// A way of finding the force field's short-range pair forces: `make_list_forces` with neighbour lists, or
/// `make_all_pairs` without. The integrator is fused into the same launch, unless `SystemParams::molecular` is set. In
/// that case the launch only stores the pair forces, and a later launch adds the other forces and moves the atoms.
class PairMethod {
public:
    PairMethod() = default;
    PairMethod(const PairMethod&) = delete;
    PairMethod& operator=(const PairMethod&) = delete;
    virtual ~PairMethod() = default;

    /// Returns the launch for one step attempt, which does nothing if the device's clock (`StepControl`) allows no
    /// step. `parity` says which of the clock's two step counters it reads. With collisions the launch only kicks, and
    /// `parity` is 0.
    [[nodiscard]] virtual device::Launch step(std::uint32_t parity, AtomsCovered covered) const = 0;

    /// Returns the launches that find the pair forces without advancing the state, leave them where
    /// `measure_pair_force` does, and add up their energies and virial in `totals`. The neighbour lists must be valid.
    [[nodiscard]] virtual device::Launch measure(const DeviceTotals& totals) const = 0;

    /// Whether its launches leave forces on ghosts, which must return to their owners. They then never move an atom.
    [[nodiscard]] virtual bool acts_on_ghosts() const { return false; }

    /// The launch that follows those of `step`, if it `acts_on_ghosts`, and leaves all its forces in `Atoms::forces`.
    [[nodiscard]] virtual device::Launch collect_forces() const { return {}; }

    /// The launches of `measure` may leave out forces that are so large that a step would blow up, as when atoms
    /// overlap before a minimisation. Calling this after them adds those forces. It may wait for the device.
    virtual void add_large_forces() const {}

    /// Records the work of the pair forces in `work_counts`. The neighbour lists must be valid.
    virtual void count_in(WorkCounts& work_counts) const = 0;
};

}  // namespace quadrel::md
