#include "md/engine/collisions/collisions.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <numeric>

#include "base/assertion.hpp"
#include "md/engine/collisions/collision_program.kernel.h"
#include "md/engine/collisions/flight_rules.hpp"
#include "md/physics/collision/laws.hpp"
#include "md/physics/integrate/integrator.hpp"

namespace quadrel::md {

using namespace kernels;

static_assert(AtomArray::width_of<Impacts> == collision_totals_width);

namespace {

std::size_t sweep_groups(const device::Device& device, std::size_t atoms) {
    const device::Traits& traits = device.traits();
    return std::clamp<std::size_t>(traits.is_host ? device.shape_for_items(atoms).groups : atoms, 1,
                                   SWEEP_GROUPS_IN_UNIT * traits.compute_units);
}

/// The launch shape of the sweep at `slot`. On a GPU the number of groups halves with every second sweep, since later
/// sweeps have far fewer paths and idle groups cost time: on an H100 an idle sweep takes 3.9 us with 16 groups for each
/// compute unit, and 2.8 us with 2. With twice as many groups throughout, a step of 64,000 hot atoms takes 4 us longer.
device::Shape sweep_shape(const DeviceAtoms& atoms, std::uint32_t slot) {
    const std::size_t groups = sweep_groups(atoms.device(), atoms.size());
    const std::size_t fewer = atoms.device().traits().is_gpu ? groups >> (slot / 2) : groups;
    return {std::max<std::size_t>(fewer, 1), SWEEP_GROUP, SWEEP_GROUP * sizeof(Note)};
}

/// From how many queued atoms on the sweep at `slot` gives each a single thread in place of a group. The CPU always
/// does. A GPU needs a further launch for that, which pays only for the first sweeps of a large system with wells: on
/// an H200, a step of a million such spheres takes 2,050 us with it and 2,980 us without.
std::uint32_t long_queue_at(const DeviceAtoms& atoms, const FlightRules& rules, std::uint32_t slot) {
    if (atoms.device().traits().is_host) return 0;
    const std::size_t long_queue = 5 * sweep_groups(atoms.device(), atoms.size());
    const bool pays =
        (rules.features & WITH_WELLS) != 0 && slot < SWEEPS_IN_ATTEMPT / 2 && atoms.size() > 8 * long_queue;
    return pays ? static_cast<std::uint32_t>(long_queue) : std::numeric_limits<std::uint32_t>::max();
}

/// Whether a launch over the atoms leaves a GPU threads to spare.
bool is_small(const DeviceAtoms& atoms) {
    return atoms.size() < 2000 * atoms.device().traits().compute_units;
}

/// How many threads of check_bounces share the contacts of an atom that has bounced. For 64,000 dense spheres on an
/// H200, the kernel takes 7.9 us with 4 and 8.8 us with 2. In the benchmark hs1m it takes 45 us with 2 or 3, and 50 us
/// with 1.
std::uint32_t check_parts(const DeviceAtoms& atoms) {
    if (atoms.device().traits().is_host) return 1;
    return is_small(atoms) ? 4 : 2;
}

/// A shortlist has its count, and then its items.
std::size_t shortlist_bytes(std::size_t item_bytes) {
    return (1 + GPU_SHORTLIST_LENGTH) * item_bytes;
}

/// The launch shape of find_bounces. A thread gets several atoms only if there are still enough groups to fill a GPU.
device::Shape find_shape(const DeviceAtoms& atoms) {
    const std::size_t shortlists = (atoms.size() + GPU_SHORTLIST_LENGTH - 1) / GPU_SHORTLIST_LENGTH;
    const std::size_t groups = atoms.device().shape_for_items(atoms.size()).groups;
    return {atoms.device().traits().is_gpu ? std::max(groups, shortlists) : groups, BOUNCE_GROUP,
            shortlist_bytes(sizeof(Suspects))};
}

device::Shape check_shape(const DeviceAtoms& atoms) {
    return {atoms.device().shape_for_items(atoms.size()).groups, BOUNCE_GROUP, shortlist_bytes(sizeof(SuspectPair))};
}

/// How many sweeps of an attempt are launches of their own, before finish_window does the rest in a single group. An
/// idle launch costs an H200 1.4 us. Most windows need four sweeps or fewer, and under forces, which keep the step
/// short, three unless the system is large. The CPU's group is one thread, and so it gets only the rarest sweeps.
///
/// All are launches where ranks must exchange paths between them, where wells or a jam make even the late sweeps long,
/// and where a group has no warps to redo several paths at a time.
std::uint32_t launched_sweeps(const DeviceAtoms& atoms, const FlightRules& rules) {
    const device::Traits& traits = atoms.device().traits();
    if (rules.is_split != 0 || (rules.features & (WITH_WELLS | WITH_GROWTH)) != 0) return SWEEPS_IN_ATTEMPT;
    if (traits.is_host) return SWEEPS_IN_ATTEMPT - 2;
    if (traits.warp_size != SWEEP_GROUP) return SWEEPS_IN_ATTEMPT;
    return (rules.features & WITH_FORCES) != 0 && is_small(atoms) ? 3 : 4;
}

/// The longest queue that finish_window takes on. That is three paths for each of its warps, which take about as long
/// as the idle launches of a further attempt and one sweep.
constexpr std::uint32_t short_queue = 3 * SWEEP_GROUPS_IN_UNIT;

/// What the kernels are compiled without. Only a GPU gains enough for each choice to be worth compiling.
std::uint32_t lacks_of(const FlightRules& rules, const Domain* domain, const device::Traits& traits) {
    if (!traits.is_gpu) return 0;
    return (rules.has_walls == 0 ? LACKS_WALLS : 0) | (rules.is_elastic != 0 ? LACKS_LOSSES : 0) |
           (domain == nullptr ? LACKS_RANKS : 0);
}

/// How many paths the sweeps of one window may redo, over all ranks, before the next window is made shorter. Longer
/// windows make a dense fluid up to twice as slow on the CPU. The second term is there because a few paths for each
/// group cost a GPU no more than one.
double path_budget_for(const DeviceAtoms& atoms) {
    const auto groups = static_cast<std::int64_t>(sweep_groups(atoms.device(), atoms.size()));
    return 0.3 * static_cast<double>(atoms.id_count()) +
           4 * static_cast<double>(comm::sum(atoms.communicator(), groups)) + 32;
}

}  // namespace

device::Source collision_source(std::uint32_t features, std::uint32_t lacks, std::size_t warp_size) {
    return engine_source("md/engine/collisions/collision_program.kernel.h",
                         {{"DOUBLE_PRECISION", 1}, {"FEATURES", features}, {"LACKS", lacks}, {"WARP_SIZE", warp_size}});
}

Collisions::Collisions(const DeviceAtoms& atoms, Domain* domain, const System& system)
    : atoms_(atoms),
      domain_(domain),
      rules_(flight_rules_of(system)),
      range_(system.collision_range()),
      well_reach_(reach_of_wells(system)),
      needs_lists_(range_ > 0 || system.force_field.range() > 0),
      program_(atoms.device().compile(collision_source(
          rules_.features, lacks_of(rules_, domain, atoms.device().traits()), atoms.device().traits().warp_size))),
      impacts_(atoms.fields().add<Impacts>(
          {collision_totals_field, FieldSpec::Index::id, true, FieldSpec::Saved::for_exact_restart})) {
    device::Device& device = atoms.device();
    rules_.path_budget = path_budget_for(atoms);
    rules_.is_split = domain != nullptr ? 1 : 0;
    if ((rules_.features & WITH_INTERNAL_STATES) != 0) {
        states_ = &atoms.fields().add<InternalState>({"internal_state", FieldSpec::Index::id, true});
        const comm::Share share = atoms.communicator().share_of(system.size());
        atoms.fields().write(*states_, first_internal_states(system, share.first, share.end));
    }
    const WellArrays wells(system);
    edges_ = device.upload<Edge>(wells.edges);
    well_starts_ = device.upload<std::uint32_t>(wells.starts);
    no_states_ = device.allocate<InternalState>(0);
    aftermaths_ = device.allocate<Aftermath>(0);
    constexpr std::size_t most_energy_parts = 16384;  // enough threads to fill a GPU, and few enough to read back
    energy_parts_ = device.allocate<CoreEnergies>(states_ != nullptr ? std::min(system.size(), most_energy_parts) : 0);
    if (system.has_forces()) accounts_.emplace(atoms, domain, program_, system);
    no_excesses_ = device.allocate<Excess>(0);
    no_offers_ = device.allocate<Offer>(0);
    no_indices_ = device.allocate<std::uint32_t>(0);
    window_ = device.allocate<Window>(1);
    impact_parts_ = device.allocate<Impacts>(static_cast<std::size_t>(std::sqrt(atoms.size())) + 1);
    start_from({}, std::vector<double>(atoms.size(), NO_TIME));
    take_new_state();
}

std::optional<CellRequest> Collisions::cell_request() const {
    // Wells make the contact lists long, and each window reads them several times. On an H200, a thinner skin takes 3%
    // off a step of a million spheres with wells.
    CellRequest request{range_};
    if ((rules_.features & WITH_WELLS) != 0) request.skin_in_spacings = 0.35;
    return request;
}

void Collisions::release() {
    constexpr std::size_t first_capacity = 16;
    cells_ = nullptr;
    reserve_contacts(first_capacity);
}

void Collisions::adopt(const ModulePlan& plan) {
    QUADREL_ASSERT(plan.cells != nullptr);
    cells_ = plan.cells;
    has_tiles_ = plan.pairs.lists != nullptr;
    rules_.half_skin = needs_lists_ ? cells_->half_skin() : no_cutoff;
}

void Collisions::start(const Dynamics& dynamics) {
    rules_.dt = dynamics.dt;
    rules_.start_time = dynamics.start_time;
    rules_.first_step = dynamics.updates.first_step;
    rules_.seed = dynamics.seed;
    Window window = window_.read().front();
    plan_window(&window, dynamics.dt);
    window_.write({&window, 1});
}

void Collisions::grow_cores(double factor) {
    QUADREL_ASSERT((rules_.features & WITH_GROWTH) != 0);
    Window window = window_.read().front();
    window.growth = factor - 1;
    window_.write({&window, 1});
}

bool Collisions::has_outgrown_plan(const StepControl& control) {
    if (has_tiles_ || control.contacts_wanted <= contact_limit_) return false;
    contact_limit_ = 2 * control.contacts_wanted;
    return true;
}

std::size_t Collisions::contacts_for(const StepControl& control) const {
    const std::uint32_t roomy = control.contacts_wanted + control.contacts_wanted / 8;
    return has_tiles_ ? roomy : std::min(roomy, contact_limit_);
}

void Collisions::reserve(const StepControl& control) {
    if (control.contacts_wanted > 0) reserve_contacts(contacts_for(control));
}

void Collisions::take_new_state() {
    if (accounts_) accounts_->restore({});
}

void Collisions::save(Snapshot& snapshot) const {
    QUADREL_ASSERT(snapshot.exact_restart.has_value());
    ExactRestartState& exact_restart = *snapshot.exact_restart;
    exact_restart.contact_limit = contact_limit_;
    const Window window = window_.read().front();
    exact_restart.clock = window.clock;
    exact_restart.window_span = window.span;
    std::vector<double>& ages = snapshot.fields[collision_age_field].numbers;
    for (const Impacts& impacts : records_of<Impacts>(exact_restart.fields, collision_totals_field))
        ages.push_back(window.clock - impacts.last_time);
    if (accounts_) snapshot.fields[collision_excess_field] = AtomArray::of(accounts_->rows());
    if (states_ != nullptr) save_internal_states(atoms_.fields().read<InternalState>(*states_), snapshot.fields);
}

void Collisions::restore(const Snapshot& snapshot, bool is_exact) {
    if (accounts_) accounts_->restore(records_of<ExcessRow>(snapshot.fields, collision_excess_field));
    if (states_ != nullptr) atoms_.fields().write(*states_, saved_internal_states(snapshot.fields));
    if (!is_exact || !snapshot.exact_restart)
        return start_from(snapshot.collisions, records_of<double>(snapshot.fields, collision_age_field));
    contact_limit_ = static_cast<std::uint32_t>(snapshot.exact_restart->contact_limit);
    open_window(snapshot.exact_restart->clock, snapshot.exact_restart->window_span);
}

void Collisions::start_from(const CollisionHistory& history, const std::vector<double>& ages) const {
    std::vector<Impacts> impacts(ages.size());
    const auto& [x, y, z] = history.impulse_virial;
    // The history has only totals, and only the sum over the atoms is ever used, so the first atom takes them all. The
    // count is doubled because both spheres count each collision.
    if (atoms_.communicator().is_first())
        impacts.front() = {x.x, y.y, z.z, x.y, x.z, y.z, 0, 2 * static_cast<double>(history.count)};
    for (std::size_t id = 0; id < impacts.size(); ++id) impacts[id].last_time = -ages[id];
    atoms_.fields().write(impacts_, impacts);
    open_window(0, NO_TIME);
}

void Collisions::open_window(double clock, double span) const {
    Window window{};
    window.clock = clock;
    window.span = span;
    window.outlined_length = NOT_OUTLINED;
    plan_window(&window, rules_.dt);
    window.cut = NO_MARK;
    std::ranges::fill(window.changes, NO_MARK);
    window_.write({&window, 1});
}

double Collisions::bytes_for(const Box& /*box*/, const StepControl& control) const {
    const std::size_t contacts = std::max<std::size_t>(contacts_for(control), rules_.contact_capacity);
    const std::size_t leg = sizeof(Leg) + (states_ != nullptr ? sizeof(Aftermath) : 0);
    const std::size_t each = sizeof(Path) + sizeof(Progress) + sizeof(Hull) + leg * 2 * MOST_LEGS +
                             (QUEUE_COUNT + 1 + contacts) * sizeof(std::uint32_t);
    return static_cast<double>(each * atoms_.size());
}

void Collisions::count_in(WorkCounts& work_counts) const {
    for (const std::uint32_t count : contact_counts_.read(atoms_.size())) work_counts.contacts += count;
}

void Collisions::reserve_contacts(std::size_t capacity) {
    const std::size_t chunks = (capacity + HULLS_AT_ONCE - 1) / HULLS_AT_ONCE;
    if (chunks * HULLS_AT_ONCE < rules_.contact_capacity) contacts_ = {};
    rules_.contact_capacity = static_cast<std::uint32_t>(chunks * HULLS_AT_ONCE);
    device::Device& device = atoms_.device();
    device.grow(contacts_, chunks * atoms_.capacity());
    device.grow(contact_counts_, atoms_.capacity());
    device.grow(paths_, atoms_.capacity());
    device.grow(progress_, atoms_.capacity());
    device.grow(hulls_, atoms_.capacity() + HULLS_AT_ONCE);
    device.grow(legs_, 2 * MOST_LEGS * atoms_.capacity());
    if (states_ != nullptr) device.grow(aftermaths_, 2 * MOST_LEGS * atoms_.capacity());
    device.grow(queues_, QUEUE_COUNT * atoms_.capacity());
}

device::Launch Collisions::after_sort() {
    const Cells& cells = *cells_;
    reserve_contacts(rules_.contact_capacity);
    const double skin = cells.search_skin() + well_reach_;
    const device::Shape by_atom = atoms_.device().shape_for_items(atoms_.size());
    return device::in_sequence(
        {atoms_.bind(*program_, QUADREL_KERNEL(outline_skins), by_atom, atoms_.anchors(), window_, hulls_, skin),
         atoms_.bind(*program_, QUADREL_KERNEL(list_contacts), by_atom, atoms_.anchors(), cells.grid(), cells.starts(),
                     cells.shifts(), hulls_, progress_, contacts_, contact_counts_, rules_.contact_capacity,
                     rules_.largest_radius, skin),
         accounts_ ? accounts_->after_sort() : device::Launch{}});
}

template <class Kernel, class... Arguments>
device::Launch Collisions::bind(Kernel kernel, device::Shape shape, const Arguments&... rest) const {
    shape.starts_early = true;
    const device::Buffer<InternalState> states = states_ != nullptr ? states_->records<InternalState>() : no_states_;
    return atoms_.bind(*program_, kernel, shape, window_, paths_, progress_, hulls_, legs_, queues_,
                       impacts_.records<Impacts>(), accounts_ ? accounts_->excesses() : no_excesses_,
                       accounts_ ? accounts_->local_indices() : no_indices_, contacts_, contact_counts_,
                       cells_->shifts(), atoms_.anchors(), states, aftermaths_, edges_, well_starts_, rules_, rest...);
}

device::Launch Collisions::attempt(device::Launch so_far, const device::Launch& /*beside_forces*/,
                                   std::uint32_t /*parity*/, std::int64_t /*step*/) {
    const device::Shape by_atom = atoms_.device().shape_for_items(atoms_.size());
    std::vector launches{std::move(so_far)};
    // A box that shrinks takes up to 30% of the skin; see `suits_plan`.
    const double surely_listed = range_ + ((rules_.features & WITH_GROWTH) != 0 ? 1.4 : 2) * cells_->half_skin();
    if (accounts_) launches.push_back(accounts_->repay(rules_.dt, surely_listed, impacts_.records<Impacts>()));
    if (domain_ != nullptr) launches.push_back(domain_->ghosts().share({atoms_.velocities()}));
    launches.push_back(bind(QUADREL_KERNEL(outline_flights), by_atom, accounts_ ? accounts_->offers() : no_offers_));
    launches.push_back(bind(QUADREL_KERNEL(find_bounces), find_shape(atoms_)));
    launches.push_back(sharing_before(0));
    launches.push_back(bind(QUADREL_KERNEL(check_bounces), check_shape(atoms_), check_parts(atoms_)));
    launches.push_back(settle());
    launches.push_back(bind(QUADREL_KERNEL(follow_paths), by_atom));
    return device::in_sequence(std::move(launches));
}

device::Launch Collisions::settle() {
    std::vector<device::Launch> launches;
    const std::uint32_t launched = launched_sweeps(atoms_, rules_);
    for (std::uint32_t slot = 0; slot < launched; ++slot) {
        const std::uint32_t long_queue = long_queue_at(atoms_, rules_, slot);
        if (long_queue <= atoms_.size())
            launches.push_back(bind(QUADREL_KERNEL(sweep_many_paths), sweep_shape(atoms_, 0), slot, long_queue));
        if (long_queue > 0)
            launches.push_back(bind(QUADREL_KERNEL(sweep_paths), sweep_shape(atoms_, slot), slot, long_queue));
        launches.push_back(sharing_before(slot + 1));
    }
    if (launched < SWEEPS_IN_ATTEMPT) {
        const std::size_t threads = std::min<std::size_t>(LAST_GROUP, program_->max_group_size("finish_window"));
        launches.push_back(
            bind(QUADREL_KERNEL(finish_window), {1, threads, threads * sizeof(Note)}, launched, short_queue));
    } else {
        const device::Shape one_group = atoms_.device().shape_for_items(1);
        launches.push_back(bind(QUADREL_KERNEL(find_cut), one_group));
        if (domain_ != nullptr) launches.push_back(device::host_callback([this] { agree_on_window(); }));
        launches.push_back(bind(QUADREL_KERNEL(close_window), one_group));
    }
    return device::in_sequence(std::move(launches));
}

device::Launch Collisions::sharing_before(std::uint32_t slot) {
    return domain_ != nullptr ? device::host_callback([this, slot] { share_paths(slot); }) : device::Launch{};
}

void Collisions::share_paths(std::uint32_t next_slot) {
    device::Device& device = atoms_.device();
    const std::uint32_t links = domain_->ghosts().outward_link_count();
    domain_->ghosts().exchanger().exchange(path_messages_, [&](const auto&... packing) {
        return bind(QUADREL_KERNEL(pack_paths), device.shape_for_items(links), cells_->starts(),
                    domain_->ghosts().outward_links(), links, next_slot, packing...);
    });
    if (states_ != nullptr) {
        domain_->ghosts().exchanger().exchange(aftermath_messages_, [&](const auto&... packing) {
            return bind(QUADREL_KERNEL(pack_aftermaths), device.shape_for_items(links), cells_->starts(),
                        domain_->ghosts().outward_links(), links, next_slot, packing...);
        });
        const auto received = static_cast<std::uint32_t>(aftermath_messages_.received.foreign());
        device.run(bind(QUADREL_KERNEL(unpack_aftermaths), device.shape_for_items(received),
                        aftermath_messages_.receive_buffer, received));
    }
    const auto count = static_cast<std::uint32_t>(path_messages_.received.foreign());
    device.run(bind(QUADREL_KERNEL(unpack_paths), {sweep_groups(device, count), SWEEP_GROUP},
                    path_messages_.receive_buffer, count, next_slot));
}

void Collisions::agree_on_window() const {
    Window window = window_.read().front();
    std::array<std::int64_t, 2> marks{window.cut, window.unsettled};
    atoms_.communicator().allreduce_min(marks);
    window.cut = marks[0];
    window.unsettled = marks[1];

    // Only the other ranks' redone paths are added here, since close_window adds this rank's own.
    const std::int64_t own = std::reduce(window.queued, window.queued + SWEEPS_IN_ATTEMPT, std::int64_t{0});
    window.paths_redone += static_cast<double>(comm::sum(atoms_.communicator(), own) - own);
    window_.write({&window, 1});
}

void Collisions::report_failure(const StepControl& control) const {
    if (control.jammed_atom != NO_ATOM && control.blown_atom == NO_ATOM)
        report_jam(control.step[0], control.jammed_atom);
}

void Collisions::add_to(Measurement& measurement, const Totals& /*totals*/) const {
    device::Device& device = atoms_.device();
    const auto parts = static_cast<std::uint32_t>(impact_parts_.size());
    device.run(atoms_.bind(*program_, QUADREL_KERNEL(sum_impacts), device.shape_for_items(parts),
                           impacts_.records<Impacts>(), impact_parts_, parts));
    Impacts own{};
    for (const Impacts& part : impact_parts_.read()) add_impacts(&own, part);
    Impacts sum{};
    for (const Impacts& part : comm::from_all(atoms_.communicator(), own)) add_impacts(&sum, part);
    measurement.collisions = std::llround(sum.count) / 2;
    measurement.impulse_virial = {Vec3{sum.xx, sum.xy, sum.xz}, Vec3{sum.xy, sum.yy, sum.yz},
                                  Vec3{sum.xz, sum.yz, sum.zz}};
    if (states_ != nullptr) add_core_energies(measurement);
}

void Collisions::add_core_energies(Measurement& measurement) const {
    device::Device& device = atoms_.device();
    const auto parts = static_cast<std::uint32_t>(energy_parts_.size());
    device.run(bind(QUADREL_KERNEL(sum_core_energies), device.shape_for_items(parts), energy_parts_, parts));
    const auto sum_of = [](const std::vector<CoreEnergies>& energies) {
        CoreEnergies sum{};
        for (const auto& [rotational, wells] : energies) sum = {sum.rotational + rotational, sum.wells + wells};
        return sum;
    };
    const CoreEnergies sum = sum_of(comm::from_all(atoms_.communicator(), sum_of(energy_parts_.read())));
    measurement.rotational += sum.rotational;
    if ((rules_.features & WITH_WELLS) != 0) measurement.other_energies[wells_term] = sum.wells;
}

}  // namespace quadrel::md
