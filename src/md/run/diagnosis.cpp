#include "md/run/diagnosis.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "md/reference/largest_force_term.hpp"

namespace quadrel::md {

namespace {

/// A shove is how far a force alone moves an atom in one step, (f / m) dt^2 / 2, in units of `atom_size`. A
/// Lennard-Jones pair at its usual dt meets these two limits at distances of 0.70 and 0.56 sigma.
constexpr double strong_shove = 0.05;
constexpr double hopeless_shove = 1;

constexpr const char* minimize_first = "start with a [[stage]] that has minimize = { max_force = 100 }";

double shove_per_acceleration(const System& system, double dt) {
    return dt * dt / 2 / atom_size(system);
}

LargestForceTerm largest_term_for(Stepper& stepper, const std::vector<std::uint32_t>& suspects) {
    return find_largest_force_term(stepper.system(), stepper.box(), stepper.engine().capture_positions().get(),
                                   suspects, stepper.step());
}

std::string describe_largest_term(const Labels& labels, const LargestForceTerm& largest_term) {
    std::vector<std::string> atoms;
    for (const std::uint32_t id : largest_term.atoms) atoms.push_back(labels.describe(id));
    const std::string size =
        std::isfinite(largest_term.force) ? fmt::format("{:.3g}", largest_term.force) : "not finite";
    if (atoms.size() != 2)
        return fmt::format("the {} force on {} is {}", largest_term.name, fmt::join(atoms, ", "), size);
    return fmt::format("the {} force between {} and {}, which are {:.3g} apart, is {}", largest_term.name, atoms[0],
                       atoms[1], largest_term.distance, size);
}

/// Advice on how to change the force field, if the force field is at fault; otherwise an empty string.
std::string cure_in_forces(const System& system, const LargestForceTerm& largest_term) {
    if (largest_term.kind == LargestForceTerm::Kind::table && !std::isfinite(largest_term.force)) {
        return "let the table or the formula reach shorter distances";
    }
    if (largest_term.kind != LargestForceTerm::Kind::coulomb) return {};
    const std::uint32_t a = largest_term.atoms[0];
    const std::uint32_t b = largest_term.atoms[1];
    const bool is_bare = system.topology.empty() && !system.force_field.pair(system.types[a], system.types[b]).acts();
    return is_bare && system.charges[a] * system.charges[b] < 0
               ? "give these opposite charges a repulsion, with `sigma` and `epsilon` or a `diameter`"
               : "";
}

/// The atom with the largest shove (the lowest id in a tie), that shove, and the number of atoms over `strong_shove`.
struct Shoves {
    std::uint32_t worst = 0;
    double largest = 0;
    std::size_t strong = 0;
};

Shoves find_shoves(Stepper& stepper, double dt) try {
    const double scale = shove_per_acceleration(stepper.system(), dt);
    Shoves shoves;
    for (std::uint32_t id = 0; const Vec3& force : stepper.engine().forces()) {
        const double shove = scale * stepper.system().inverse_mass(id) * norm(force);
        if (shove > strong_shove) ++shoves.strong;
        if (shove > shoves.largest) shoves = {id, shove, shoves.strong};
        ++id;
    }
    return shoves;
} catch (const BlowUp& blow_up) {
    return {blow_up.atoms.front(), no_cutoff, 1};
}

}  // namespace

void check_for_clashes(const RunSpec& spec, Stepper& stepper, const Log& log) {
    if (stepper.schedule().dynamics_stages().empty()) return;
    // A time step that is too long has its own warning, and is no reason to refuse.
    const double dt = std::min(stepper.schedule().stage_after(0).stage.dynamics.dt, spec.time_steps.usual);
    const Shoves shoves = find_shoves(stepper, dt);
    if (shoves.strong == 0) return;

    const LargestForceTerm largest_term = largest_term_for(stepper, {shoves.worst});
    if (largest_term.atoms.size() < 2 && std::isfinite(shoves.largest))
        return;  // a force on one atom comes from a field or a restraint, and is taken to be intended
    const std::string text = fmt::format(
        "atoms clash at step 0: {}{}. Move them apart, or {}", describe_largest_term(spec.system.labels, largest_term),
        shoves.strong > 2 ? fmt::format(", and {} atoms in all feel too strong a force", shoves.strong) : "",
        minimize_first);
    const bool is_sure = std::isinf(shoves.largest) || std::isfinite(spec.time_steps.usual);
    if (shoves.largest > hopeless_shove && is_sure) throw InputError(text);
    log("warning: " + text);
}

std::string diagnose(const BlowUp& blow_up, const RunSpec& spec, Stepper& stepper) {
    constexpr std::int64_t first_steps = 100;
    const System& system = spec.system;
    const double dt = stepper.schedule().stage_after(blow_up.step).stage.dynamics.dt;
    const LargestForceTerm largest_term = largest_term_for(stepper, blow_up.atoms);
    const bool is_shoved = std::ranges::any_of(largest_term.atoms, [&](std::uint32_t id) {
        return !(shove_per_acceleration(system, dt) * system.inverse_mass(id) * largest_term.force <= strong_shove);
    });

    std::string cause =
        largest_term.atoms.empty() ? "no force acts there" : describe_largest_term(system.labels, largest_term);
    if (!is_shoved && !blow_up.atoms.empty()) {
        cause = fmt::format("{} was too fast already; {}", system.labels.describe(blow_up.atoms.front()), cause);
    }
    std::string cure = cure_in_forces(system, largest_term);
    if (dt > spec.time_steps.doubtful) {
        cure = fmt::format("shorten dt, which is {}: about {:.2g} is usual here", dt, spec.time_steps.usual);
    } else if (cure.empty() && blow_up.step == 0 && !is_shoved) {
        cure = "check the size and the units of the velocities, or of `temperature`";
    } else if (cure.empty() && blow_up.step < first_steps && stepper.minima().empty()) {
        cure = fmt::format("{}, or shorten dt", minimize_first);
    } else if (cure.empty()) {
        cure = "shorten dt, and check the temperature and the parameters of these atoms";
    }
    return fmt::format("  cause: {}\n  likely cure: {}", cause, cure);
}

}  // namespace quadrel::md
