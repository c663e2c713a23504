#pragma once

#include <vector>

#include "md/model/engine.hpp"
#include "md/physics/variables/hills.hpp"

namespace quadrel::md {

/// Builds up the bias of metadynamics, and keeps an engine supplied with it. Hills open a step, as a barostat's trial
/// does, so a row or a checkpoint of that step is from before them. For a system with no metadynamics it does nothing.
class HillBuilder {
public:
    /// `variables` must outlive this.
    explicit HillBuilder(const Variables& variables) : variables_(variables), hills_(no_hills(variables)) {}

    /// The first step after this one that hills open; `never` if there is none.
    [[nodiscard]] std::int64_t next_step(std::int64_t step) const;

    /// Where the engine's own hill would stand now.
    [[nodiscard]] HillPlace place_in(Engine& engine) const;

    /// Opens the engine's present step with these hills: its own, or those of all walkers.
    void add(const std::vector<HillPlace>& places, Engine& engine);

    /// Adds the engine's own hill, if hills are due at its present step and it has had none.
    void add_if_due(Engine& engine);

    void restore(const Snapshot& snapshot);

    /// Gives another engine the bias as it is now.
    void supply(Engine& engine) const;

private:
    const Variables& variables_;
    std::vector<double> hills_;
    std::int64_t opened_step_ = 0;
};

}  // namespace quadrel::md
