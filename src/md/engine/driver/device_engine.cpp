#include "md/engine/driver/device_engine.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <exception>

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

/// Between calls the lists hold, and `control_` is the same as the device's.
class DeviceEngine final : public Engine {
public:
    DeviceEngine(std::shared_ptr<device::Device> device, Precision precision, const System& system, const State& state,
                 const Tuning& tuning, ranks::Group& group)
        : device_(std::move(device)),
          group_(group),
          traits_(joint_traits(group, device_->traits())),
          memory_budget_(static_cast<double>(device_->free_bytes())),
          tuning_(tuning),
          units_(system.units),
          conserves_momentum_(system.conserves_momentum()),
          space_(system.box),
          force_field_(system.force_field),
          arithmetic_(force_field_, atoms_suit_fp32(system) ? precision : Precision::full),
          reaction_unit_(group.is_alone() ? reaction_unit_for(system) : 0),
          atoms_(*device_, group, system),
          domain_(group.is_alone() ? nullptr : std::make_unique<Domain>(atoms_)),
          exclusions_(*device_, system),
          molecules_(is_molecular(system)
                         ? std::make_unique<MolecularStep>(atoms_, domain_.get(), system, arithmetic_.double_precision)
                         : nullptr),
          collisions_(system.has_collisions() ? std::make_unique<Collisions>(atoms_, domain_.get(), system) : nullptr),
          rounds_(*device_, collisions_ ? 1 : 2, [this](std::int64_t beats) { return compose_round(beats); }),
          motion_(motion_at_rest(system)) {
        require_room_for_ranks(system, crowd_of(state));
        start_clock(state.step, state.step);
        lay_out(state, 0);
        after_moving_atoms();
    }

    void set_dynamics(const Dynamics& dynamics) override {
        pay_owed_kick();
        motion_ = with_dynamics(motion_, dynamics, units_, collisions_ != nullptr);
        rounds_.forget();
    }

    void advance(std::int64_t steps) override {
        const device::NamedRange range(steps > 0 ? "steps" : "lists");
        throw_if_broken();
        Occasions done;
        control_.last_step = step() + steps;
        write_control();
        while (step() < control_.last_step || control_.stale_step <= step()) {
            measured_.reset();
            const kernels::Control before = control_;
            domain_ ? go_on_together() : rounds_.queue(control_.last_step - step());
            read_control(!collisions_);
            const std::int64_t taken = step() - before.step[0];
            const std::int64_t beats = collisions_ ? control_.beats - before.beats : taken;
            const std::int64_t rebuilds = control_.rebuilds - before.rebuilds;
            rounds_.learn(taken, beats, rebuilds);
            done = {done.steps + taken, done.beats + beats, done.rebuilds + rebuilds};
            if (kernels::has_overflowed(&control_)) make_room();
        }
        tell_profiler(done);
    }

    void remove_drift() override {
        atoms_.scale_velocities(1, -1 * centre_velocity());
        measured_.reset();
    }

    Vec3 centre_velocity() override {
        if (!conserves_momentum_) pay_owed_kick();  // it carries momentum
        return atoms_.centre_velocity();
    }

    void scale_velocities(double factor, Vec3 shift) override {
        pay_owed_kick();
        atoms_.scale_velocities(factor, shift);
        measured_.reset();
    }

    void stretch(Vec3 factors) override {
        pay_owed_kick();
        refresh_ghosts();
        if (molecules_) molecules_->brace_clusters(factors);
        atoms_.stretch_positions(factors);
        space_.stretch(factors);
        share_space();
        if (!space_.suits_plan()) lay_out(stored_state(), 0);
        after_moving_atoms();
    }

    void set_state(const State& state) override {
        control_.singular_atom = NO_ATOM;
        throw_if_broken();
        const auto stray = std::ranges::find_if_not(state.positions, is_finite);
        const auto first_id = static_cast<std::int64_t>(group_.share_of(atoms_.id_count()).first);
        const std::int64_t stray_id = ranks::least(
            group_, stray != state.positions.end() ? first_id + (stray - state.positions.begin()) : NO_ATOM);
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
            state(), box().vectors, space_.stretch_since_start(), {sums.collisions, sums.impulse_virial, {}}, {}};
        Trail& trail = taken.trail.emplace();
        trail.survey = survey_;
        if (domain_) trail.borders = domain_->borders();
        trail.stretch_since_survey = space_.stretch_since_plan();
        trail.leash = space_.leash();
        trail.contact_limit = contact_limit_;
        trail.kicked_step = control_.first_step;
        atoms_.note_in(trail, step(), free_frame());
        if (collisions_) collisions_->note_in(taken.collisions, trail);
        return taken;
    }

    void restore(const Snapshot& snapshot, const Dynamics& dynamics) override {
        lack_of_room_ = nullptr;
        motion_ = with_dynamics(motion_, dynamics, units_, collisions_ != nullptr);
        space_.restore(snapshot);
        if (snapshot.trail && retrace(snapshot)) return;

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
        const std::vector<kernels::Sums> sums = pairs_->measure(motion_);
        Measurement measurement =
            add_up(group_, sums, molecules_ ? molecules_->measure(motion_) : std::vector<kernels::Totals>{});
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
        return make_device_analysis(*device_, system, box(),
                                    {[this] { return position_frame(); }, [this] { return velocity_frame(); }});
    }

private:
    void start_clock(std::int64_t step, std::int64_t kicked_step) {
        control_ = {};
        control_.step[0] = control_.step[1] = step;
        control_.first_step = kicked_step;
        control_.blown_atom = control_.broken_cluster = control_.jammed_atom = control_.singular_atom = NO_ATOM;
    }

    /// Makes the trail's plan and lists again, and moves the atoms on from their anchors. False if they do not serve,
    /// as on a device with less local memory.
    bool retrace(const Snapshot& snapshot) {
        const std::int64_t step = snapshot.state.step;
        const Trail& trail = *snapshot.trail;
        const std::optional<TilePlan> plan = plan_tiles_on(trail.survey.for_tiles);
        if (!plan && trail.survey.for_tiles.reach > 0) return false;
        if (!plan && needs_cells() != (trail.survey.for_cells.reach > 0)) return false;
        adopt(trail.survey, plan, trail.stretch_since_survey);
        if (domain_) domain_->restore(trail.borders);
        if (space_.leash() < trail.leash) return false;

        if (collisions_) collisions_->restore(snapshot.collisions, trail);
        contact_limit_ = static_cast<std::uint32_t>(trail.contact_limit);
        start_clock(step, trail.kicked_step);
        control_.is_wrapped = 1;
        atoms_.load_anchors(step, trail);
        const std::int64_t plans = plans_made_;
        forget_positions();
        advance(0);
        atoms_.put_positions(step, trail.positions);
        return plans_made_ == plans;
    }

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

    State stored_state() {
        std::vector<Vec3> positions = atoms_.read(position_frame());
        return {std::move(positions), atoms_.read(atoms_.stored_velocities(free_frame())), step()};
    }

    void pay_owed_kick() {
        throw_if_broken();
        if (step() == control_.first_step) return;
        measure();
        atoms_.settle_velocities();
        control_.first_step = step();
        write_control();
    }

    void share_space() {
        atoms_.edit_world([&](kernels::World& world) { space_.describe_in(world); });
        if (cells_) cells_->follow(space_.torus());
    }

    /// Makes all that was found from the positions stale.
    void forget_positions() {
        measured_.reset();
        control_.stale_step = cells_ ? step() : NEVER;
        control_.rebuilding = 1;
        write_control();
        if (molecules_) molecules_->catch_up(box());
    }

    void after_moving_atoms() {
        forget_positions();
        if (molecules_ && molecules_->has_sites()) {
            if (domain_) advance(0);  // which brings the parents to their sites
            molecules_->place_sites();
            if (domain_) domain_->narrow();
            if (domain_) forget_positions();
        }
        advance(0);
    }

    void refresh_ghosts() {
        if (domain_) device_->run_with_interludes(domain_->share({atoms_.positions(step())}));
    }

    /// With no force and no bath, a kick would change nothing.
    [[nodiscard]] bool only_collides() const {
        return collisions_ && motion_.keeps_forces == 0 && motion_.scheme == kernels::SCHEME_VERLET;
    }

    [[nodiscard]] device::Launch compose_beat(std::uint32_t turn) const {
        using enum PairMethod::Part;
        const auto pairs_of = [&](PairMethod::Part part) {
            return only_collides() ? device::Launch{} : pairs_->step(motion_, turn, part);
        };
        const device::Launch pairs =
            domain_ ? device::one_after_another(
                          {domain_->share({atoms_.positions(step())}, pairs_of(inner)), pairs_of(outer)})
                    : pairs_of(all);
        std::vector<device::Launch> launches =
            molecules_ ? molecules_->beat(pairs, motion_, turn, step()) : std::vector{pairs};
        if (collisions_) std::ranges::move(collisions_->beat(*cells_, motion_.dt), std::back_inserter(launches));
        return device::one_after_another(std::move(launches));
    }

    [[nodiscard]] device::Launch compose_rebuild() const {
        if (!cells_) return {};
        std::vector<device::Launch> launches =
            cells_->sort(lends_lists(tiles_ != nullptr) ? tiles_->room_for_sort() : cells_->own_room());
        std::vector<std::vector<device::Launch>> branches;
        if (molecules_) branches.push_back({molecules_->note_places()});
        if (collisions_) branches.push_back({collisions_->list_contacts(*cells_)});
        if (tiles_ != nullptr) branches.push_back({tiles_->list_neighbours()});
        if (domain_) {  // interludes go one at a time
            for (auto& branch : branches) launches.push_back(std::move(branch.front()));
        } else {
            launches.push_back(device_->side_by_side(std::move(branches)));
        }
        return device::one_after_another(std::move(launches));
    }

    [[nodiscard]] std::vector<device::Launch> compose_round(std::int64_t beats) const {
        std::vector<device::Launch> launches;
        for (std::int64_t beat = 0; beat < beats; ++beat) launches.push_back(compose_beat(collisions_ ? 0 : beat % 2));
        launches.push_back(compose_rebuild());
        return launches;
    }

    /// Ranks must agree after each beat or rebuild on which comes next, so they queue no rounds.
    void go_on_together() {
        if (control_.stale_step > step()) return device_->run_with_interludes(compose_beat(0));

        cells_->make_room();
        domain_->find_owners(control_.is_wrapped == 0);  // a rebuild that repeats an earlier one has its borders
        if (collisions_) collisions_->migrate();
        domain_->migrate();
        cells_->make_room();
        if (tiles_ != nullptr) tiles_->take_tiles(domain_->own_tiles());
        control_.is_wrapped = 1;
        write_control();
        device_->run_with_interludes(compose_rebuild());
        domain_->link_ghosts();
    }

    /// A census reads the lists' lengths, so it is taken ever more rarely.
    void tell_profiler(const Occasions& occasions) {
        device::Profiler* profiler = device_->profiler();
        if (profiler == nullptr) return;
        if (control_.rebuilds >= next_census_) {
            next_census_ = 2 * std::int64_t{control_.rebuilds} + 1;
            census_ = {.atoms = static_cast<double>(atoms_.size())};
            pairs_->count_in(census_);
            if (cells_) census_.cells = static_cast<double>(cells_->starts().size());
            if (molecules_) molecules_->count_in(census_);
            if (collisions_) census_.contacts = collisions_->count_contacts();
        }
        book_work(*profiler, census_, occasions);
    }

    void write_control() { atoms_.control().write({&control_, 1}); }

    void read_control(bool is_turning) {
        control_ = agree_on(group_, atoms_.control().read().front(), is_turning);
        if (domain_) write_control();
        throw_if_broken();
    }

    void throw_if_broken() const {
        if (lack_of_room_) std::rethrow_exception(lack_of_room_);
        if (control_.broken_cluster != NO_ATOM) molecules_->report_broken(step() - 1, control_.broken_cluster);
        if (control_.blown_atom != NO_ATOM) report_blow_up(step() - 1, control_.blown_atom, motion_.longest_jump);
        if (control_.singular_atom != NO_ATOM) report_infinite_force(step(), control_.singular_atom);
        if (control_.jammed_atom != NO_ATOM) report_jam(step(), control_.jammed_atom);
    }

    [[nodiscard]] double largest_diameter() const { return collisions_ ? collisions_->largest_diameter() : 0; }

    /// Even where pair forces have no tiles.
    [[nodiscard]] bool needs_cells() const { return collisions_ || domain_; }

    /// To the sort. A domain looks at what a sort has left.
    [[nodiscard]] bool lends_lists(bool has_tiles) const { return has_tiles && !domain_; }

    [[nodiscard]] Crowd crowd_of(const State& state) const { return {state.positions, atoms_.id_count(), group_}; }

    /// Zero if there are no pair forces.
    [[nodiscard]] double list_range() const {
        return force_field_.range() > 0 ? std::max(force_field_.range(), largest_diameter()) : 0;
    }

    [[nodiscard]] std::optional<TilePlan> plan_tiles_on(const Torus& torus) const {
        return plan_tiles({traits_, tuning_, arithmetic_, torus, list_range(), atoms_.id_count(), molecules_ != nullptr,
                           force_field_.coulomb.method == CoulombMethod::pme, reaction_unit_ > 0});
    }

    /// Chooses how to find pairs for these positions, and puts the atoms on the device. `least_density` is that of the
    /// densest halo, if an earlier plan has met one.
    void lay_out(const State& stored, double least_density) {
        Survey survey{box().vectors, torus_for_tiles(box(), crowd_of(stored), list_range()), {}};
        survey.for_tiles.density = std::max(survey.for_tiles.density, least_density);
        const std::optional<TilePlan> plan = plan_tiles_on(survey.for_tiles);
        if (!plan) survey.for_tiles = {};
        if (!plan && needs_cells()) survey.for_cells = torus_for_cells(box(), crowd_of(stored), largest_diameter());
        adopt(survey, plan, {1, 1, 1});
        atoms_.load(stored);
        control_.is_wrapped = 0;
    }

    void adopt(const Survey& survey, const std::optional<TilePlan>& plan, Vec3 stretch_since_survey) {
        rounds_.forget();
        tiles_ = nullptr;
        pairs_.reset();
        cells_.reset();
        survey_ = survey;
        ++plans_made_;

        if (collisions_) collisions_->reserve_contacts(first_contact_capacity);
        std::optional<CellPlan> cell_plan = plan;
        if (!plan && needs_cells()) cell_plan = plan_cells(survey.for_cells, largest_diameter(), domain_ != nullptr);
        if (cell_plan) {
            check_memory(cell_plan->grid, plan, 0);
            cells_ = std::make_unique<Cells>(atoms_, *cell_plan);
            if (!lends_lists(plan.has_value())) cells_->make_room();
        }
        if (plan) {
            auto tiles = std::make_unique<TiledPairs>(atoms_, *cells_, exclusions_, arithmetic_, *plan, reaction_unit_);
            tiles_ = tiles.get();
            pairs_ = std::move(tiles);
        } else {
            pairs_ = make_all_pairs(atoms_, exclusions_, force_field_);
        }
        if (domain_) domain_->adopt(*cells_, !plan && force_field_.range() > 0);
        if (molecules_) {
            molecules_->plan_for({survey.box, box().periodic}, plan ? cells_.get() : nullptr,
                                 plan ? tiles_->reactions() : ReactionTallies(*device_, 0, 0));
        }
        space_.adopt(cell_plan, plan.has_value(), stretch_since_survey);
        share_space();
    }

    /// After an overflow: larger lists, or a new plan if the atoms have crowded beyond the present one.
    /// Which of the two does not depend on how large the lists are, so their sizes never change a trajectory.
    void make_room() try {
        rounds_.forget();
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
        // A frame on its way out; and on the CPU, the caller's copies of the system and the state.
        const std::size_t beside = sizeof(Vec3) * (device_->traits().is_host ? 6 : 1);
        const std::size_t atoms = atoms_.size();
        double needed =
            static_cast<double>((DeviceAtoms::bytes_per_atom + beside) * atoms) + Cells::bytes_for(grid, atoms);
        if (plan) needed += TiledPairs::bytes_for(*plan, atoms, group_.size());
        if (!lends_lists(plan.has_value())) needed += static_cast<double>(SortRoom::bytes_per_atom * atoms);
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
    ranks::Group& group_;
    device::Traits traits_;  ///< of all ranks as one
    double memory_budget_;
    Tuning tuning_;
    Units units_;
    bool conserves_momentum_;
    Space space_;
    ForceField force_field_;
    PairArithmetic arithmetic_;
    double reaction_unit_;  ///< zero if lists must stay whole

    DeviceAtoms atoms_;
    std::unique_ptr<Domain> domain_;  ///< on several ranks
    Exclusions exclusions_;
    std::unique_ptr<MolecularStep> molecules_;
    std::unique_ptr<Collisions> collisions_;
    std::unique_ptr<Cells> cells_;  ///< if there are tiles, collisions or a domain
    std::unique_ptr<PairMethod> pairs_;
    TiledPairs* tiles_ = nullptr;       ///< `pairs_`, if it has lists
    std::uint32_t contact_limit_ = 64;  ///< without tiles, a longer list of contacts calls for new cells
    Survey survey_;
    std::int64_t plans_made_ = 0;
    Rounds rounds_;
    kernels::Motion motion_;
    kernels::Control control_{};
    std::optional<Measurement> measured_;  ///< while the spare arrays hold what it left
    std::vector<device::Buffer<Vec3>> frames_;
    std::exception_ptr lack_of_room_;  ///< why make_room failed, leaving no lists to go on with
    Census census_;
    std::int64_t next_census_ = 0;  ///< after so many rebuilds
};

}  // namespace

std::unique_ptr<Engine> make_device_engine(std::shared_ptr<device::Device> device, Precision precision,
                                           const System& system, const State& state, const Tuning& tuning,
                                           ranks::Group& group) {
    return std::make_unique<DeviceEngine>(std::move(device), precision, system, state, tuning, group);
}

}  // namespace quadrel::md
