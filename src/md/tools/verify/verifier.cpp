#include "md/tools/verify/verifier.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <span>

#include "md/physics/bonded/restraints.hpp"
#include "md/reference/reference_engine.hpp"
#include "md/tools/verify/ewald_tail.hpp"
#include "md/tools/verify/external_force_sizes.hpp"
#include "md/tools/verify/overlap.hpp"
#include "md/tools/verify/term_sizes.hpp"

namespace quadrel::md {

namespace {

/// The largest relative errors that pass, for one precision.
struct Limits {
    double sums;          ///< for forces as a whole, energies and the virial
    double single_atoms;  ///< for the worst atom, and for the motion, where errors have had time to grow
    double cutoff_blur;   ///< round-off may put a pair this near its cutoff, relatively, on either side of it
    bool rounds_paths;    ///< rounded forces may lose a collision that grazes, or falls at the end of the segment
    double mesh = 0;      ///< the tolerance of PME, whose error comes on top of round-off
};

constexpr Limits double_limits{1e-9, 1e-8, 1e-12, false};
constexpr Limits mixed_limits{5e-5, 1e-3, 3e-6, true};

// What PME may add to an error, in units of its tolerance.
constexpr double mesh_in_forces = 2;
constexpr double mesh_in_worst_atom = 20;
constexpr double mesh_in_motion = 4;
constexpr double mesh_in_virial = 3;

constexpr double constraint_limit = 1e-8;

constexpr std::int64_t most_steps_side_by_side = 10;
constexpr double pairs_to_spend_on_steps = 1e9;  // about ten seconds
constexpr std::int64_t steps_to_second_look = 100;

// Each collision multiplies an error, so a segment of steps that both engines take ends at about one collision for each
// atom.
constexpr double enough_collisions_per_atom = 0.5;
constexpr double most_collisions_per_atom = 2;

/// Positions are compared to within round-off of this share of their size, even if the atoms have hardly moved.
constexpr double position_floor = 1e-6;

using Vectors = std::span<const Vec3>;

double rms(Vectors vectors) {
    double squares = 0;
    for (const Vec3& vector : vectors) squares += dot(vector, vector);
    return std::sqrt(squares / static_cast<double>(vectors.size()));
}

std::vector<Vec3> difference(Vectors a, Vectors b) {
    std::vector<Vec3> result(a.size());
    for (std::size_t i = 0; i < a.size(); ++i) result[i] = a[i] - b[i];
    return result;
}

/// The RMS difference, leaving out the atoms that differ most: `excused` of them, but at most a quarter of all.
double rms_difference(Vectors a, Vectors b, std::size_t excused) {
    std::vector<Vec3> errors = difference(a, b);
    excused = std::min(excused, errors.size() / 4);
    std::ranges::nth_element(errors, errors.begin() + excused, std::greater{}, norm);
    return rms(Vectors(errors).subspan(excused));
}

/// The sizes of the terms of the plugins that act between atoms. Those terms cannot be seen one by one, and in a
/// perfect crystal their sums vanish. So this takes the forces after moving each atom by about 1% of the range, as heat
/// would.
TermSizes plugin_term_sizes(const System& system, const std::vector<Vec3>& positions) {
    TermSizes sizes;
    for (const auto& plugin : system.plugin_forces) {
        const double range = plugin->pair_range();
        if (range == 0) continue;
        std::vector<Vec3> shaken = positions;
        for (double phase = 0; Vec3 & position : shaken) {
            for (int axis = 0; axis < system.dimensions; ++axis, ++phase)
                position[axis] += 0.01 * range * std::sin(phase * phase);
        }
        std::vector<Vec3> forces(positions.size());
        Mat3 virial{};
        plugin->evaluate(system, shaken, forces, virial);
        sizes.force += rms(forces);
        sizes.virial += rms(forces) * range * static_cast<double>(positions.size());
    }
    return sizes;
}

/// What an engine says of one configuration.
struct Answer {
    explicit Answer(Engine& engine) : sums(engine.measure()), forces(engine.forces()) {}

    Measurement sums;
    std::vector<Vec3> forces;
};

/// The reference's answer less the part of the Ewald sum that PME leaves out.
Answer without(Answer answer, const EwaldTail& tail) {
    answer.sums.coulomb -= tail.energy;
    for (std::size_t axis = 0; axis < 3; ++axis) answer.sums.virial[axis] -= tail.virial[axis];
    answer.forces = difference(answer.forces, tail.forces);
    return answer;
}

/// The part of `error` that `allowance` does not cover, as a share of `size`. A NaN stays one.
double relative(double error, double allowance, double size) {
    return error <= allowance ? 0 : (error - allowance) / std::max(size, std::numeric_limits<double>::min());
}

/// Compares the forces, the pair energies and the virial, each relative to the size of its terms. `allowances` are, for
/// each atom, the terms that round-off may have put on either side of the cutoff.
std::vector<Comparison> weigh(const Answer& got, const Answer& expected, const TermSizes& sizes,
                              const std::vector<TermSizes>& allowances, const Limits& limits, const System& system,
                              std::int64_t step) {
    const double force_size = std::max(sizes.force, rms(expected.forces));
    TermSizes allowance;
    double squares = 0;
    double worst_atom = 0;
    for (std::size_t atom = 0; atom < allowances.size(); ++atom) {
        const double error = relative(norm(got.forces[atom] - expected.forces[atom]), allowances[atom].force,
                                      std::max(force_size, norm(expected.forces[atom])));
        squares += error * error;
        worst_atom = std::max(worst_atom, error);
        allowance.add(allowances[atom], 0.5);  // a pair is listed under both of its atoms
    }
    std::vector<Comparison> found{
        {"forces", step, std::sqrt(squares / static_cast<double>(allowances.size())),
         limits.sums + mesh_in_forces * limits.mesh},
        {"force on the worst atom", step, worst_atom, limits.single_atoms + mesh_in_worst_atom * limits.mesh}};

    const double mesh_error = limits.mesh * ewald_self_size(system);
    const auto add = [&](const char* name, double error, double excused, double size, double from_mesh) {
        found.push_back({name, step, relative(error, excused, size), limits.sums + relative(from_mesh, 0, size)});
    };
    const auto add_energy = [&](const char* name, double Measurement::*term, double TermSizes::*size,
                                double from_mesh) {
        add(name, std::abs(got.sums.*term - expected.sums.*term), allowance.*size,
            std::max(sizes.*size, std::abs(expected.sums.*term)), from_mesh);
    };
    const auto add_virial = [&](const char* name, Mat3 Measurement::*term) {
        add(name, rms(difference(got.sums.*term, expected.sums.*term)), allowance.virial,
            std::max(sizes.virial / 3, rms(expected.sums.*term)), mesh_in_virial * mesh_error);
    };
    add_energy("lj energy", &Measurement::lennard_jones, &TermSizes::lennard_jones, 0);
    add_energy("coulomb energy", &Measurement::coulomb, &TermSizes::coulomb, mesh_error);
    add_virial("virial", &Measurement::virial);
    if (!system.topology.constraints.empty())
        add_virial("virial within clusters", &Measurement::constraint_group_virial);
    return found;
}

/// The collisions of an engine since `before`.
struct Collisions {
    explicit Collisions(Engine& engine, const Measurement& before = {}) {
        const Measurement now = engine.measure();
        count = static_cast<double>(now.collisions - before.collisions);
        virial = difference(now.impulse_virial, before.impulse_virial);
    }

    double count;
    std::vector<Vec3> virial;
};

double largest_inverse_mass(const System& system) {
    double largest = 0;
    for (std::size_t id = 0; id < system.size(); ++id) largest = std::max(largest, system.inverse_mass(id));
    return largest;
}

/// The largest error of any constraint, as a share of the constraint's length.
double worst_constraint(const System& system, const std::vector<Vec3>& positions) {
    const Images images(system.box);
    double worst = 0;
    for (const auto& [atoms, length] : system.topology.constraints) {
        worst = std::max(worst, std::abs(norm(images.nearest(positions[atoms[0]] - positions[atoms[1]])) / length - 1));
    }
    return worst;
}

/// Compares the engine under test, the candidate, with a reference engine, and collects the errors and their limits.
class Verifier {
public:
    Verifier(Stepper& candidate, const Limits& limits)
        : candidate_(candidate), system_(candidate.system()), limits_(limits) {}

    /// The candidate and `reference` both have their atoms at `positions`.
    void compare_forces(Stepper& reference, const std::vector<Vec3>& positions) {
        const System& system = reference.system();  // with the box as it is now
        const Answer got(candidate_.engine());
        const Answer expected(reference.engine());
        const ExternalForceSizes around = external_force_sizes(system_, positions);
        sizes_ = estimate_term_sizes(system, positions);
        sizes_.force += around.force;
        sizes_.add(plugin_term_sizes(system, positions), 1);

        // Forces jump at a plain cutoff, so pairs that sit on it earn an allowance for error. Finding them takes
        // another pass over all pairs, which is made only if a comparison fails without the allowances.
        std::vector<TermSizes> allowances(system_.size());
        std::vector<Comparison> found = weigh(got, expected, sizes_, allowances, limits_, system, candidate_.step());
        if (!std::ranges::all_of(found, &Comparison::passed)) {
            allowances = terms_on_the_cutoff(system, positions, limits_.cutoff_blur);
            found = weigh(got, expected, sizes_, allowances, limits_, system, candidate_.step());
        }

        // The limits for PME are those of a liquid. Where its cutoff costs more, as in a crystal, that cost is worked
        // out and taken off the reference. The limits stay, so a fault in the engine shows as clearly as in a liquid.
        if (limits_.mesh > 0 && !std::ranges::all_of(found, &Comparison::passed)) {
            const Answer truncated = without(expected, EwaldTail(system, positions));
            const std::vector<Comparison> again =
                weigh(got, truncated, sizes_, allowances, limits_, system, candidate_.step());
            for (std::size_t k = 0; k < found.size(); ++k) found[k] = found[k].passed() ? found[k] : again[k];
        }
        allowed_force_ = std::ranges::max(allowances, {}, &TermSizes::force).force;
        comparisons_.insert(comparisons_.end(), found.begin(), found.end());

        const auto compare_energy = [&](const char* name, double Measurement::*term, double size) {
            const double wanted = expected.sums.*term;
            note(name, relative(std::abs(got.sums.*term - wanted), 0, size + std::abs(wanted)), limits_.sums);
        };
        if (has_wall_energy(system_)) compare_energy("wall energy", &Measurement::walls, around.walls);
        if (has_field_energy(system_)) compare_energy("field energy", &Measurement::fields, around.fields);
        for (const auto& [name, wanted] : expected.sums.other_energies) {
            const double error = std::abs(got.sums.other_energies.at(name) - wanted);
            constexpr double as_good_as_zero = 1e-20;  // as a bias is at its centre, but for round-off
            note(name + " energy", relative(error, as_good_as_zero, std::abs(wanted)), limits_.sums);
        }
        compare_bonded(bonded_terms(system.topology, got.sums.bonded),
                       bonded_terms(system.topology, expected.sums.bonded));
        if (!system.topology.constraints.empty())
            note("constraints", worst_constraint(system, positions), constraint_limit);
    }

    /// Takes the candidate and `reference` from `start`, where the forces have been compared, through at most `steps`
    /// steps, and compares where they end.
    void compare_motion(Stepper& reference, const State& start, std::int64_t steps) {
        const Schedule& schedule = reference.schedule();
        const Measurement before = candidate_.engine().measure();
        double collisions_per_atom = 0;
        while (reference.step() < start.step + steps && collisions_per_atom < enough_collisions_per_atom) {
            reference.advance(1);
            collisions_per_atom = 2 * Collisions(reference.engine()).count / static_cast<double>(system_.size());
        }
        if (collisions_per_atom <= most_collisions_per_atom) {
            candidate_.advance(reference.step() - start.step);
            compare_ends(reference.engine(), before, schedule.time_at(reference.step()) - schedule.time_at(start.step));
            return;
        }

        // Even one step has too many collisions, so the candidate and a new reference take one shorter step.
        Dynamics shorter = schedule.stage_after(start.step).stage.dynamics;
        shorter.updates = {};
        shorter.dt /= collisions_per_atom;
        const std::unique_ptr<Engine> second_try = make_reference_engine(system_, start);
        for (Engine* engine : {&candidate_.engine(), second_try.get()}) {
            engine->set_dynamics(shorter);
            engine->advance(1);
        }
        compare_ends(*second_try, before, shorter.dt);
    }

    /// A collision that was missed at any time leaves two atoms, or an atom and a wall, inside each other for a while.
    void look_for_overlaps(const System& in_its_box, const std::vector<Vec3>& positions) {
        note("overlap", deepest_overlap(in_its_box, positions), double_limits.single_atoms);
    }

    [[nodiscard]] const std::vector<Comparison>& comparisons() const { return comparisons_; }

private:
    void note(const std::string& quantity, double error, double limit) {
        comparisons_.push_back({quantity, candidate_.step(), error, limit});
    }

    /// Bonded terms of one kind may cancel, or all be at their minimum. So each kind's error is measured against the
    /// sum of all kinds and the Lennard-Jones terms.
    void compare_bonded(const std::vector<Term>& got, const std::vector<Term>& expected) {
        double size = sizes_.lennard_jones;
        for (const Term& term : expected) size += std::abs(term.energy);
        for (std::size_t k = 0; k < got.size(); ++k) {
            note(got[k].name + " energy", relative(std::abs(got[k].energy - expected[k].energy), 0, size),
                 limits_.sums);
        }
    }

    /// How many of `count` collisions may differ. Contact times are in fp64, so only rounded forces can cause that.
    [[nodiscard]] double doubtful_among(double count) const {
        const bool may_differ = limits_.rounds_paths && sizes_.force > 0 && count >= 100;
        return may_differ ? std::ceil(count / 5000) : 0;
    }

    /// Compares positions, velocities and collisions after both engines have moved for `time`. `before` is the
    /// candidate's measurement at the start of that time.
    void compare_ends(Engine& reference, const Measurement& before, double time) {
        const State got = candidate_.engine().state();
        const State expected = reference.state();
        const Collisions wanted(reference);
        const double doubtful = doubtful_among(wanted.count);
        const auto strays = static_cast<std::size_t>(2 * doubtful);

        // Atoms at rest in a lattice have no speed to compare with but what their pair forces could give them.
        const double speed_per_force = time * largest_inverse_mass(system_);
        const double speed = rms(expected.velocities) + sizes_.force * speed_per_force;
        const double allowance = allowed_force_ * speed_per_force;
        const double distance = speed * time + position_floor * rms(expected.positions);
        const double limit = limits_.single_atoms + mesh_in_motion * limits_.mesh;
        note("positions",
             relative(rms_difference(got.positions, expected.positions, strays), allowance * time, distance), limit);
        note("velocities", relative(rms_difference(got.velocities, expected.velocities, strays), allowance, speed),
             limit);
        if (system_.diameters.empty()) return;

        const Collisions found(candidate_.engine(), before);
        const double count = std::max(wanted.count, 1.0);
        const double virial = rms(wanted.virial);
        const double hard_hit = 10 * virial / count;
        note("collisions", relative(std::abs(found.count - wanted.count), doubtful, count), 0);
        note("virial of collisions",
             relative(rms(difference(found.virial, wanted.virial)), doubtful * hard_hit, virial), limits_.single_atoms);
    }

    Stepper& candidate_;
    const System& system_;
    Limits limits_;
    TermSizes sizes_;
    double allowed_force_ = 0;
    std::vector<Comparison> comparisons_;
};

std::int64_t affordable_steps(const System& system) {
    const double pairs = 0.5 * std::pow(static_cast<double>(system.size()), 2);
    return static_cast<std::int64_t>(std::clamp<double>(pairs_to_spend_on_steps / pairs, 1, most_steps_side_by_side));
}

Limits limits_for(const System& system, Precision precision) {
    Limits limits = precision == Precision::fp64 ? double_limits : mixed_limits;
    if (system.force_field.coulomb.method == CoulombMethod::pme) limits.mesh = system.force_field.coulomb.tolerance;
    return limits;
}

/// The system as a barostat has left it.
System in_box(System system, const Box& box) {
    follow_box(system.box, box, system.topology.restraints);
    system.box = box;
    return system;
}

Schedule without_minimizations(const Schedule& schedule) {
    std::vector<Stage> stages;
    for (const ScheduledStage& scheduled : schedule.dynamics_stages()) stages.push_back(scheduled.stage);
    return Schedule(stages);
}

}  // namespace

std::vector<Comparison> compare_with_reference(Stepper& candidate, const State& input, Precision precision) {
    const System& system = candidate.system();
    const State start = candidate.begin() ? candidate.engine().state() : input;
    const Schedule schedule = without_minimizations(candidate.schedule());
    const std::int64_t last_step = std::min(schedule.last_step(), steps_to_second_look);
    const std::int64_t segment = std::min({last_step, affordable_steps(system), candidate.next_minimization() - 1});
    Verifier verifier(candidate, limits_for(system, precision));

    Stepper reference(system, start, schedule, make_reference_engine(system, start));
    reference.engine().set_dynamics(candidate.dynamics_in_force());  // for the stiffnesses of a minimisation
    verifier.compare_forces(reference, start.positions);
    if (last_step == 0) return verifier.comparisons();
    verifier.compare_motion(reference, start, segment);

    candidate.advance(last_step - candidate.step());
    // The forces of grains depend on the velocities, which both engines must therefore have at the full step.
    if (system.grains) candidate.engine().set_dynamics(candidate.dynamics_in_force());
    const State later = candidate.engine().state();
    const System later_system = in_box(system, candidate.box());
    Stepper later_reference(later_system, later, schedule, make_reference_engine(later_system, later));
    later_reference.engine().set_dynamics(candidate.dynamics_in_force());
    if (system.grains) later_reference.engine().restore(candidate.engine().snapshot(), candidate.dynamics_in_force());
    candidate.hills().supply(later_reference.engine());
    verifier.compare_forces(later_reference, later.positions);
    if (system.has_collisions()) verifier.look_for_overlaps(later_system, later.positions);

    // Atoms that start on a lattice may not have met in the first segment, so the motion is compared again. That works
    // only for elastic collisions: the rule against inelastic collapse goes by each atom's last collision, of which a
    // new reference knows nothing.
    // Nor does it know of spins, or of how far a compression has come.
    if (system.has_collisions() && system.collisions_conserve_energy() && !system.has_rough_cores() &&
        !system.cores_may_grow) {
        candidate.engine().set_state(later);  // this clears the spheres' accounts of excess energy
        verifier.compare_motion(later_reference, later, segment);
    }
    return verifier.comparisons();
}

}  // namespace quadrel::md
