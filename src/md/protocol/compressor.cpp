#include "md/protocol/compressor.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "md/physics/integrate/barostat.hpp"
#include "quadrel/error.hpp"

namespace quadrel::md {
namespace {

constexpr const char* factor_name = "compression/compressibility_factor";
constexpr const char* jam_collisions_name = "compression/jam_collisions";
constexpr const char* ended_name = "compression/ended";

constexpr double most_share_of_room = 0.2;
constexpr double collisions_of_a_jam = 20;  // for each atom

}  // namespace

bool Compressor::take_step(Engine& engine, const ScheduledStage& scheduled, std::optional<double> kinetic,
                           const Log& log) {
    const Stage& stage = scheduled.stage;
    const Compression& goal = stage.compression.value();
    const Measurement before = engine.measure();
    if (!(before.kinetic > 0) && !(kinetic > 0))
        throw RunError(fmt::format("the stage {} cannot compress atoms that are at rest; give [system] a temperature",
                                   stage.name));

    // These are logarithms of the growth. The first step only measures Z, and the second makes up for that.
    const std::int64_t age = engine.step() - scheduled.first_step;
    const double at_rate = goal.rate * stage.dynamics.dt * (age < 2 ? 2 * static_cast<double>(age) : 1);
    const double left = std::log(goal.packing * engine.box().volume() / core_volume_) / system_.dimensions;
    if (age == 0) jam_collisions_ = 0;
    const double room = jam_collisions_ > 0 ? 0 : most_share_of_room / compressibility_factor_;
    const double growth = std::max(0.0, std::min({at_rate, left, room}));
    if (engine.box().narrowest_period() <= 2 * std::exp(growth) * range_)
        throw BoxTooNarrow("the compression", engine.step(), engine.box(), range_);
    engine.squeeze(std::exp(growth));

    const Measurement after = engine.measure();
    const double impulses = trace(after.impulse_virial) - trace(before.impulse_virial);
    compressibility_factor_ = 1 + impulses / (stage.dynamics.dt * (before.kinetic + after.kinetic));
    if (after.kinetic > 0) engine.scale_velocities(std::sqrt(kinetic.value_or(before.kinetic) / after.kinetic), {});

    const auto collisions = static_cast<double>(after.collisions - before.collisions);
    jam_collisions_ = compressibility_factor_ >= goal.jammed ? jam_collisions_ + collisions : 0;
    const bool is_jammed = jam_collisions_ >= collisions_of_a_jam * static_cast<double>(system_.size());
    const bool has_ended = is_jammed || growth >= left;
    if (has_ended || age + 1 == stage.steps) {
        constexpr double round_off = 1e-9;
        const bool is_past = left < -round_off;
        const bool falls_short = !has_ended && goal.packing < 1;
        const char* outcome = is_past     ? "had nothing to compress, at"
                              : is_jammed ? "has jammed at"
                              : has_ended ? "has reached"
                                          : "has run out of steps at";
        log(fmt::format("{}the stage {} {} a packing of {:.6g} after {} steps, with P V / (N kT) = {:.3g}",
                        is_past || falls_short ? "warning: " : "", stage.name, outcome,
                        core_volume_ / engine.box().volume(), age + 1, compressibility_factor_));
    }
    if (has_ended)
        ended_.insert(ended_.end(), {static_cast<double>(scheduled.first_step), static_cast<double>(age + 1)});
    return has_ended;
}

std::vector<Stage> Compressor::as_taken(std::vector<Stage> stages) const {
    std::size_t next = 0;
    std::int64_t first_step = 0;
    for (Stage& stage : stages) {
        if (std::optional<Compression>& compression = stage.compression; compression && compression->most_steps > 0) {
            compression->has_ended = next + 1 < ended_.size() && std::llround(ended_[next]) == first_step;
            stage.steps = compression->has_ended ? std::llround(ended_[next + 1]) : compression->most_steps;
            next += compression->has_ended ? 2 : 0;
        }
        first_step += stage.steps;
    }
    return stages;
}

void Compressor::save(ModuleStates& states) const {
    if (!system_.cores_may_grow) return;
    states[factor_name] = {compressibility_factor_};
    if (jam_collisions_ > 0) states[jam_collisions_name] = {jam_collisions_};
    if (!ended_.empty()) states[ended_name] = ended_;
}

void Compressor::restore(const ModuleStates& states) {
    compressibility_factor_ = saved_numbers<1>(states, factor_name).value_or(std::array{1.0}).front();
    jam_collisions_ = saved_numbers<1>(states, jam_collisions_name).value_or(std::array{0.0}).front();
    ended_ = states.contains(ended_name) ? states.at(ended_name) : std::vector<double>{};
}

}  // namespace quadrel::md
