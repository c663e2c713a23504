#pragma once

#include <map>
#include <vector>

#include "md/model/engine.hpp"
#include "md/physics/integrate/thermodynamics.hpp"
#include "quadrel/simulation.hpp"

namespace quadrel::md {

/// Turns an engine's observations into the energy that its configuration would have in each state of a free energy. It
/// adds what the engine leaves out: the tail correction, and the biases of the other states.
class StateEnergies {
public:
    /// `system` must outlive this.
    explicit StateEnergies(const System& system);

    /// For a system with alchemy. `delta_u` counts from the system's own state.
    [[nodiscard]] std::vector<AlchemicalState> of_alchemy(Engine& engine) const;

    /// The same by step, for the samples that the steps have taken since `after_step`, and for the present step.
    [[nodiscard]] std::map<std::int64_t, std::vector<AlchemicalState>> of_alchemy_since(std::int64_t after_step,
                                                                                        Engine& engine) const;

    /// What the potential energy would gain in another state, of alchemy or of windows. None while a window is still
    /// being eased to its centre.
    [[nodiscard]] std::optional<double> gain_in(std::size_t other, std::size_t own, Engine& engine) const;

private:
    /// From an observation of the solute, and the values of the collective variables at its step.
    [[nodiscard]] std::vector<AlchemicalState> states_from(const std::vector<double>& observed,
                                                           const std::vector<double>& values) const;

    const System& system_;
    TailCorrection solute_tail_;  ///< in the box at the start
};

}  // namespace quadrel::md
