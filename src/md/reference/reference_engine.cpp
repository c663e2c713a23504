#include "md/reference/reference_engine.hpp"

#include <algorithm>
#include <optional>

#include "md/physics/bonded/restraints.hpp"
#include "md/physics/constraints/constraint_groups.hpp"
#include "md/physics/constraints/group_motion.kernel.h"
#include "md/physics/integrate/integrator.hpp"
#include "md/physics/integrate/ramp.hpp"
#include "md/physics/integrate/thermodynamics.hpp"
#include "md/reference/evaluation.hpp"
#include "md/reference/forces/solute_sum.hpp"
#include "md/reference/network_motion.hpp"
#include "md/reference/reference_analysis.hpp"
#include "md/reference/reference_updaters.hpp"
#include "md/reference/serial_collisions.hpp"
#include "md/reference/serial_grains.hpp"

namespace quadrel::md {
namespace {

using kernels::Body;
using kernels::ConstraintGroup;
using kernels::Members;

/// The constraint groups, followed by a LONE_ATOM group for each atom that is neither constrained nor a virtual site. A
/// water becomes a TRIANGLE, which SHAKE solves, so that this engine is an independent check of SETTLE.
std::vector<ConstraintGroup> all_constraint_groups(const System& system,
                                                   std::vector<ConstraintGroup> constraint_groups) {
    std::vector<bool> is_lone(system.size(), true);
    for (const VirtualSite& site : system.topology.sites) is_lone[site.atoms[0]] = false;
    for (const Constraint& constraint : system.topology.constraints)
        is_lone[constraint.atoms[0]] = is_lone[constraint.atoms[1]] = false;
    for (ConstraintGroup& constraint_group : constraint_groups) {
        if (constraint_group.shape == kernels::WATER) constraint_group.shape = kernels::TRIANGLE;
    }
    for (std::uint32_t id = 0; id < system.size(); ++id) {
        if (is_lone[id]) constraint_groups.push_back({{}, {id}, kernels::LONE_ATOM});
    }
    return constraint_groups;
}

void add_to(Mat3& sum, const kernels::Symmetric& term) {
    sum[0] += {term.xx, term.xy, term.xz};
    sum[1] += {term.xy, term.yy, term.yz};
    sum[2] += {term.xz, term.yz, term.zz};
}

Vec3 scaled_by(Vec3 factors, Vec3 v) {
    return {factors.x * v.x, factors.y * v.y, factors.z * v.z};
}

/// Between calls, positions, velocities and forces all belong to the same step. Unlike a device engine, this one
/// applies the closing half kick at the end of each step, and never keeps velocities at the half step.
class ReferenceEngine final : public Engine {
public:
    ReferenceEngine(System system, State state) : system_(std::move(system)), state_(std::move(state)) {
        if (!system_.variables.list.empty()) variables_.emplace(system_);
        if (system_.grains) grains_.emplace(system_);
        take_new_positions();
        take_new_velocities();
    }

    void set_dynamics(const Dynamics& dynamics) override {
        dynamics_ = dynamics;
        updaters_.set_dynamics(dynamics);
        stiffnesses_ = stiffness_ramps(first_sets_, dynamics);
        evaluation_.reset();
        take_new_velocities();
    }

    void advance(std::int64_t steps) override {
        for (std::int64_t done = 0; done < steps; ++done) {
            take_step();
            sample_solute_if_due();
        }
    }

    Vec3 centre_velocity() override { return md::centre_velocity(system_.masses, state_.velocities); }

    void scale_velocities(double factor, Vec3 shift) override {
        for (std::size_t id = 0; id < system_.size(); ++id) {
            if (system_.masses[id] > 0) state_.velocities[id] = factor * state_.velocities[id] + shift;
        }
        take_new_velocities();
    }

    void scale_box(Vec3 factors) override {
        const Images images(system_.box);
        for (const ConstraintGroup& constraint_group : constraint_groups_) {
            const Body body = body_of(system_, images, constraint_group, state_.positions);
            const Vec3 centre = kernels::mean_by_mass(constraint_group.shape, &body, &body.offsets);
            for (std::size_t k = 0; const std::uint32_t id : atoms_of(constraint_group)) {
                const Vec3 arm = body.offsets.of[k++] - centre;
                state_.positions[id] = scaled_by(factors, state_.positions[id] - arm) + arm;
            }
        }
        for (NetworkMotion& network : networks()) network.scale(factors);
        for (Vec3& vector : system_.box.vectors) vector = scaled_by(factors, vector);
        box_scale_ = scaled_by(factors, box_scale_);
        move_restraints();
        take_new_positions();
    }

    void squeeze(double factor) override {
        take_step(factor);
        scale_box(scaling_after_growth(factor, system_.dimensions));
    }

    void set_state(const State& state) override {
        state_ = state;
        if (system_.has_collisions()) collisions_.forget_excess();
        take_new_positions();
        take_new_velocities();
    }

    Snapshot snapshot() override {
        Snapshot taken{state_, system_.box.vectors, box_scale_, {}, {}, module_states()};
        if (system_.has_collisions()) collisions_.save(taken);
        if (variables_) variables_->save(taken.modules);
        if (grains_) grains_->save(taken);
        return taken;
    }

    [[nodiscard]] ModuleStates module_states() const override { return updaters_.states(); }

    void restore(const Snapshot& snapshot, const Dynamics& dynamics) override {
        state_ = snapshot.state;
        system_.box.vectors = snapshot.box;
        box_scale_ = snapshot.box_scale;
        move_restraints();
        if (system_.has_collisions()) collisions_.restore(snapshot);
        if (variables_) variables_->restore(snapshot);
        set_dynamics(dynamics);
        updaters_.restore(snapshot.modules);
        if (grains_) grains_->restore(snapshot);
        solute_samples_.clear();
    }

    [[nodiscard]] const Box& box() const override { return system_.box; }

    [[nodiscard]] std::int64_t step() const override { return state_.step; }

    Measurement measure() override {
        Measurement sums = evaluation().sums;
        sums.kinetic = kinetic_energy(system_.masses, state_.velocities);
        const Images images(system_.box);
        const auto add = [&](const kernels::ConstraintGroupSums& share) {
            sums.force_squares += share.force_squares;
            add_to(sums.constraint_group_virial, share.constraint_group_virial);
            add_to(sums.constraint_group_motion, share.constraint_group_motion);
            add_to(sums.centre_forces, share.centre_forces);
        };
        for (const ConstraintGroup& constraint_group : constraint_groups_) {
            const auto [body, velocities, forces] = look_at(images, constraint_group);
            add(kernels::measure_constraint_group(constraint_group.shape, &body, &velocities, &forces));
        }
        for (const NetworkMotion& network : networks()) add(network.measure(evaluation().forces));
        if (grains_) sums.rotational = grains_->rotational_energy();
        collisions_.add_to(sums, state_);
        return sums;
    }

    void forget_measurement() override { evaluation_.reset(); }

    std::vector<Vec3> forces() override { return evaluation().forces; }

    std::vector<Observation> observe(std::string_view observer, std::int64_t after_step) override {
        if (observer == alchemy_observer) return solute_observations(after_step);
        evaluation();
        return variables_->observations_after(after_step);
    }

    void set_module_state(const std::string& name, const std::vector<double>& numbers) override {
        if (name == hills_name) variables_->hills = numbers;
        evaluation_.reset();
    }

    State state() override { return state_; }

    std::future<std::vector<Vec3>> capture_positions() override {
        std::promise<std::vector<Vec3>> positions;
        positions.set_value(state_.positions);
        return positions.get_future();
    }

    std::unique_ptr<Analysis> analyse(const System& /*system*/) override {
        return make_reference_analysis(system_, state_);
    }

private:
    void sample_solute_if_due() {
        const std::int64_t every = system_.alchemy ? system_.alchemy->sample_every : 0;
        if (every == 0 || step() % every != 0) return;
        solute_samples_[step()] = observe_solute(system_, maps_, state_.positions);
        if (std::ssize(solute_samples_) > alchemy_samples_kept) solute_samples_.erase(solute_samples_.begin());
    }

    [[nodiscard]] std::vector<Observation> solute_observations(std::int64_t after_step) const {
        std::vector<Observation> found;
        for (const auto& [at, values] : solute_samples_) {
            if (at > after_step && at < step()) found.push_back({at, values});
        }
        found.push_back({step(), observe_solute(system_, maps_, state_.positions)});
        return found;
    }

    struct ConstraintGroupView {
        Body body;
        Members velocities;
        Members forces;
    };

    ConstraintGroupView look_at(const Images& images, const ConstraintGroup& constraint_group) {
        return {body_of(system_, images, constraint_group, state_.positions),
                members_of(constraint_group, state_.velocities), members_of(constraint_group, evaluation().forces)};
    }

    /// At the present positions.
    std::vector<NetworkMotion> networks() {
        std::vector<NetworkMotion> all;
        for (const ConstraintNetwork& network : constraint_solver_.networks())
            all.emplace_back(network, system_, state_);
        return all;
    }

    void move_restraints() {
        system_.topology.restraints = first_restraints_;
        follow_box(first_box_, system_.box, system_.topology.restraints);
    }

    void take_new_positions() {
        constraint_solver_.place_sites(system_.box, state_.positions);
        evaluation_.reset();
    }

    /// Only the forces of grains depend on the velocities. `elapsed` is the time since they were last found.
    void take_new_velocities(double elapsed = 0) {
        if (!grains_) return;
        grains_->find_loads(state_, elapsed);
        evaluation_.reset();
    }

    void take_step(double core_growth = 1) {
        if (!updaters_.update_box(*this)) throw BoxTooNarrow(state_.step, system_.box, system_.force_field.range());
        evaluation();
        if (variables_) variables_->report_fault();
        const kernels::IntegratorParams integrator =
            with_dynamics(integrator_at_rest(system_), dynamics_, system_.units, system_.has_collisions());
        const Images images(system_.box);
        for (const ConstraintGroup& constraint_group : constraint_groups_) move(integrator, images, constraint_group);
        for (NetworkMotion& network : networks()) network.move(integrator, evaluation().forces);
        if (system_.has_collisions()) collisions_.drift(state_, evaluation().forces, dynamics_, core_growth);
        if (grains_) grains_->kick_spins(integrator.dt / 2);
        ++state_.step;
        take_new_positions();

        updaters_.update_velocities(system_, state_);
        take_new_velocities(integrator.dt);
        close_step(integrator);
    }

    /// The closing half kick, from the forces at the new positions.
    void close_step(const kernels::IntegratorParams& integrator) {
        const Images images(system_.box);
        for (const ConstraintGroup& constraint_group : constraint_groups_) {
            const auto [body, stored, forces] = look_at(images, constraint_group);
            set_members(constraint_group,
                        kernels::constraint_group_velocities_on_step(constraint_group.shape, integrator, true, &body,
                                                                     &stored, &forces),
                        state_.velocities);
        }
        for (NetworkMotion& network : networks()) network.close_step(integrator, evaluation().forces);
        if (grains_) grains_->kick_spins(integrator.dt / 2);
    }

    void move(kernels::IntegratorParams integrator, const Images& images, const ConstraintGroup& constraint_group) {
        integrator = kernels::integrator_for(integrator, system_.thermostat_groups_of(constraint_group.atoms[0]));
        const auto [body, velocities, forces] = look_at(images, constraint_group);
        kernels::Members random_kicks{};
        for (int k = 0; k < kernels::member_count(constraint_group.shape); ++k)
            random_kicks.of[k] =
                kernels::random_kick_for(integrator, state_.step, constraint_group.atoms[k], body.inverse_masses[k]);
        const kernels::ConstraintGroupMove moves = kernels::take_constraint_group_step(
            constraint_group.shape, integrator, false, &body, &velocities, &forces, &random_kicks);
        if (!moves.is_constrained)
            report_broken_constraints(state_.step, AtomNames(system_.labels), atoms_of(constraint_group));
        for (std::size_t k = 0; const std::uint32_t id : atoms_of(constraint_group)) {
            const kernels::Move& own = moves.of[k++];
            if (!kernels::is_sound(integrator, own)) report_blow_up(state_.step, id, integrator.longest_jump);
            if (!system_.has_collisions()) state_.positions[id] += own.displacement;
            state_.velocities[id] = own.velocity;
        }
    }

    const Evaluation& evaluation() {
        if (!evaluation_) {
            for (std::size_t set = 0; set < stiffnesses_.size(); ++set)
                system_.topology.restraint_sets[set].stiffness = kernels::value_at(stiffnesses_[set], state_.step);
            if (variables_) variables_->evaluate(system_.box, state_.positions, state_.step);
            Evaluation fresh = evaluate(system_, maps_, state_.positions, variables_ ? &*variables_ : nullptr);
            if (grains_) grains_->add_to(fresh);
            const auto broken = std::ranges::find_if_not(fresh.forces, is_finite);
            if (broken != fresh.forces.end()) report_infinite_force(state_.step, broken - fresh.forces.begin());
            evaluation_ = std::move(fresh);
        }
        return *evaluation_;
    }

    System system_;
    State state_;
    std::vector<Restraint> first_restraints_ = system_.topology.restraints;
    std::vector<RestraintSet> first_sets_ = system_.topology.restraint_sets;
    std::vector<kernels::StepRamp> stiffnesses_;  ///< of those sets; empty until there are dynamics
    Box first_box_ = system_.box;
    Vec3 box_scale_{1, 1, 1};
    MapTable maps_ = map_table(system_.topology.maps);
    ConstraintSolver constraint_solver_{system_};
    std::vector<ConstraintGroup> constraint_groups_ =
        all_constraint_groups(system_, constraint_solver_.constraint_groups());
    SerialCollisions collisions_{system_};
    Dynamics dynamics_;
    ReferenceUpdaters updaters_{system_};
    std::optional<VariableArrays> variables_;
    std::map<std::int64_t, std::vector<double>> solute_samples_;  ///< by step
    std::optional<SerialGrains> grains_;
    std::optional<Evaluation> evaluation_;
};

}  // namespace

std::unique_ptr<Engine> make_reference_engine(const System& system, const State& state) {
    return std::make_unique<ReferenceEngine>(system, state);
}

}  // namespace quadrel::md
