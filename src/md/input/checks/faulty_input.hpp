#pragma once

#include <memory>
#include <utility>

#include "base/problems.hpp"
#include "md/input/run_spec.hpp"

namespace quadrel::md {

/// The error of an input that could be read to its end. It keeps what was read, so that a run can look for more.
class FaultyInput : public InputError {
public:
    struct Findings {
        RunSpec spec;
        Problems problems;
        bool atoms_fit = false;  ///< none lies in another's core or in a wall, so an engine can take them
    };

    explicit FaultyInput(Findings findings)
        : InputError(findings.problems.describe(findings.spec.notes)),
          findings_(std::make_shared<const Findings>(std::move(findings))) {}

    [[nodiscard]] const Findings& findings() const { return *findings_; }

private:
    std::shared_ptr<const Findings> findings_;
};

}  // namespace quadrel::md
