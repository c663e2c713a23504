#pragma once

#include "md/engine/engine_fixture.hpp"

namespace quadrel::md::testing {

class FlightTest : public EngineTest {
protected:
    /// An engine that has taken so many steps at constant energy.
    [[nodiscard]] std::unique_ptr<Engine> flown(const Sample& sample, double dt, std::int64_t steps) const {
        auto engine = engine_for(sample);
        engine->set_dynamics(verlet(dt));
        engine->advance(steps);
        return engine;
    }
};

}  // namespace quadrel::md::testing
