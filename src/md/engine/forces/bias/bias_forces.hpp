#pragma once

#include "md/engine/forces/bias/bias.kernel.h"
#include "md/engine/forces/term/force_term.hpp"
#include "md/physics/variables/variable_arrays.hpp"

namespace quadrel::md {

device::Source bias_source();

/// The collective variables of a system, and the forces of their biases. The steps leave their samples in device
/// memory, so that sampling does not stall the device.
class BiasForces final : public ForceTerm {
public:
    /// Throws InputError on several ranks.
    BiasForces(const IndexedAtoms& indexed, const System& system);

    [[nodiscard]] std::vector<std::string> energy_names() const override;
    [[nodiscard]] std::vector<device::Launch> launches(std::uint32_t parity) const override;
    [[nodiscard]] bool fills_forces(std::uint32_t /*parity*/) const override { return has_bias_; }

    std::vector<Observation> observe(const ObservationRequest& request) override;
    void report_failure(const kernels::StepControl& control) override;
    void set_module_state(const std::string& name, const std::vector<double>& numbers) override;
    void save(Snapshot& snapshot) override;
    void restore(const Snapshot& snapshot, bool is_exact) override;

private:
    void cut_groups();
    void list_memberships();

    template <class Kernel, class... Arguments>
    [[nodiscard]] device::Launch bind(Kernel kernel, device::Shape shape, std::uint32_t parity,
                                      const Arguments&... rest) const;

    /// The launches that find the variables, and no forces.
    [[nodiscard]] std::vector<device::Launch> find_variables(std::uint32_t parity) const;

    bool has_bias_;
    VariableArrays host_;  ///< its state and samples are those that were last read
    std::shared_ptr<device::Program> program_;
    device::Buffer<kernels::VariableTable> table_;
    device::Buffer<kernels::GroupMember> members_;
    device::Buffer<kernels::GroupGradient> gradients_;
    device::Buffer<kernels::VariableState> state_;
    device::Buffer<double> hills_;
    device::Buffer<double> samples_;
    device::Buffer<kernels::GroupMoments> moments_;

    // These are explained at the kernels of bias.kernel.h.
    device::Buffer<kernels::GroupMoments> parts_;
    device::Buffer<std::uint32_t> part_starts_;
    device::Buffer<std::uint32_t> first_parts_;
    device::Buffer<std::uint32_t> membership_starts_;
    device::Buffer<std::uint32_t> memberships_;
};

}  // namespace quadrel::md
