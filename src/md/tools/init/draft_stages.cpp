#include "md/tools/init/draft_stages.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/words.hpp"
#include "md/tools/init/draft_protocol.hpp"

namespace quadrel::md {
namespace {

constexpr std::int64_t guessed_steps = 10'000;
constexpr std::int64_t guessed_iterations = 1000;

/// In g/cm^3. Below it, a box of solvent is fresh from its builder, and has gaps to close.
constexpr double settled_density = 0.9;

constexpr std::string_view unknown_variable = "the input gives it by a variable that has no constant value";

class StageDraft {
public:
    StageDraft(const DraftInput& input, const RunSpec& spec, DraftText& text)
        : input_(input),
          units_(input.protocol.units),
          system_(spec.system),
          usual_dt_(std::isfinite(spec.time_steps.usual) ? spec.time_steps.usual : input.customs().dt),
          text_(text) {}

    void write() {
        if (protocol_) {
            const double dt = *parse_real(fmt::format("{:.1g}", usual_dt_));
            return protocol_->write_stages(
                dt, [this] { add_guessed_barostat(); }, text_);
        }
        const std::vector<LammpsStage>& stages = input_.protocol.stages;
        if (stages.empty()) add_minimization({});
        for (const LammpsStage& stage : stages) stage.minimizes ? add_minimization(stage) : add_run(stage);
        if (std::ranges::all_of(stages, &LammpsStage::minimizes)) add_guessed_run();
    }

private:
    /// For a value of the input's that is right unless there is a `doubt`.
    void follow(std::string_view key, const std::string& value, std::string_view source, std::string_view doubt) {
        if (doubt.empty()) return text_.add(key, value, source);
        text_.guess(key, value, fmt::format("{}, but {}", source, doubt));
    }

    void add_minimization(const LammpsStage& stage) {
        if (system_.has_collisions() || system_.grains) {
            if (stage.minimizes)
                text_.doubt("the input's minimize is left out, as here it does not go with hard walls or grains");
            return;
        }
        const bool has_tolerance = stage.force_tolerance > 0;
        const double max_force =
            has_tolerance ? *stage.force_tolerance * units_.energy / units_.length : input_.customs().max_force;
        text_.start_table("[[stage]]");
        text_.guess("minimize",
                    fmt::format("{{ max_force = {}, max_iterations = {} }}", draft_number(max_force),
                                stage.steps.value_or(guessed_iterations)),
                    !stage.minimizes ? "relieves clashes"
                    : has_tolerance  ? "the input's ftol, but here it bounds each atom's force, and there is no etol"
                                     : "the input minimises, but states no limit for the force");
        if (stage.minimizes && !input_.structure.frozen.empty()) {
            text_.doubt("LAMMPS's minimize moves every atom that has a force; here those that no fix integrates stay");
        }
        for (const std::string& doubt : stage.doubts) text_.doubt(doubt);
    }

    void add_steps(std::optional<std::int64_t> steps) {
        if (steps) return text_.add("steps", *steps, "the input's");
        text_.guess("steps", guessed_steps, "raise it, and the same command goes on");
    }

    /// Returns it in the run's units.
    double add_time_step(const LammpsTimeStep& step) {
        if (!step.value) {
            text_.guess("dt", fmt::format("{:.1g}", usual_dt_), "suits these masses and forces");
            return usual_dt_;
        }
        const double dt = *step.value * units_.time();
        follow("dt", draft_number(dt), step.is_stated ? "the input's" : "LAMMPS's default", step.doubt);
        return dt;
    }

    /// A number, or a ramp if the two differ.
    static std::string ramp_text(double first, double last) {
        if (first == last) return draft_number(last);
        return fmt::format("{{ from = {}, to = {} }}", draft_number(first), draft_number(last));
    }

    /// Returns its highest temperature.
    double add_thermostat(const LammpsThermostat& thermostat, double dt) {
        if (const auto& unsupported = thermostat.unsupported) unsupported->place.refuse(unsupported->value);
        const bool is_known = thermostat.first_temperature >= 0 && thermostat.temperature >= 0 && thermostat.time > 0;
        const double last = thermostat.temperature >= 0
                                ? units_.temperature * *thermostat.temperature
                                : input_.stated_temperature().value_or(input_.customs().temperature);
        const double first = is_known ? units_.temperature * *thermostat.first_temperature : last;
        const double time =
            thermostat.time > 0 ? *thermostat.time * (thermostat.time_is_in_steps ? dt : units_.time()) : 100 * dt;
        std::string keys =
            fmt::format(fmt::runtime(thermostat.is_langevin ? R"(kind = "langevin", temperature = {}, friction = {})"
                                                            : R"(kind = "rescale", temperature = {}, time = {})"),
                        ramp_text(first, last), draft_number(thermostat.is_langevin ? 1 / time : time));
        if (!thermostat.groups.empty())
            keys += fmt::format(R"(, atoms = "group {}")", fmt::join(thermostat.groups, " or group "));
        if (thermostat.axes != all_axes) keys += fmt::format(R"(, axes = "{}")", letters_of(thermostat.axes));
        if (thermostat.drag) text_.add("integrator", R"("brownian")", "the friction is gamma_t over the mass");
        follow("thermostat", fmt::format("{{ {} }}", keys), "for fix " + thermostat.style,
               is_known ? thermostat.doubt : unknown_variable);
        if (!thermostat.is_langevin && thermostat.style != "temp/csvr") {
            text_.note_other_method(
                fmt::format("the thermostat of fix {} becomes stochastic velocity rescaling, {}", thermostat.style,
                            thermostat.style.starts_with("temp/") ? "which adds the canonical fluctuations"
                                                                  : "for the same ensemble as Nosé-Hoover's"));
        }
        return std::max(first, last);
    }

    /// Why the system can have no barostat; empty if it can.
    [[nodiscard]] std::string_view obstacle_to_barostat() const {
        if (system_.dimensions == 2 || !system_.box.fully_periodic()) return "it needs three periodic axes";
        if (system_.has_collisions()) return "it does not go with hard cores";
        if (system_.grains || system_.external_forces.act()) return "it does not go with grains or a field";
        if (!system_.coasting_axes.empty()) return "it does not go with fix setforce";
        return system_.frozen_count() > 0 ? "it does not go with frozen atoms" : "";
    }

    /// LAMMPS's barostats settle within a few thousand steps. A Monte Carlo one takes some hundreds of trials, so a
    /// short run needs them more often than usual.
    static std::int64_t steps_between_trials(std::optional<std::int64_t> steps) {
        constexpr std::int64_t trials = 500;
        constexpr std::int64_t fewest_steps = 10;
        return steps ? std::clamp(*steps / trials, fewest_steps, usual_steps_between_trials)
                     : usual_steps_between_trials;
    }

    void add_barostat(const LammpsBarostat& barostat, double temperature, std::optional<std::int64_t> steps) {
        const std::string_view obstacle = temperature > 0 ? obstacle_to_barostat() : "it needs a thermostat";
        if (!obstacle.empty()) {
            return text_.doubt(fmt::format("the barostat of fix {} is left out, as here {}", barostat.style, obstacle));
        }
        const double last = barostat.pressure ? *barostat.pressure * units_.pressure : 1;
        std::string keys = "pressure = " +
                           ramp_text(barostat.first_pressure ? *barostat.first_pressure * units_.pressure : last, last);
        text_.note_other_method(fmt::format(
            "the barostat of fix {} becomes a Monte Carlo one, at the same pressure and with no time of its own",
            barostat.style));
        if (barostat.coupling != Coupling::isotropic)
            keys += fmt::format(R"(, kind = "{}")", name_of(barostat.coupling));
        if (barostat.axes != all_axes) keys += fmt::format(R"(, axes = "{}")", letters_of(barostat.axes));
        std::string reason = "for fix " + barostat.style;
        if (const std::int64_t every = steps_between_trials(steps); every != usual_steps_between_trials) {
            keys += fmt::format(", every = {}", every);
            reason += "; a long run is faster with no `every`";
        }
        follow("barostat", fmt::format("{{ {} }}", keys), reason,
               barostat.pressure && barostat.first_pressure ? barostat.doubt : unknown_variable);
    }

    void add_run(const LammpsStage& stage) {
        text_.start_table("[[stage]]");
        add_steps(stage.steps);
        const double dt = add_time_step(stage.time_step);
        const double temperature = stage.thermostat ? add_thermostat(*stage.thermostat, dt) : 0;
        if (stage.barostat) add_barostat(*stage.barostat, temperature, stage.steps);
        if (stage.remove_drift_every > 0) text_.add("remove_drift_every", stage.remove_drift_every, "for fix momentum");
        add_own_output(stage.output);
        for (const std::string& doubt : stage.doubts) text_.doubt(doubt);
    }

    /// Where it differs from that of the last run, which [output] has. A run before the first dump has no frames.
    void add_own_output(const LammpsOutput& own) {
        const LammpsOutput& common = input_.protocol.output;
        const std::int64_t frames = own.dump_every || !common.dump_every ? frame_interval(own) : 0;
        std::vector<std::string> keys;
        if (thermo_interval(own) != thermo_interval(common))
            keys.push_back(fmt::format("thermo_every = {}", thermo_interval(own)));
        if (frames != frame_interval(common)) keys.push_back(fmt::format("trajectory_every = {}", frames));
        if (!keys.empty())
            text_.add("output", fmt::format("{{ {} }}", fmt::join(keys, ", ")), "for the input's thermo and dump");
    }

    /// A builder leaves gaps around the solute and at the faces. At constant volume they would gather into a cavity.
    void add_guessed_barostat() {
        if (input_.structure.barostat) return text_.add("# barostat", false, "would turn the input's off");
        if (!obstacle_to_barostat().empty()) {
            if (input_.solution) text_.doubt(fmt::format("there is no barostat, as {}", obstacle_to_barostat()));
            return;
        }
        if (!input_.solution) return text_.add("# barostat", "{ pressure = 1 }", "for constant pressure");
        const auto [density, settled_period] = *input_.solution;
        const bool is_loose = density < settled_density;
        if (is_loose && settled_period < 2 * system_.force_field.range()) {
            return text_.doubt("there is no barostat, as the box would shrink to less than twice the cutoff");
        }
        text_.guess(
            "barostat",
            fmt::format("{{ pressure = 1{}{} }}",
                        protocol_ && protocol_->has_membrane() ? R"(, kind = "semi-isotropic")" : "",
                        is_loose ? ", every = 25" : ""),
            fmt::format("settles the density, {:.2f} g/cm^3 at the start; not for a surface to vacuum", density));
    }

    void add_guessed_run() {
        text_.start_table("[[stage]]");
        add_steps(std::nullopt);
        const LammpsTimeStep& step = input_.protocol.last_time_step;
        add_time_step(step.is_stated ? step : LammpsTimeStep{});
        const std::optional<double> stated = input_.stated_temperature();
        text_.guess("thermostat",
                    fmt::format(R"({{ kind = "langevin", temperature = {}, friction = 1 }})",
                                draft_number(stated.value_or(input_.customs().temperature))),
                    stated ? "the input has this temperature, and no thermostat"
                           : "the input states no temperature; leave out for constant energy");
        add_guessed_barostat();
    }

    const DraftInput& input_;
    const LammpsUnits& units_;
    const System& system_;
    double usual_dt_;
    DraftText& text_;
    std::optional<BiomoleculeProtocol> protocol_ = BiomoleculeProtocol::for_input(input_);
};

}  // namespace

void draft_stages(const DraftInput& input, const RunSpec& spec, DraftText& text) {
    StageDraft(input, spec, text).write();
}

}  // namespace quadrel::md
