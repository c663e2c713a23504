#include "md/engine/forces/grains/grain_forces.hpp"

#include "md/engine/forces/grains/contacts_in_batches.hpp"
#include "md/physics/grains/contact.hpp"
#include "md/physics/integrate/integrator.hpp"

namespace quadrel::md {
namespace {

constexpr const char* grain_bodies_field = "grain_bodies";

/// In smallest diameters. A step of grains is so short that thin lists last for dozens of them.
constexpr double grain_skin = 0.1;

}  // namespace

device::Source grain_source() {
    return engine_source("md/engine/forces/grains/grains.kernel.h", {{"DOUBLE_PRECISION", 1}});
}

GrainForces::GrainForces(const IndexedAtoms& indexed, const Grains& grains)
    : ForceTerm(indexed, indexed.atoms().id_count()),
      program_(indexed.device().compile(grain_source())),
      diameters_(std::ranges::minmax(grains.diameters)),
      contact_capacity_(grains.contact_capacity()),
      params_(indexed.device().upload(std::vector{kernels::GrainParams{
          params_of(grains.law), grains.inertia, diameters_.max / 2, static_cast<std::uint32_t>(grains.walls.size()),
          static_cast<std::uint32_t>(contact_capacity_)}})),
      walls_(indexed.device().upload(planes_of(grains))),
      crowded_grain_(indexed.device().upload(std::vector{NO_ATOM})),
      bodies_(indexed.atoms().fields().add<kernels::GrainBody>(
          {grain_bodies_field, FieldSpec::Index::local, true, FieldSpec::Saved::for_exact_restart})),
      histories_(indexed.atoms().fields().add<kernels::ContactHistory>(
          {contacts_field, FieldSpec::Index::local, true, FieldSpec::Saved::with_state}, contact_capacity_)) {
    const comm::Share share = indexed.atoms().communicator().share_of(grains.diameters.size());
    for (std::size_t id = share.first; id < share.end; ++id) radii_.push_back(grains.diameters[id] / 2);
    set_spins(std::span(grains.spins).subspan(share.first, share.size()));
}

void GrainForces::set_spins(std::span<const Vec3> spins) const {
    const std::vector<kernels::AtomClass> classes = indexed().atoms().classes_by_id();
    std::vector<kernels::GrainBody> bodies(spins.size());
    for (std::size_t k = 0; k < bodies.size(); ++k)
        bodies[k] = {{spins[k], spins[k]}, radii_[k], classes[k].inverse_mass};
    indexed().atoms().fields().write(bodies_, bodies);
}

template <class Kernel, class... Arguments>
device::Launch GrainForces::bind(Kernel kernel, device::Shape shape, const Arguments&... rest) const {
    return indexed().atoms().bind(*program_, kernel, shape, params_, walls_, bodies_.records<kernels::GrainBody>(),
                                  histories_.records<kernels::ContactHistory>(), neighbours_, neighbour_counts_,
                                  cells_->shifts(), crowded_grain_, rest...);
}

device::Shape GrainForces::by_atom() const {
    return indexed().device().shape_for_items(indexed().atoms().size());
}

std::vector<device::Launch> GrainForces::launches(std::uint32_t parity) const {
    std::vector<device::Launch> launches;
    if (domain_ != nullptr)
        launches = {domain_->ghosts().share({indexed().atoms().velocities()}),
                    domain_->ghosts().share_fields({&bodies_})};
    launches.push_back(
        parity == kernels::MEASURING
            ? bind(QUADREL_KERNEL(measure_grains), sums().shape(), forces(), sums().parts(), sums().count())
            : bind(device::Kernel{"step_grains", kernels::step_grains_in_batches}, by_atom(), forces(), parity));
    return launches;
}

std::optional<CellRequest> GrainForces::cell_request() const {
    return CellRequest{diameters_.max, grain_skin * diameters_.min};
}

void GrainForces::adopt(const TermPlan& plan) {
    QUADREL_ASSERT(plan.cells != nullptr);
    cells_ = plan.cells;
    domain_ = plan.domain;
    reserve_lists();
}

void GrainForces::reserve_lists() {
    const DeviceAtoms& atoms = indexed().atoms();
    atoms.device().grow(neighbours_, list_capacity_ * atoms.capacity());
    atoms.device().grow(neighbour_counts_, atoms.capacity());
}

device::Launch GrainForces::after_sort() {
    if (domain_ != nullptr) reserve_lists();  // atoms have migrated, and each step there binds its launches anew
    return bind(QUADREL_KERNEL(list_grains), by_atom(), indexed().atoms().anchors(), cells_->grid(), cells_->starts(),
                static_cast<std::uint32_t>(list_capacity_), cells_->search_skin());
}

void GrainForces::answer_overflow(const kernels::StepControl& control) {
    list_capacity_ = std::max<std::size_t>(list_capacity_, control.contacts_wanted + control.contacts_wanted / 8);
    reserve_lists();
}

double GrainForces::bytes_for(const Box& /*box*/) const {
    return static_cast<double>((list_capacity_ + 1) * sizeof(std::uint32_t) * indexed().atoms().size());
}

void GrainForces::finish_half_kick() {
    indexed().device().run(bind(QUADREL_KERNEL(renew_histories), by_atom()));
    indexed().device().run(indexed().atoms().bind(*program_, QUADREL_KERNEL(take_measured_spins), by_atom(),
                                                  bodies_.records<kernels::GrainBody>()));
}

void GrainForces::report_failure(const kernels::StepControl& control) {
    const std::int64_t id = comm::least(indexed().atoms().communicator(), std::int64_t{crowded_grain_.read().front()});
    if (id != NO_ATOM) report_crowded_grain(control.step[0] - 1, id, contact_capacity_);
}

/// A snapshot follows a measurement.
void GrainForces::save(Snapshot& snapshot) {
    std::vector<Vec3> spins;
    for (const auto& body : records_of<kernels::GrainBody>(snapshot.exact_restart->fields, grain_bodies_field))
        spins.push_back(body.spins[1 - snapshot.state.step % 2]);
    snapshot.fields[spin_field] = AtomArray::of(spins);
}

void GrainForces::restore(const Snapshot& snapshot, bool is_exact) {
    crowded_grain_.write(std::array{NO_ATOM});
    if (!is_exact) set_spins(records_of<Vec3>(snapshot.fields, spin_field));
}

}  // namespace quadrel::md
