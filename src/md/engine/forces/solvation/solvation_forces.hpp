#pragma once

#include "md/engine/forces/pair/staged/loop.hpp"
#include "md/engine/forces/solvation/passes.kernel.h"
#include "md/engine/forces/term/force_term.hpp"

namespace quadrel::md {

/// The source and the defines of the program in passes.gpu.h.
device::Source solvation_source(const kernels::BornRules& rules, bool is_double, std::size_t warp_size);

/// The force term of a system's implicit solvent. Throws InputError on several ranks.
class SolvationForces final : public ForceTerm {
public:
    SolvationForces(const IndexedAtoms& indexed, const System& system, bool is_double);

    [[nodiscard]] std::vector<std::string> energy_names() const override { return {"solvation", "surface"}; }
    [[nodiscard]] std::vector<device::Launch> launches(std::uint32_t parity) const override;
    [[nodiscard]] bool is_urgent() const override { return true; }

private:
    kernels::BornRules rules_;
    StagedLoop loop_;
    std::shared_ptr<device::Program> program_;
    device::Buffer<kernels::BornSphere> spheres_;
    device::Buffer<kernels::BornRadius> radii_;
    device::Buffer<double> sphere_payloads_;
    device::Buffer<double> charge_payloads_;
};

}  // namespace quadrel::md
