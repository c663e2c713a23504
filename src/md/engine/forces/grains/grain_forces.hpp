#pragma once

#include <memory>

#include "md/engine/forces/grains/grains.kernel.h"
#include "md/engine/forces/term/force_term.hpp"

namespace quadrel::md {

device::Source grain_source();

/// The contacts of soft grains, with each other and with their walls. The term also moves the spins on, and keeps its
/// own short neighbour lists. Spins and histories are carried fields, so they follow their grains through sorts,
/// migration and checkpoints.
class GrainForces final : public ForceTerm {
public:
    GrainForces(const IndexedAtoms& indexed, const Grains& grains);

    [[nodiscard]] std::vector<std::string> energy_names() const override { return {"rotational"}; }
    [[nodiscard]] std::vector<device::Launch> launches(std::uint32_t parity) const override;

    [[nodiscard]] std::optional<CellRequest> cell_request() const override;
    void adopt(const TermPlan& plan) override;
    [[nodiscard]] device::Launch after_sort() override;
    void answer_overflow(const kernels::StepControl& control) override;
    [[nodiscard]] double bytes_for(const Box& box) const override;

    void finish_half_kick() override;
    void report_failure(const kernels::StepControl& control) override;
    void save(Snapshot& snapshot) override;
    void restore(const Snapshot& snapshot, bool is_exact) override;

private:
    /// May replace the lists' buffers, so no launch that is bound to them may run afterwards.
    void reserve_lists();

    /// Binds a kernel whose parameters start with ATOM_PARAMETERS and GRAIN_PARAMETERS.
    template <class Kernel, class... Arguments>
    [[nodiscard]] device::Launch bind(Kernel kernel, device::Shape shape, const Arguments&... rest) const;

    [[nodiscard]] device::Shape by_atom() const;

    /// `spins` are those of this rank's share of the ids, at the full step.
    void set_spins(std::span<const Vec3> spins) const;

    std::shared_ptr<device::Program> program_;
    std::ranges::minmax_result<double> diameters_;
    std::size_t contact_capacity_;
    std::vector<double> radii_;  ///< of this rank's share of the ids
    device::Buffer<kernels::GrainParams> params_;
    device::Buffer<kernels::GranularPlane> walls_;
    device::Buffer<std::uint32_t> crowded_grain_;
    const AtomField& bodies_;
    const AtomField& histories_;

    const Cells* cells_ = nullptr;
    Domain* domain_ = nullptr;
    std::size_t list_capacity_ = 14;
    device::Buffer<std::uint32_t> neighbours_;
    device::Buffer<std::uint32_t> neighbour_counts_;
};

}  // namespace quadrel::md
