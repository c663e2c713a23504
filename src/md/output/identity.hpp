#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "md/input/run_spec.hpp"

namespace quadrel::md {

/// One way in which a run differs from an earlier one.
struct Change {
    /// From the least serious to the most, an order that `RestartPolicy` relies on.
    enum class Kind {
        analysis,  ///< the bins of a profile, which a finished run works out anew
        minor,     ///< a change that a run may always resume with: precision, device, `thermo_every` or `final_format`
        length,    ///< the number of steps of a stage
        stage,     ///< any other change in a stage, or in the number of stages
        frames,    ///< a trajectory key of [output]
        major,
    };

    Kind kind;
    std::string text;       ///< for the user
    std::size_t stage = 0;  ///< for `length` and `stage`: the first that it touches, from 1
};

/// All that decides a run's results, to tell whether a results folder or a checkpoint belongs to this run. Comments,
/// layout and paths do not count, so a run can be moved together with its results.
struct RunIdentity {
    struct Input {
        std::string name;
        std::string fingerprint;  ///< of the contents
    };

    std::map<std::string, std::string> settings;  ///< as RunSpec::settings
    std::vector<Input> inputs;                    ///< the files that the run file names, and those that they name
    std::uint64_t seed = 0;
    std::size_t stages = 0;
    std::string device;
    std::string precision;  ///< as asked for

    /// The optional results that the run has written or may write; see base/result_names.hpp. They decide nothing.
    std::set<std::string> results{};

    /// Reads the input files once more, for their checksums. Throws InputError if one cannot be read.
    static RunIdentity of(const RunSpec& spec, std::string device, std::string precision);

    /// Adds atoms that the caller gave in memory, as one more input.
    void add(const Atoms& atoms);

    /// Throws InputError, naming `source`, if `text` is not what `to_text` gives.
    static RunIdentity from_text(const std::string& text, const std::filesystem::path& source);
    [[nodiscard]] std::string to_text() const;

    /// How many of the stages have begun, once so many steps and minimisations are done. The first stage that takes
    /// steps has begun from the start, since step 0 is recorded under its settings. `as_taken` tells which compressions
    /// ended early.
    [[nodiscard]] std::size_t stages_begun(std::int64_t steps, std::size_t minimizations,
                                           const std::vector<Stage>& as_taken) const;

    /// With `any_device`, as under "auto", another device is no change.
    [[nodiscard]] std::vector<Change> changes_from(const RunIdentity& earlier, bool any_device) const;
};

}  // namespace quadrel::md
