#include "md/output/checkpoint.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <mutex>
#include <tuple>

#include "base/place.hpp"
#include "formats/hdf5.hpp"
#include "md/averages/average.hpp"
#include "md/io/common/structure.hpp"
#include "md/output/checkpoint_migration.hpp"
#include "md/physics/collision/excess.hpp"
#include "md/physics/collision/laws.hpp"
#include "md/physics/grains/contact.kernel.h"
#include "md/physics/integrate/barostat.hpp"
#include "md/physics/variables/variable_arrays.hpp"
#include "quadrel/version.hpp"

namespace quadrel::md {

namespace {

/// Raise the version when a field changes, or one is added that a run cannot go on without. checkpoint_migration.hpp
/// keeps the earlier versions readable, and tests/data holds files of each.
constexpr std::int64_t checkpoint_version = 3;
constexpr const char* checkpoint_format = "Quadrel checkpoint";

// The functions named `*_fields` list each field of the file once. `file` is an `hdf5::Writer` or a `MigratingReader`,
// so the same list serves for writing and reading. The per-atom arrays are listed by `for_each_atom_array`.

void torus_fields(auto& file, const std::string& group, auto& torus) {
    file.field(group + "/periods", torus.periods);
    file.field(group + "/folds", torus.folds);
    file.field(group + "/density", torus.density);
    file.field(group + "/list_radius", torus.list_radius);
}

/// The exact-restart state, which a resumed run needs to repeat bit for bit.
void exact_restart_fields(auto& file, auto& exact_restart) {
    file.field("exact_restart/planned_box", exact_restart.grid_parameters.box);
    torus_fields(file, "exact_restart/tiles", exact_restart.grid_parameters.for_tiles);
    torus_fields(file, "exact_restart/cells", exact_restart.grid_parameters.for_cells);
    file.field("exact_restart/scale_since_plan", exact_restart.scale_since_plan);
    file.field("exact_restart/half_skin", exact_restart.half_skin);
    file.field("exact_restart/contact_limit", exact_restart.contact_limit);
    file.field("exact_restart/synchronized_step", exact_restart.synchronized_step);
    file.field("exact_restart/clock", exact_restart.clock);
    file.field("exact_restart/window_span", exact_restart.window_span);
}

/// The domain decomposition. Only a run on several ranks has it.
void decomposition_fields(auto& file, auto& decomposition) {
    file.field("decomposition/ranks", decomposition.ranks);
    file.field("decomposition/owners", decomposition.owners);
    file.field("decomposition/extra_cells", decomposition.extra_cells);
}

constexpr const char* average_fields = "averages";

void stepper_fields(auto& file, auto& stepper) {
    auto& engine = stepper.engine.outline;
    file.field("step", engine.state.step);
    file.field("box", engine.box);
    file.field("box_scale", engine.box_scale);

    file.field("collisions/count", engine.collisions.count);
    file.field("collisions/impulse_virial", engine.collisions.impulse_virial);
    file.field("collisions/earlier/time", stepper.earlier.time);
    file.field("collisions/earlier/impulse_virial", stepper.earlier.impulse_virial);
    file.field("collisions/latest/time", stepper.latest.time);
    file.field("collisions/latest/impulse_virial", stepper.latest.impulse_virial);
}

void record_fields(auto& file, auto& records) {
    file.field("rdf/counts", records.rdf.counts);
    file.field("rdf/samples", records.rdf.samples);
    file.field("rdf/inverse_volumes", records.rdf.inverse_volumes);
    file.field("msd/origins", records.origins);
    file.field("msd/box", records.box_at_origins);
}

/// Only a run whose [output] has changed on the way has these.
void changed_output_fields(auto& file, auto& records) {
    file.field("changed_output/step", records.frames_from_step);
    file.field("changed_output/main_trajectory_is_complete", records.main_trajectory_is_complete);
}

void checkpoint_fields(auto& file, auto& checkpoint, auto& identity, auto& minima) {
    file.field("run", identity);
    file.field("time", checkpoint.time);
    file.field("minimizations", minima);
    stepper_fields(file, checkpoint.stepper);
    if (auto& exact_restart = checkpoint.stepper.engine.outline.exact_restart)
        exact_restart_fields(file, *exact_restart);
    record_fields(file, checkpoint.records);
}

/// The minimisations as the file holds them. A row has the step, the iterations, the largest force, and 1 if converged.
using MinimumRows = std::vector<std::array<double, 4>>;

/// Returns the version of the format.
std::int64_t check_format(const hdf5::Reader& file, const Place& place) {
    std::string format;
    if (file.has_attribute("format")) file.field("format", format);
    if (format != checkpoint_format) place.fail("this HDF5 file is not a checkpoint of Quadrel's");
    std::int64_t found = 0;
    file.field("format_version", found);
    if (found < 1 || found > checkpoint_version) {
        place.fail(fmt::format("its format version is {}, and Quadrel {} reads up to {}; use a newer Quadrel", found,
                               version(), checkpoint_version));
    }
    return found;
}

/// Replicas write their checkpoints at the same time, and HDF5 is not thread-safe in every build. A thread takes this
/// twice when it writes a checkpoint whose arrays it reads from another.
std::recursive_mutex hdf5_library;

void write_arrays(hdf5::Writer& file, const HeldSnapshot& snapshot) {
    for_each_atom_array(snapshot.outline, [&](const std::string& name, const auto& items, std::size_t width) {
        const PiecewiseArray& array = snapshot.arrays.at(name);
        file.dataset(name, hdf5::layout_of(items.data()).row_of(width), array.atoms,
                     [&](std::size_t first, std::size_t count, void* rows) {
                         array.copy({first, first + count}, rows);
                     });
    });
}

PiecewiseArray open_array(const MigratingReader& file, const std::string& name, const hdf5::Layout& row) {
    const auto close = [](const hdf5::Dataset* dataset) {
        const std::scoped_lock lock(hdf5_library);
        delete dataset;
    };
    const std::shared_ptr<const hdf5::Dataset> dataset(new hdf5::Dataset(file.dataset(name, row)), close);
    return {dataset->rows(), row.bytes(), [dataset](IdRange ids, void* rows) {
                const std::scoped_lock lock(hdf5_library);
                dataset->read(ids.first, ids.size(), rows);
            }};
}

/// Each array is read through once, so that damage shows before anything is done with the checkpoint.
void open_arrays(const MigratingReader& file, HeldSnapshot& snapshot) {
    for_each_atom_array(snapshot.outline, [&](const std::string& name, const auto& items, std::size_t width) {
        const PiecewiseArray array = open_array(file, name, hdf5::layout_of(items.data()).row_of(width));
        for (const IdRange ids : pieces_of(array.atoms)) std::ignore = array.read<std::byte>(ids);
        snapshot.arrays[name] = array;
    });
}

}  // namespace

void write_checkpoint(const std::filesystem::path& path, const Checkpoint& checkpoint) {
    const std::string identity = checkpoint.identity.to_text();
    MinimumRows minima;
    for (const auto& [step, iterations, force, converged] : checkpoint.stepper.minima) {
        minima.push_back({static_cast<double>(step), static_cast<double>(iterations), force, converged ? 1.0 : 0.0});
    }
    const std::scoped_lock lock(hdf5_library);
    hdf5::Writer::replace(path, [&](hdf5::Writer& file) {
        file.field("format", std::string(checkpoint_format));
        file.field("format_version", checkpoint_version);
        file.field("program_version", version());
        checkpoint_fields(file, checkpoint, identity, minima);
        write_arrays(file, checkpoint.stepper.engine);
        const Snapshot& engine = checkpoint.stepper.engine.outline;
        if (engine.exact_restart && engine.exact_restart->decomposition.ranks > 1)
            decomposition_fields(file, engine.exact_restart->decomposition);
        for (const auto& [name, numbers] : engine.modules) file.field("modules/" + name, numbers);
        for (const auto& [name, array] : checkpoint.records.averages)
            file.rows(array_of_field(name, average_fields), array.numbers, array.width);
        for (const auto& [name, mark] : checkpoint.records.files) mark_fields(file, "files/" + name, mark);
        if (checkpoint.records.frames_from_step > 0) changed_output_fields(file, checkpoint.records);
    });
}

Checkpoint read_checkpoint(const std::filesystem::path& path) {
    const std::scoped_lock lock(hdf5_library);
    const hdf5::Reader stored(path);
    const MigratingReader file(stored, check_format(stored, {path.string()}));

    Checkpoint checkpoint;
    std::string identity;
    MinimumRows minima;
    Snapshot& engine = checkpoint.stepper.engine.outline;
    if (file.has_member("exact_restart")) engine.exact_restart.emplace();
    checkpoint_fields(file, checkpoint, identity, minima);
    engine.fields = file.outlines(state_fields_group);
    if (engine.exact_restart) {
        engine.exact_restart->fields = file.outlines(exact_fields_group);
        if (file.has_member("decomposition")) decomposition_fields(file, engine.exact_restart->decomposition);
    }
    open_arrays(file, checkpoint.stepper.engine);
    engine.modules = file.module_states();
    checkpoint.records.files = file.file_marks();
    checkpoint.records.averages = file.atom_arrays(average_fields);
    if (file.has_member("changed_output")) changed_output_fields(file, checkpoint.records);
    checkpoint.identity = RunIdentity::from_text(identity, path);
    for (const auto& [step, iterations, force, converged] : minima) {
        checkpoint.stepper.minima.push_back({std::llround(step), std::llround(iterations), force, converged != 0});
    }
    return checkpoint;
}

void check_fit(const Checkpoint& checkpoint, const RunSpec& spec, const std::filesystem::path& path) {
    const auto require = [&](bool holds, std::string_view field) {
        if (!holds) Place{path.string()}.fail(fmt::format("{} does not fit this run; the file is damaged", field));
    };
    const System& system = spec.system;
    const auto is_box = [&](const Mat3& box) { return system.box.has_cell() ? spans_volume(box) : box == Mat3{}; };
    const HeldSnapshot& held = checkpoint.stepper.engine;
    const Snapshot& engine = held.outline;
    const auto has_width = [&](const AtomArrays& arrays, const char* name, std::size_t width) {
        return arrays.contains(name) && arrays.at(name).width == width;
    };
    require(checkpoint.step() >= 0, "step");
    require(
        is_box(engine.box) && Box{engine.box, system.box.periodic}.narrowest_period() >=
                                  (1 - 1e-9) * std::min(system.box.narrowest_period(), 2 * system.force_field.range()),
        "box");
    for_each_atom_array(engine, [&]<class Item>(const std::string& name, const std::vector<Item>&, std::size_t) {
        const PiecewiseArray& array = held.arrays.at(name);
        require(array.atoms == system.size(), name);
        if constexpr (std::is_same_v<Item, Vec3>) require(array.all_of<Vec3>(is_finite), name);
    });
    require(has_width(engine.fields, collision_age_field, 1) == system.has_collisions(), "atoms/collision_age");
    require(!engine.fields.contains(collision_excess_field) ||
                (has_width(engine.fields, collision_excess_field, AtomArray::width_of<ExcessRow>) &&
                 held.arrays.at(array_of_field(collision_excess_field)).all_of<ExcessRow>([&](const ExcessRow& row) {
                     return is_sound(row, system);
                 })),
            "atoms/collision_excess");
    require(
        !system.grains || (has_width(engine.fields, spin_field, 3) &&
                           has_width(engine.fields, contacts_field,
                                     AtomArray::width_of<kernels::ContactHistory> * system.grains->contact_capacity())),
        "atoms/contacts");
    require((collision_features(system) & kernels::WITH_INTERNAL_STATES) == 0 ||
                (has_width(engine.fields, spin_field, 3) &&
                 has_width(engine.fields, collision_notes_field, AtomArray::width_of<CollisionNotes>)),
            "atoms/collision_notes");
    require(has_sound_tuning(engine.modules), "modules/barostat");
    require(system.variables.list.empty() || VariableArrays(system).can_restore(engine.modules), "modules/bias");

    const std::vector<ScheduledMinimization> minimizations = Schedule(spec.stages).minimizations();
    const std::size_t done = checkpoint.stepper.minima.size();
    require(
        done == minimizations.size() || (done < minimizations.size() && minimizations[done].step >= checkpoint.step()),
        "minimizations");

    if (const std::optional<ExactRestartState>& exact_restart = engine.exact_restart) {
        require(is_box(exact_restart->grid_parameters.box) &&
                    has_width(exact_restart->fields, collision_totals_field, collision_totals_width) ==
                        system.has_collisions(),
                "exact_restart");
    }

    const Records& records = checkpoint.records;
    const std::size_t shells = spec.analysis.rdf_every > 0 ? spec.analysis.rdf_bins : 0;
    require(records.rdf.samples.size() == shells && records.rdf.inverse_volumes.size() == shells &&
                records.rdf.counts.size() == shells * Components(system).pair_count(),
            "rdf");
    const bool has_origins =
        spec.analysis.msd_every > 0 && Schedule(spec.stages).step_as_taken(spec.analysis.start) <= checkpoint.step();
    require(
        records.origins.size() == (has_origins ? system.size() : 0) && std::ranges::all_of(records.origins, is_finite),
        "msd/origins");
    for (const AskedAverage& asked : make_averages(spec))
        require(asked.average->restore(records.averages), average_fields);
}

}  // namespace quadrel::md
