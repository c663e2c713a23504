#pragma once

#include <fmt/core.h>

#include <memory>
#include <string>

#include "md/input/run_spec.hpp"
#include "md/protocol/stepper.hpp"
#include "md/reference/reference_engine.hpp"

namespace quadrel::testing {

inline md::RunSpec parse(const std::string& text) {
    return md::parse_run_file(text, "run.toml");
}

/// The run file of 108 Lennard-Jones atoms on an fcc lattice, with `rest` appended.
inline std::string crystal(const std::string& rest, double temperature = 1,
                           const std::string& forces = "cutoff = 2.5") {
    return fmt::format(R"(units = "reduced"
seed = 7
[system]
lattice = {{ kind = "fcc", cells = [3, 3, 3], density = 0.8442 }}
temperature = {}
[forces]
{}
[[type]]
name = "A"
mass = 1.0
sigma = 1.0
epsilon = 1.0
{})",
                       temperature, forces, rest);
}

/// The run file of hard spheres at a packing fraction of 0.3, on an fcc lattice of `cells` cubed, with `rest` appended.
inline std::string hard_spheres(int cells, const std::string& rest) {
    return fmt::format(R"(units = "reduced"
seed = 7
system = {{ lattice = {{ kind = "fcc", cells = [{0}, {0}, {0}], packing = 0.3 }}, temperature = 1 }}
type = [{{ name = "A", mass = 1.0, diameter = 1.0 }}]
{1})",
                       cells, rest);
}

/// The run file of 27 rigid waters at 300 K, whose forces fall to zero at a short cutoff, with `rest` appended.
inline std::string water(const std::string& model, const std::string& rest, const std::string& system_keys = "") {
    return fmt::format(R"(units = "md"
seed = 7
forces = {{ cutoff = 0.4, switch = 0.35, coulomb = "reaction-field", dielectric = inf }}
[system]
water = {{ model = "{}", molecules = 27 }}
temperature = 300
{}
{})",
                       model, system_keys, rest);
}

/// The reference engine, to derive from where a test has to watch an engine or make it go wrong.
class WrappedEngine : public md::Engine {
public:
    explicit WrappedEngine(const md::RunSpec& spec) : inner_(md::make_reference_engine(spec.system, spec.state)) {}

    void set_dynamics(const md::Dynamics& dynamics) override { inner_->set_dynamics(dynamics); }
    void advance(std::int64_t steps) override { inner_->advance(steps); }
    Vec3 centre_velocity() override { return inner_->centre_velocity(); }
    void scale_velocities(double factor, Vec3 shift) override { inner_->scale_velocities(factor, shift); }
    void scale_box(Vec3 factors) override { inner_->scale_box(factors); }
    void squeeze(double factor) override { inner_->squeeze(factor); }
    void set_state(const md::State& state) override { inner_->set_state(state); }
    md::Snapshot snapshot() override { return inner_->snapshot(); }
    void restore(const md::Snapshot& snapshot, const md::Dynamics& dynamics) override {
        inner_->restore(snapshot, dynamics);
    }
    [[nodiscard]] md::ModuleStates module_states() const override { return inner_->module_states(); }
    [[nodiscard]] const md::Box& box() const override { return inner_->box(); }
    [[nodiscard]] std::int64_t step() const override { return inner_->step(); }
    md::Measurement measure() override { return inner_->measure(); }
    std::vector<Vec3> forces() override { return inner_->forces(); }
    md::State state() override { return inner_->state(); }
    std::future<std::vector<Vec3>> capture_positions() override { return inner_->capture_positions(); }
    std::unique_ptr<md::Analysis> analyse(const md::System& system) override { return inner_->analyse(system); }

private:
    std::unique_ptr<md::Engine> inner_;
};

template <typename Engine = WrappedEngine>
md::Stepper stepper_for(const md::RunSpec& spec) {
    return {spec.system, spec.state, md::Schedule(spec.stages), std::make_unique<Engine>(spec)};
}

}  // namespace quadrel::testing
