#include "md/engine/driver/device_engine.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <exception>

#include "base/assertion.hpp"
#include "base/memory.hpp"
#include "device/named_range.hpp"
#include "md/engine/analysis/device_analysis.hpp"
#include "md/engine/collisions/collisions.hpp"
#include "md/engine/core/measurement.hpp"
#include "md/engine/decomposition/agreement.hpp"
#include "md/engine/driver/step_batches.hpp"
#include "md/engine/driver/work_model.hpp"
#include "md/engine/forces/pair/all_pairs.hpp"
#include "md/engine/forces/pair/tiled_pairs.hpp"
#include "md/engine/integrate/molecular_step.hpp"
#include "md/engine/neighbour/space.hpp"
#include "md/physics/integrate/integrator.hpp"
#include "quadrel/error.hpp"

namespace quadrel::md {
namespace {

constexpr std::size_t first_contact_capacity = 16;

/// Puts the parts of the engine together (cells, neighbour lists, pair forces, the molecular step, collisions and the
/// domain decomposition), and queues their launches.
///
/// On one rank the device runs ahead by itself: the host queues step batches (step_batches.hpp), and each launch reads
/// kernels::StepControl to see whether it has work. The host reads that struct back now and then, to see how far the
/// steps have come, and whether a buffer has overflowed or the state has blown up.
///
/// Between calls the neighbour lists are valid, and `control_` equals the device's copy.
class DeviceEngine final : public Engine {
public:
    DeviceEngine(std::shared_ptr<device::Device> device, Precision precision, const System& system, const State& state,
                 const Tuning& tuning, comm::Communicator& communicator)
        : device_(std::move(device)),
          communicator_(communicator),
          traits_(common_traits(communicator, device_->traits())),
          memory_budget_(static_cast<double>(device_->free_bytes())),
          tuning_(tuning),
          units_(system.units),
          conserves_momentum_(system.conserves_momentum()),
          space_(system.box),
          force_field_(system.force_field),
          arithmetic_(force_field_, atoms_suit_fp32(system) ? precision : Precision::fp64),
          fixed_point_unit_(communicator.is_alone() ? fixed_point_unit_for(system) : 0),
          atoms_(*device_, communicator, system),
          domain_(communicator.is_alone() ? nullptr : std::make_unique<Domain>(atoms_)),
          exclusions_(*device_, system),
          molecules_(is_molecular(system)
                         ? std::make_unique<MolecularStep>(atoms_, domain_.get(), system, arithmetic_.double_precision)
                         : nullptr),
          collisions_(system.has_collisions() ? std::make_unique<Collisions>(atoms_, domain_.get(), system) : nullptr),
          step_batches_(*device_, collisions_ ? 1 : 2,
                        [this](std::int64_t attempts) { return compose_batch(attempts); }),
          integrator_(integrator_at_rest(system)) {
        require_room_for_ranks(system, distributed_positions_of(state));
        start_clock(state.step, state.step);
        lay_out(state, 0);
        after_moving_atoms();
    }

    void set_dynamics(const Dynamics& dynamics) override {
        synchronize_velocities();
        integrator_ = with_dynamics(integrator_, dynamics, units_, collisions_ != nullptr);
        step_batches_.forget();
    }

    /// Also leaves the neighbour lists valid, so `advance(0)` rebuilds them if they are stale.
    void advance(std::int64_t steps) override {
        const device::NamedRange range(steps > 0 ? "steps" : "lists");
        throw_if_broken();
        EventCounts done;
        control_.last_step = step() + steps;
        write_control();
        while (step() < control_.last_step || control_.stale_step <= step()) {
            measured_.reset();
            const kernels::StepControl before = control_;
            domain_ ? go_on_together() : step_batches_.queue(control_.last_step - step());
            read_control(!collisions_);
            const std::int64_t taken = step() - before.step[0];
            const std::int64_t attempts = collisions_ ? control_.attempts - before.attempts : taken;
            const std::int64_t rebuilds = control_.rebuilds - before.rebuilds;
            step_batches_.learn(taken, attempts, rebuilds);
            done = {done.steps + taken, done.attempts + attempts, done.rebuilds + rebuilds};
            if (kernels::has_overflowed(&control_)) make_room();
        }
        tell_profiler(done);
    }

    void remove_com_motion() override {
        atoms_.scale_velocities(1, -1 * centre_velocity());
        measured_.reset();
    }

    Vec3 centre_velocity() override {
        // Where momentum is not conserved, the half kick that the stored velocities lack changes it.
        if (!conserves_momentum_) synchronize_velocities();
        return atoms_.centre_velocity();
    }

    void scale_velocities(double factor, Vec3 shift) override {
        synchronize_velocities();
        atoms_.scale_velocities(factor, shift);
        measured_.reset();
    }

    void scale_box(Vec3 factors) override {
        synchronize_velocities();
        refresh_ghosts();
        if (molecules_) molecules_->unscale_constraint_groups(factors);
        atoms_.scale_positions(factors);
        space_.scale_box(factors);
        share_space();
        if (!space_.suits_plan()) lay_out(stored_state(), 0);
        after_moving_atoms();
    }

    void set_state(const State& state) override {
        QUADREL_ASSERT(state.step == step());
        control_.singular_atom = NO_ATOM;
        throw_if_broken();
        const auto stray = std::ranges::find_if_not(state.positions, is_finite);
        const auto first_id = static_cast<std::int64_t>(communicator_.share_of(atoms_.id_count()).first);
        const std::int64_t stray_id = comm::least(
            communicator_, stray != state.positions.end() ? first_id + (stray - state.positions.begin()) : NO_ATOM);
        if (stray_id != NO_ATOM) report_infinite_force(step(), stray_id);
        if (collisions_) {
            collisions_->return_to_shares();
            collisions_->forget_excess();
        }
        control_.first_step = step();
        atoms_.load(state);
        after_moving_atoms();
    }

    Snapshot snapshot() override {
        const Measurement sums = measure();
        Snapshot taken{
            state(), box().vectors, space_.scale_since_start(), {sums.collisions, sums.impulse_virial, {}}, {}};
        ExactRestartState& exact_restart = taken.exact_restart.emplace();
        exact_restart.grid_parameters = grid_parameters_;
        if (domain_) exact_restart.decomposition = domain_->decomposition();
        exact_restart.scale_since_plan = space_.scale_since_plan();
        exact_restart.half_skin = space_.half_skin();
        exact_restart.contact_limit = contact_limit_;
        exact_restart.synchronized_step = control_.first_step;
        atoms_.note_in(exact_restart, step(), free_frame());
        if (collisions_) collisions_->note_in(taken.collisions, exact_restart);
        return taken;
    }

    void restore(const Snapshot& snapshot, const Dynamics& dynamics) override {
        lack_of_room_ = nullptr;
        integrator_ = with_dynamics(integrator_, dynamics, units_, collisions_ != nullptr);
        space_.restore(snapshot);
        if (snapshot.exact_restart && retrace(snapshot)) return;

        if (collisions_) collisions_->restore(snapshot.collisions);
        start_clock(snapshot.state.step, snapshot.state.step);
        lay_out(snapshot.state, 0);
        after_moving_atoms();
    }

    [[nodiscard]] const Box& box() const override { return space_.box(); }
    [[nodiscard]] std::int64_t step() const override { return control_.step[0]; }

    Measurement measure() override {
        throw_if_broken();
        if (measured_) return *measured_;
        const device::NamedRange range("measurement");
        refresh_ghosts();
        const std::vector<kernels::Sums> sums = pairs_->measure(integrator_);
        Measurement measurement =
            add_up(communicator_, sums, molecules_ ? molecules_->measure(integrator_) : std::vector<kernels::Totals>{});
        if (collisions_) collisions_->measure(measurement);
        read_control(false);
        tell_profiler({.measurements = 1});
        return *(measured_ = measurement);
    }

    std::vector<Vec3> forces() override {
        measure();
        return atoms_.read(atoms_.measured_forces(step(), free_frame()));
    }

    State state() override {
        std::vector<Vec3> velocities = atoms_.read(velocity_frame());
        return {atoms_.read(position_frame()), std::move(velocities), step()};
    }

    std::future<std::vector<Vec3>> capture_positions() override {
        if (domain_) return std::async(std::launch::deferred, [own = atoms_.read(position_frame())] { return own; });
        return std::async(std::launch::deferred, [frame = position_frame()] { return frame.read_aside(); });
    }

    std::unique_ptr<Analysis> analyse(const System& system) override {
        QUADREL_ASSERT(!domain_);
        return make_device_analysis(*device_, system, box(),
                                    {[this] { return position_frame(); }, [this] { return velocity_frame(); }});
    }

private:
    void start_clock(std::int64_t step, std::int64_t synchronized_step) {
        control_ = {};
        control_.step[0] = control_.step[1] = step;
        control_.first_step = synchronized_step;
        control_.blown_atom = control_.broken_constraint_group = control_.jammed_atom = control_.singular_atom =
            NO_ATOM;
    }

    /// The exact restart. Makes the plan and the neighbour lists of the snapshot's engine again, from its anchors, and
    /// then puts the atoms at their positions. Returns false if that plan or those lists do not serve here, as on a
    /// device with less local memory; the caller then plans afresh.
    bool retrace(const Snapshot& snapshot) {
        const std::int64_t step = snapshot.state.step;
        const ExactRestartState& exact_restart = *snapshot.exact_restart;
        const std::optional<TilePlan> plan = plan_tiles_on(exact_restart.grid_parameters.for_tiles);
        if (!plan && exact_restart.grid_parameters.for_tiles.reach > 0) return false;
        if (!plan && needs_cells() != (exact_restart.grid_parameters.for_cells.reach > 0)) return false;
        adopt(exact_restart.grid_parameters, plan, exact_restart.scale_since_plan);
        if (domain_) domain_->restore(exact_restart.decomposition);
        if (space_.half_skin() < exact_restart.half_skin) return false;

        if (collisions_) collisions_->restore(snapshot.collisions, exact_restart);
        contact_limit_ = static_cast<std::uint32_t>(exact_restart.contact_limit);
        start_clock(step, exact_restart.synchronized_step);
        control_.is_wrapped = 1;
        atoms_.load_anchors(step, exact_restart);
        const std::int64_t plans = plans_made_;
        forget_positions();
        advance(0);
        atoms_.put_positions(step, exact_restart.positions);
        return plans_made_ == plans;
    }

    /// A device buffer with a vector for each atom, from a pool. A buffer is free when only the pool refers to it; a
    /// pending `capture_positions`, for example, holds on to its own.
    device::Buffer<Vec3> free_frame() {
        if (lack_of_room_) std::rethrow_exception(lack_of_room_);
        std::erase_if(frames_, [&](const device::Buffer<Vec3>& frame) { return frame.size() < atoms_.size(); });
        const auto is_free = [](const device::Buffer<Vec3>& frame) { return frame.memory().use_count() == 1; };
        const auto frame = std::ranges::find_if(frames_, is_free);
        return frame != frames_.end() ? *frame : frames_.emplace_back(device_->allocate<Vec3>(atoms_.capacity()));
    }

    device::Buffer<Vec3> position_frame() {
        device::Buffer<Vec3> frame = free_frame();
        atoms_.unwrap_positions(frame);
        return frame;
    }

    device::Buffer<Vec3> velocity_frame() {
        measure();
        return atoms_.measured_velocities(free_frame());
    }

    /// The state with the velocities as they are stored, which may be at the half step.
    State stored_state() {
        std::vector<Vec3> positions = atoms_.read(position_frame());
        return {std::move(positions), atoms_.read(atoms_.stored_velocities(free_frame())), step()};
    }

    /// Brings the stored velocities from the half step (leapfrog) to the full step. The missing half kick needs the
    /// present forces, so this costs a measurement.
    void synchronize_velocities() {
        throw_if_broken();
        if (step() == control_.first_step) return;
        measure();
        atoms_.finish_half_kick();
        control_.first_step = step();
        write_control();
    }

    /// Sends the present box, torus and half skin to the device.
    void share_space() {
        atoms_.edit_system_params([&](kernels::SystemParams& system_params) { space_.describe_in(system_params); });
        if (cells_) cells_->follow(space_.torus());
    }

    /// Marks as stale everything that was derived from the positions: the measurement, the cells and the lists.
    void forget_positions() {
        measured_.reset();
        control_.stale_step = cells_ ? step() : NEVER;
        control_.rebuilding = 1;
        write_control();
        if (molecules_) molecules_->catch_up(box());
    }

    /// Places the virtual sites and rebuilds the lists, after the host has changed the positions or the box.
    void after_moving_atoms() {
        forget_positions();
        if (molecules_ && molecules_->has_sites()) {
            if (domain_) advance(0);  // a rebuild brings each site's parent atoms to its rank
            molecules_->place_sites();
            if (domain_) domain_->narrow();
            if (domain_) forget_positions();
        }
        advance(0);
    }

    void refresh_ghosts() {
        if (domain_) device_->run_with_host_callbacks(domain_->share({atoms_.positions(step())}));
    }

    /// Whether the kick can be left out: with no force and no bath, it would change nothing.
    [[nodiscard]] bool only_collides() const {
        return collisions_ && integrator_.keeps_forces == 0 && integrator_.scheme == kernels::SCHEME_VERLET;
    }

    /// The launches of one step attempt. On several ranks, the pair forces of the inner tiles, which need no ghosts,
    /// are computed while the ghosts' positions are on their way.
    [[nodiscard]] device::Launch compose_attempt(std::uint32_t parity) const {
        using enum PairMethod::Part;
        const auto pairs_of = [&](PairMethod::Part part) {
            return only_collides() ? device::Launch{} : pairs_->step(integrator_, parity, part);
        };
        const device::Launch pairs =
            domain_
                ? device::in_sequence({domain_->share({atoms_.positions(step())}, pairs_of(inner)), pairs_of(outer)})
                : pairs_of(all);
        std::vector<device::Launch> launches =
            molecules_ ? molecules_->attempt(pairs, integrator_, parity, step()) : std::vector{pairs};
        if (collisions_) std::ranges::move(collisions_->attempt(*cells_, integrator_.dt), std::back_inserter(launches));
        return device::in_sequence(std::move(launches));
    }

    /// The launches of a rebuild: the sort into cells, and then everything that depends on the atoms' new order.
    [[nodiscard]] device::Launch compose_rebuild() const {
        if (!cells_) return {};
        std::vector<device::Launch> launches =
            cells_->sort(lends_lists(tiles_ != nullptr) ? tiles_->sort_scratch() : cells_->own_room());
        std::vector<std::vector<device::Launch>> branches;
        if (molecules_) branches.push_back({molecules_->note_local_indices()});
        if (collisions_) branches.push_back({collisions_->list_contacts(*cells_)});
        if (tiles_ != nullptr) branches.push_back({tiles_->list_neighbours()});
        if (domain_) {  // host callbacks run one at a time, so the branches cannot be concurrent
            for (auto& branch : branches) launches.push_back(std::move(branch.front()));
        } else {
            launches.push_back(device_->concurrently(std::move(branches)));
        }
        return device::in_sequence(std::move(launches));
    }

    [[nodiscard]] std::vector<device::Launch> compose_batch(std::int64_t attempts) const {
        std::vector<device::Launch> launches;
        for (std::int64_t attempt = 0; attempt < attempts; ++attempt)
            launches.push_back(compose_attempt(collisions_ ? 0 : attempt % 2));
        launches.push_back(compose_rebuild());
        return launches;
    }

    /// Runs one step attempt, or one rebuild with the migration of atoms, on several ranks. The ranks must agree after
    /// each of these on which comes next, so they cannot queue step batches.
    void go_on_together() {
        if (control_.stale_step > step()) return device_->run_with_host_callbacks(compose_attempt(0));

        cells_->make_room();
        // A rebuild that repeats an earlier one must keep that one's decomposition.
        domain_->find_owners(control_.is_wrapped == 0);
        if (collisions_) collisions_->migrate();
        domain_->migrate();
        cells_->make_room();
        if (tiles_ != nullptr) tiles_->take_tiles(domain_->own_tiles());
        control_.is_wrapped = 1;
        write_control();
        device_->run_with_host_callbacks(compose_rebuild());
        domain_->link_ghosts();
    }

    /// Reports the work done to the profiler, if there is one. Taking the work counts reads the lists' lengths from the
    /// device, so they are renewed only each time that the number of rebuilds has doubled.
    void tell_profiler(const EventCounts& event_counts) {
        device::Profiler* profiler = device_->profiler();
        if (profiler == nullptr) return;
        if (control_.rebuilds >= next_work_counts_) {
            next_work_counts_ = 2 * std::int64_t{control_.rebuilds} + 1;
            work_counts_ = {.atoms = static_cast<double>(atoms_.size())};
            pairs_->count_in(work_counts_);
            if (cells_) work_counts_.cells = static_cast<double>(cells_->starts().size());
            if (molecules_) molecules_->count_in(work_counts_);
            if (collisions_) work_counts_.contacts = collisions_->count_contacts();
        }
        book_work(*profiler, work_counts_, event_counts);
    }

    void write_control() { atoms_.control().write({&control_, 1}); }

    /// Reads the device's StepControl, merges it over all ranks, and throws if it reports a failure. `is_turning` says
    /// that a step attempt on several ranks has left the clock in step[1]; see `agree_on`.
    void read_control(bool is_turning) {
        control_ = agree_on(communicator_, atoms_.control().read().front(), is_turning);
        if (domain_) write_control();
        throw_if_broken();
    }

    void throw_if_broken() const {
        if (lack_of_room_) std::rethrow_exception(lack_of_room_);
        if (control_.broken_constraint_group != NO_ATOM)
            molecules_->report_broken(step() - 1, control_.broken_constraint_group);
        if (control_.blown_atom != NO_ATOM) report_blow_up(step() - 1, control_.blown_atom, integrator_.longest_jump);
        if (control_.singular_atom != NO_ATOM) report_infinite_force(step(), control_.singular_atom);
        if (control_.jammed_atom != NO_ATOM) report_jam(step(), control_.jammed_atom);
    }

    [[nodiscard]] double largest_diameter() const { return collisions_ ? collisions_->largest_diameter() : 0; }

    /// Whether the atoms must be sorted into cells even if the pair forces use no tiles.
    [[nodiscard]] bool needs_cells() const { return collisions_ || domain_; }

    /// Whether the sort may use the neighbour lists' memory as scratch, since the lists are stale by then. Not on
    /// several ranks: the decomposition still reads the sort's output after the lists are rebuilt.
    [[nodiscard]] bool lends_lists(bool has_tiles) const { return has_tiles && !domain_; }

    [[nodiscard]] DistributedPositions distributed_positions_of(const State& state) const {
        return {state.positions, atoms_.id_count(), communicator_};
    }

    /// The distance that the neighbour lists must cover, without the skin. Zero if there are no pair forces.
    [[nodiscard]] double list_range() const {
        return force_field_.range() > 0 ? std::max(force_field_.range(), largest_diameter()) : 0;
    }

    [[nodiscard]] std::optional<TilePlan> plan_tiles_on(const Torus& torus) const {
        return plan_tiles({traits_, tuning_, arithmetic_, torus, list_range(), atoms_.id_count(), molecules_ != nullptr,
                           force_field_.coulomb.method == CoulombMethod::pme, fixed_point_unit_ > 0});
    }

    /// Makes a new plan for finding pairs at these positions, and puts the atoms on the device. The plan allows for at
    /// least `least_density`: that of the densest tile halo if one has outgrown an earlier plan, or else zero.
    void lay_out(const State& stored, double least_density) {
        GridParameters grid_parameters{
            box().vectors, torus_for_tiles(box(), distributed_positions_of(stored), list_range()), {}};
        grid_parameters.for_tiles.density = std::max(grid_parameters.for_tiles.density, least_density);
        const std::optional<TilePlan> plan = plan_tiles_on(grid_parameters.for_tiles);
        if (!plan) grid_parameters.for_tiles = {};
        if (!plan && needs_cells())
            grid_parameters.for_cells = torus_for_cells(box(), distributed_positions_of(stored), largest_diameter());
        adopt(grid_parameters, plan, {1, 1, 1});
        atoms_.load(stored);
        control_.is_wrapped = 0;
    }

    /// Replaces the cells and the pair method with those of `plan`. With no plan there are no neighbour lists, and any
    /// pair forces are summed over all pairs.
    void adopt(const GridParameters& grid_parameters, const std::optional<TilePlan>& plan, Vec3 scale_since_plan) {
        step_batches_.forget();
        tiles_ = nullptr;
        pairs_.reset();
        cells_.reset();
        grid_parameters_ = grid_parameters;
        ++plans_made_;

        if (collisions_) collisions_->reserve_contacts(first_contact_capacity);
        std::optional<CellPlan> cell_plan = plan;
        if (!plan && needs_cells())
            cell_plan = plan_cells(grid_parameters.for_cells, largest_diameter(), domain_ != nullptr);
        if (cell_plan) {
            check_memory(cell_plan->grid, plan, 0);
            cells_ = std::make_unique<Cells>(atoms_, *cell_plan);
            if (!lends_lists(plan.has_value())) cells_->make_room();
        }
        if (plan) {
            auto tiles =
                std::make_unique<TiledPairs>(atoms_, *cells_, exclusions_, arithmetic_, *plan, fixed_point_unit_);
            tiles_ = tiles.get();
            pairs_ = std::move(tiles);
        } else {
            pairs_ = make_all_pairs(atoms_, exclusions_, force_field_);
        }
        if (domain_) domain_->adopt(*cells_, !plan && force_field_.range() > 0);
        if (molecules_) {
            molecules_->plan_for({grid_parameters.box, box().periodic}, plan ? cells_.get() : nullptr,
                                 plan ? tiles_->fixed_point() : FixedPointForceBuffer(*device_, 0, 0));
        }
        space_.adopt(cell_plan, plan.has_value(), scale_since_plan);
        share_space();
    }

    /// Recovers from an overflow, with larger buffers, or with a new plan if the atoms have crowded beyond the limits
    /// of the present one. The choice does not depend on how large the buffers are, so their sizes never change a
    /// trajectory.
    void make_room() try {
        step_batches_.forget();
        std::optional<TilePlan> plan = tiles_ != nullptr ? std::optional(tiles_->plan()) : std::nullopt;
        if (plan ? control_.halo_wanted > plan->halo_limit : control_.contacts_wanted > contact_limit_) {
            contact_limit_ = std::max(contact_limit_, 2 * control_.contacts_wanted);
            if (collisions_) collisions_->return_to_shares();
            lay_out(stored_state(), plan ? control_.halo_wanted / plan->halo_volume : 0);
            forget_positions();
        } else {
            const std::uint32_t roomy = control_.contacts_wanted + control_.contacts_wanted / 8;
            const std::size_t contacts = plan ? roomy : std::min(roomy, contact_limit_);
            control_.is_wrapped = 1;
            if (control_.ghosts_wanted != 0) domain_->widen();
            if (plan) plan->make_room(control_.halo_wanted, control_.chunks_wanted);
            check_memory(cells_->grid(), plan, contacts);
            if (plan) tiles_->grow(*plan);
            if (contacts > 0) collisions_->reserve_contacts(contacts);
        }
        control_.halo_wanted = 0;
        control_.chunks_wanted = 0;
        control_.contacts_wanted = 0;
        control_.ghosts_wanted = 0;
        write_control();
    } catch (...) {
        lack_of_room_ = std::current_exception();
        throw;
    }

    void check_memory(const kernels::Grid& grid, const std::optional<TilePlan>& plan, std::size_t contacts) const {
        // Beside the engine's arrays, allow for a frame on its way to the host. On the CPU, the caller's copies of the
        // system and the state take from the same memory too.
        const std::size_t beside = sizeof(Vec3) * (device_->traits().is_host ? 6 : 1);
        const std::size_t atoms = atoms_.size();
        double needed =
            static_cast<double>((DeviceAtoms::bytes_per_atom + beside) * atoms) + Cells::bytes_for(grid, atoms);
        if (plan) needed += TiledPairs::bytes_for(*plan, atoms, communicator_.size());
        if (!lends_lists(plan.has_value())) needed += static_cast<double>(SortScratch::bytes_per_atom * atoms);
        if (collisions_) needed += collisions_->bytes_for(std::max(contacts, collisions_->contact_capacity()), atoms);
        if (molecules_) needed += molecules_->bytes_for(box());
        if (needed > memory_budget_) {
            throw InputError(
                fmt::format("the system is too large for {}: {} atoms and their neighbour lists need {} of "
                            "memory, and it has {}",
                            device_->name(), atoms_.size(), describe_bytes(needed), describe_bytes(memory_budget_)));
        }
    }

    std::shared_ptr<device::Device> device_;
    comm::Communicator& communicator_;
    device::Traits traits_;  ///< of the devices of all ranks as one, so that all make the same plan
    double memory_budget_;
    Tuning tuning_;
    Units units_;
    bool conserves_momentum_;
    Space space_;
    ForceField force_field_;
    PairArithmetic arithmetic_;
    double fixed_point_unit_;  ///< zero if half lists are ruled out

    DeviceAtoms atoms_;
    std::unique_ptr<Domain> domain_;  ///< null on one rank
    Exclusions exclusions_;
    std::unique_ptr<MolecularStep> molecules_;
    std::unique_ptr<Collisions> collisions_;
    std::unique_ptr<Cells> cells_;  ///< if there are tiles, collisions or a domain
    std::unique_ptr<PairMethod> pairs_;
    TiledPairs* tiles_ = nullptr;       ///< `pairs_`, if that has neighbour lists; otherwise null
    std::uint32_t contact_limit_ = 64;  ///< without tiles, a longer list of contacts calls for new cells
    GridParameters grid_parameters_;
    std::int64_t plans_made_ = 0;
    StepBatches step_batches_;
    kernels::IntegratorParams integrator_;
    kernels::StepControl control_{};
    std::optional<Measurement> measured_;  ///< kept while the spare arrays hold its forces and velocities
    std::vector<device::Buffer<Vec3>> frames_;
    std::exception_ptr lack_of_room_;  ///< why `make_room` failed, which leaves no lists to go on with
    WorkCounts work_counts_;
    std::int64_t next_work_counts_ = 0;  ///< the number of rebuilds at which `work_counts_` is next renewed
};

}  // namespace

std::unique_ptr<Engine> make_device_engine(std::shared_ptr<device::Device> device, Precision precision,
                                           const System& system, const State& state, const Tuning& tuning,
                                           comm::Communicator& communicator) {
    return std::make_unique<DeviceEngine>(std::move(device), precision, system, state, tuning, communicator);
}

}  // namespace quadrel::md
