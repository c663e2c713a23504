#include "md/protocol/hill_builder.hpp"

#include "md/physics/variables/variable_arrays.hpp"
#include "md/protocol/schedule.hpp"

namespace quadrel::md {

std::int64_t HillBuilder::next_step(std::int64_t step) const {
    return variables_.metadynamics ? next_multiple(step, variables_.metadynamics->hill_every) : never;
}

HillPlace HillBuilder::place_in(Engine& engine) const {
    const std::vector<double> values = engine.observe(variables_observer, engine.step()).back().values;
    const std::vector<Metadynamics::Dimension>& dimensions = variables_.metadynamics->dimensions;
    return {values[dimensions.front().variable], values[dimensions.back().variable]};
}

void HillBuilder::add(const std::vector<HillPlace>& places, Engine& engine) {
    add_hills(variables_, places, hills_);
    opened_step_ = engine.step();
    supply(engine);
}

void HillBuilder::add_if_due(Engine& engine) {
    const std::int64_t step = engine.step();
    if (step > opened_step_ && next_step(step - 1) == step) add({place_in(engine)}, engine);
}

void HillBuilder::restore(const Snapshot& snapshot) {
    if (variables_.metadynamics) hills_ = snapshot.modules.at(hills_name);
    opened_step_ = 0;
}

void HillBuilder::supply(Engine& engine) const {
    if (variables_.metadynamics) engine.set_module_state(hills_name, hills_);
}

}  // namespace quadrel::md
