// The public class `Simulation`: a thin layer over `md::Stepper`, for a caller who takes steps, steers them and looks
// at the state.
#include "quadrel/simulation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/output_check.hpp"
#include "md/api/given_state.hpp"
#include "md/io/state_writer.hpp"
#include "md/protocol/pacer.hpp"
#include "md/protocol/stepper.hpp"
#include "md/run/platform.hpp"
#include "md/run/recording.hpp"
#include "md/run/steering.hpp"
#include "md/run/workers.hpp"

namespace quadrel {

namespace {

/// Takes each of `positions` to its image that is nearest to where the atom is now. A recording follows atoms through
/// the periodic faces, and would take a wrapped position for a jump across the box.
void follow_on(md::Stepper& stepper, std::vector<Vec3>& positions) {
    const md::Images images(stepper.box());
    const std::vector<Vec3> present = stepper.engine().capture_positions().get();
    for (std::size_t id = 0; id < positions.size(); ++id) positions[id] -= images.laps_in(positions[id] - present[id]);
}

/// The warning for settings that only `run` or a recording acts on; empty if there are none.
std::string warning_of_unused_tables(const md::RunSpec& spec) {
    std::vector<std::string> tables;
    for (const std::string table : {"output", "analysis"}) {
        const auto is_in_table = [&](const auto& setting) { return setting.first.starts_with(table + '.'); };
        if (std::ranges::any_of(spec.settings, is_in_table)) tables.push_back('[' + table + ']');
    }
    if (tables.empty()) return {};
    return fmt::format("warning: this Simulation writes no files, so it ignores {}; start a recording, or use `run`",
                       fmt::join(tables, " and "));
}

}  // namespace

struct Simulation::Parts {
    Parts(const Input& input, const Options& options)
        : spec(md::read_on_all_ranks(input, {.assignments = options.assignments})),
          platform(spec, options),
          stepper(platform.start(spec, options)),
          log(md::log_of(options)),
          has_callers_force(input.force.has_value()) {
        spec.state = {};  // the engine has it now
        if (spec.replicas) log("note: this takes only the first of the replicas");
        stepper.watch_minimizer([this] {
            if (watch) watch();
        });
    }

    /// Takes steps towards `target`: up to the next that is recorded, and with `is_paced` for no longer than a chunk.
    void advance_towards(std::int64_t target, bool is_paced) {
        if (target > stepper.step() && !pending_warning.empty()) log(std::exchange(pending_warning, {}));
        const std::int64_t stop = recording ? std::min(target, recording->reporters().next_stop()) : target;
        const std::optional<md::Rows> rows = recording ? recording->reporters().rows() : std::nullopt;
        const auto advance = [&](std::int64_t steps) { stepper.advance(steps, rows); };
        is_paced ? pacer.take_chunk(stop - stepper.step(), advance) : advance(stop - stepper.step());
        if (recording) recording->reporters().record();
    }

    /// The stepper, for a call that needs the forces. The caller may have changed a parameter of its own force since
    /// the last call, so what was measured with that force is not used again.
    md::Stepper& with_fresh_forces() {
        if (has_callers_force) stepper.engine().forget_measurement();
        return stepper;
    }

    md::RunSpec spec;
    md::Platform platform;
    md::Stepper stepper;
    md::Log log;
    bool has_callers_force;
    std::string pending_warning = warning_of_unused_tables(spec);
    md::Pacer pacer;
    std::function<void()> watch;               ///< the callback of the latest `advance`, which the minimiser calls too
    std::unique_ptr<md::Recording> recording;  ///< after the stepper, which it must not outlive
};

Simulation::Simulation(const std::filesystem::path& run_file, const Options& options)
    : Simulation(Input{run_file}, options) {}
Simulation::Simulation(const Input& input, const Options& options) : parts_(std::make_unique<Parts>(input, options)) {}
Simulation::Simulation(Simulation&&) noexcept = default;
Simulation& Simulation::operator=(Simulation&&) noexcept = default;
Simulation::~Simulation() = default;

std::size_t Simulation::atoms() const {
    return parts_->spec.system.size();
}

int Simulation::dimensions() const {
    return parts_->spec.system.dimensions;
}

std::string Simulation::units() const {
    return std::string(parts_->spec.system.units.name);
}

std::string Simulation::device() const {
    return parts_->platform.device_name();
}

std::string Simulation::precision() const {
    return parts_->platform.precision_name();
}

std::int64_t Simulation::step() const {
    return parts_->stepper.step();
}

std::vector<std::filesystem::path> Simulation::files() const {
    return parts_->spec.files;
}

void Simulation::advance(std::int64_t steps) {
    advance(steps, {});
}

void Simulation::advance(std::int64_t steps, const std::function<void()>& watch) {
    const std::int64_t target = parts_->with_fresh_forces().step_after(steps);
    const bool is_paced = static_cast<bool>(watch);
    parts_->watch = watch;
    parts_->platform.keeping_threads([&] {
        parts_->advance_towards(target, is_paced);
        while (step() < target) {
            if (watch) watch();
            parts_->advance_towards(target, is_paced);
        }
    });
}

void Simulation::set_temperature(double temperature) {
    md::set_temperature(temperature, parts_->spec, parts_->stepper);
}

void Simulation::set_pressure(double pressure) {
    md::set_pressure(pressure, parts_->spec, parts_->stepper);
}

void Simulation::set_stiffness(const std::string& restraint, double stiffness) {
    md::set_stiffness(restraint, stiffness, parts_->spec, parts_->stepper);
}

void Simulation::set_box(const Tensor& vectors) {
    md::set_box(vectors, parts_->stepper);
}

void Simulation::start_recording(const std::filesystem::path& folder, bool overwrite) {
    if (parts_->recording) throw InputError("a recording is under way already; stop it first");
    advance(0);
    md::RunSpec& spec = parts_->spec;
    spec.analysis.start = std::max(spec.analysis.start, step());
    parts_->recording =
        std::make_unique<md::Recording>(folder, overwrite, spec, parts_->platform, parts_->stepper, parts_->log);
    parts_->pending_warning.clear();
}

void Simulation::stop_recording() {
    if (const std::unique_ptr<md::Recording> recording = std::move(parts_->recording)) recording->finish();
}

void Simulation::save(const std::filesystem::path& file) {
    protect_inputs(file, parts_->spec.files);
    md::write_state(file, parts_->spec.system, md::frame_of(parts_->stepper));
}

void Simulation::set_state(std::span<const double> positions, std::span<const double> velocities) {
    md::State state = md::given_state(parts_->stepper, positions, velocities);
    if (!positions.empty() && parts_->recording) follow_on(parts_->stepper, state.positions);
    md::check_given_state(parts_->stepper, !positions.empty(), state);
    parts_->stepper.set_state(std::move(state));
}

Thermo Simulation::thermo() {
    return parts_->with_fresh_forces().thermo();
}

Energy Simulation::energy() {
    return parts_->with_fresh_forces().energy();
}

std::map<std::string, double> Simulation::variables() {
    const std::vector<md::CollectiveVariable>& list = parts_->spec.system.variables.list;
    if (list.empty()) return {};
    const std::vector<double> values = parts_->stepper.engine().observe(md::variables_observer, step()).back().values;
    std::map<std::string, double> named;
    for (std::size_t index = 0; index < list.size(); ++index)
        named[list[index].name] = values[index] / list[index].unit();
    return named;
}

std::vector<AlchemicalState> Simulation::alchemy() {
    if (!parts_->spec.system.alchemy) return {};
    return parts_->stepper.state_energies().of_alchemy(parts_->stepper.engine());
}

Tensor Simulation::pressure_tensor() {
    return as_tensor(parts_->with_fresh_forces().pressure_tensor());
}

Tensor Simulation::box() const {
    return as_tensor(parts_->stepper.box().vectors);
}

std::array<bool, 3> Simulation::periodic() const {
    return parts_->stepper.box().periodic;
}

std::vector<std::string> Simulation::species() const {
    return parts_->spec.system.force_field.type_names;
}

std::vector<std::uint32_t> Simulation::types() const {
    return parts_->spec.system.types;
}

std::vector<double> Simulation::masses() const {
    return parts_->spec.system.masses;
}

std::vector<double> Simulation::charges() const {
    return parts_->spec.system.charges;
}

std::vector<double> Simulation::positions() {
    return md::as_numbers(parts_->stepper.engine().capture_positions().get());
}

std::vector<double> Simulation::velocities() {
    return md::as_numbers(parts_->stepper.engine().state().velocities);
}

std::vector<double> Simulation::forces() {
    return md::as_numbers(parts_->with_fresh_forces().engine().forces());
}

std::map<std::string, Field> Simulation::fields() {
    std::map<std::string, Field> fields;
    for (auto& [name, array] : parts_->stepper.engine().snapshot().fields)
        fields[name] = {array.width, std::move(array.numbers)};
    return fields;
}

}  // namespace quadrel
