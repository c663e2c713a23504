#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "md/model/dynamics.hpp"
#include "md/model/system.hpp"
#include "md/physics/integrate/integrator.kernel.h"
#include "quadrel/error.hpp"

namespace quadrel::md {

/// The part of the motion that the system sets, for an engine that has taken no step yet.
kernels::IntegratorParams integrator_at_rest(const System& system);

/// `integrator` under other dynamics.
kernels::IntegratorParams with_dynamics(kernels::IntegratorParams integrator, const Dynamics& dynamics,
                                        const Units& units, bool has_collisions);

/// The state allows no further step. All ranks of a split system find this out together.
class StateError : public RunError {
public:
    using RunError::RunError;
};

/// The state is no longer sound.
class BlowUp : public StateError {
public:
    /// `guess` is what to say if nobody looks into it.
    BlowUp(const std::string& what_happened, const std::string& guess, std::int64_t at, std::vector<std::uint32_t> ids)
        : StateError(what_happened + guess), symptom(what_happened), step(at), atoms(std::move(ids)) {}

    std::string symptom;
    std::int64_t step;  ///< whose positions gave the forces at fault
    std::vector<std::uint32_t> atoms;
};

/// Throws the BlowUp for an atom whose step from `step` failed `kernels::is_sound`.
[[noreturn]] void report_blow_up(std::int64_t step, std::uint32_t id, double longest_jump);

/// Throws the RunError for collisions that go on without end in the step from `step`.
[[noreturn]] void report_jam(std::int64_t step, std::uint32_t id);

/// Throws the BlowUp for an atom whose force or energy at `step` is not finite.
[[noreturn]] void report_infinite_force(std::int64_t step, std::uint32_t id);

}  // namespace quadrel::md
