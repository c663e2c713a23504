// The host's side of variables.kernel.h.
#pragma once

#include <string>
#include <vector>

#include "md/model/engine.hpp"
#include "md/physics/integrate/integrator.hpp"
#include "md/physics/variables/variables.kernel.h"

namespace quadrel::md {

// The names of the arrays of the biases among the ModuleStates.
inline constexpr const char* work_name = "bias/work";
inline constexpr const char* hills_name = "metadynamics/hills";

/// A biased variable has left the range in which it has a meaning.
class VariableOutOfRange : public StateError {
public:
    using StateError::StateError;
};

kernels::HarmonicParams harmonic_params(const Variables& variables, const HarmonicBias& bias);

/// The energy that the windows and the alchemical restraints have in one of their states, at these values of all
/// variables.
double bias_in_state(const Variables& variables, std::size_t state, std::span<const double> values);

/// The arrays that `kernels::evaluate_variables` works on, in the host's memory. The reference uses them as they are,
/// and a device engine has copies of them.
class VariableArrays {
public:
    explicit VariableArrays(const System& system);

    /// Brings `gradients`, `state` and `samples` up to date for these unwrapped positions.
    void evaluate(const Box& box, const std::vector<Vec3>& positions, std::int64_t step);

    /// What `Engine::observe` gives, from `state` and `samples`.
    [[nodiscard]] std::vector<Observation> observations_after(std::int64_t step) const;

    /// What is wrong at the last evaluation; empty if nothing is.
    [[nodiscard]] std::string describe_fault() const;

    /// Throws VariableOutOfRange if something is.
    void report_fault() const;

    void save(ModuleStates& states) const;
    void restore(const Snapshot& snapshot);

    /// Whether the arrays of the biases in `states` are such as `save` could have left.
    [[nodiscard]] bool can_restore(const ModuleStates& states) const;

    kernels::VariableTable table{};
    std::vector<kernels::GroupMember> members;  ///< group by group
    std::vector<kernels::GroupGradient> gradients;
    std::vector<double> hills;
    kernels::VariableState state{};
    std::vector<double> samples;

private:
    void add_group(const System& system, const CollectiveVariable& variable, const std::vector<std::uint32_t>& ids);

    std::vector<std::pair<std::string, double>> names_and_units_;
};

}  // namespace quadrel::md
