#pragma once

#include <array>
#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "md/model/units.hpp"

namespace quadrel::md {

/// The folder's summary.json, or else its progress.json. Throws InputError if it has neither.
std::filesystem::path find_summary(const std::filesystem::path& folder);

/// What a run has said of itself in its folder, whether or not it has finished.
struct RunRecord {
    using Facts = std::vector<std::pair<std::string, std::string>>;

    /// A minimisation has no steps.
    struct ScheduledStage {
        std::string name;
        double first_step = 0;
        double last_step = 0;
        double end_time = 0;
        bool conserves_energy = false;

        [[nodiscard]] bool has_steps() const { return last_step > first_step; }
    };

    /// Throws InputError if the folder holds no run.
    explicit RunRecord(const std::filesystem::path& results_folder);

    /// "name (unit)" under "md", and otherwise the name.
    [[nodiscard]] std::string with_unit(const std::string& name, const char* unit) const;

    std::filesystem::path folder;
    std::vector<std::filesystem::path> inputs;  ///< as the run named them
    Units units = reduced_units;
    int dimensions = 3;
    std::array<bool, 3> periodic{};
    double mass = 0;
    double degrees_of_freedom = 0;
    double lipids = 0;
    std::set<std::string> analyses;  ///< the keys of `[analysis]` that were on; the files of others are someone else's
    double relaxation_k = 0;
    bool has_variables = false;
    std::map<std::string, double> sizes;  ///< each type's sigma or largest diameter, by its name in final.xyz
    std::vector<ScheduledStage> periods;
    bool has_bare_cutoff = false;  ///< one with no shift or switch, at which the pair energy jumps

    std::string status;  ///< a sentence
    std::vector<std::string> warnings;
    Facts overview;
    Facts settings;
};

}  // namespace quadrel::md
