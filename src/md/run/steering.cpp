#include "md/run/steering.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/words.hpp"
#include "md/input/checks/stage_check.hpp"

namespace quadrel::md {
namespace {

/// The stage of the next step, or one with no settings if there is none.
Stage next_stage(const Stepper& stepper) {
    const Schedule& schedule = stepper.schedule();
    return schedule.dynamics_stages().empty() ? Stage{} : schedule.stage_after(stepper.step()).stage;
}

void require_non_negative(const char* name, double value) {
    if (!std::isfinite(value) || value < 0)
        throw InputError(fmt::format("the {} must be zero or positive, not {}", name, value));
}

void change_stages(RunSpec& spec, Stepper& stepper, const std::function<void(Stage&)>& change) {
    std::ranges::for_each(spec.stages, change);
    stepper.reschedule(spec.stages);
}

}  // namespace

void set_temperature(double temperature, RunSpec& spec, Stepper& stepper) {
    require_non_negative("temperature", temperature);
    if (const Stage next = next_stage(stepper); !next.dynamics.thermostat && !next.rescaling)
        throw InputError("cannot set a temperature: the present stage has no thermostat");
    if (temperature == 0 && stepper.schedule().has_barostat())
        throw InputError("a barostat needs a temperature above 0");
    change_stages(spec, stepper, [&](Stage& stage) {
        if (stage.dynamics.thermostat) stage.dynamics.thermostat->temperature = temperature;
        if (stage.rescaling) stage.rescaling->temperature = temperature;
        if (stage.barostat) stage.barostat->temperature = temperature;
    });
}

void set_pressure(double pressure, RunSpec& spec, Stepper& stepper) {
    if (!std::isfinite(pressure)) throw InputError(fmt::format("the pressure must be finite, not {}", pressure));
    if (!next_stage(stepper).barostat) throw InputError("cannot set a pressure: the present stage has no barostat");
    if (pressure <= 0 && spec.system.cores_may_grow) throw InputError("hard cores need a pressure above 0");
    change_stages(spec, stepper, [&](Stage& stage) {
        if (stage.barostat) stage.barostat->pressure = pressure;
    });
}

void set_stiffness(const std::string& restraint, double stiffness, RunSpec& spec, Stepper& stepper) {
    require_non_negative("stiffness", stiffness);
    const std::vector<RestraintSet>& sets = spec.system.topology.restraint_sets;
    const auto set = std::ranges::find(sets, restraint, &RestraintSet::name);
    if (set == sets.end()) throw InputError(fmt::format("no [[restraint]] has name = {}", quote(restraint)));
    if (spec.stages.empty()) throw InputError("cannot set a stiffness: there is no [[stage]] to have it");
    change_stages(spec, stepper, [&](Stage& stage) { stage.dynamics.stiffnesses.at(set - sets.begin()) = stiffness; });
}

void set_box(const Tensor& vectors, Stepper& stepper) {
    constexpr double round_off = 1e-9;
    const Place place{"the new box"};
    const System& system = stepper.system();
    check_box_can_change(place, "a change of the box", system);

    Box box = stepper.box();
    Vec3 factors;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const auto* longest =
            std::ranges::max_element(box.vectors, {}, [&](Vec3 vector) { return std::abs(vector[axis]); });
        factors[axis] = vectors[longest - box.vectors.begin()][axis] / (*longest)[axis];
        for (std::size_t row = 0; row < 3; ++row) box.vectors[row][axis] *= factors[axis];
        const auto fits = [&](std::size_t row) {
            return std::abs(box.vectors[row][axis] - vectors[row][axis]) <= round_off * std::abs((*longest)[axis]);
        };
        if (!(factors[axis] > 0) || !fits(0) || !fits(1) || !fits(2))
            place.fail(
                "it must be the present box, stretched or shrunk along x, y and z; it cannot be sheared or turned");
    }
    if (box.narrowest_period() < 2 * system.force_field.range()) {
        place.fail(fmt::format("its narrowest width is {:g}, and must be at least twice the cutoff of {:g}",
                               box.narrowest_period(), system.force_field.range()));
    }
    stepper.scale_box(factors);
}

}  // namespace quadrel::md
