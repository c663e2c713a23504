#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "md/output/checkpoint.hpp"
#include "md/output/results_folder.hpp"
#include "md/output/summary.hpp"

namespace quadrel::md {

/// Where a run goes on from.
struct Resumption {
    Checkpoint checkpoint;
    History history;                 ///< of the legs that led there
    std::vector<std::string> notes;  ///< for the user: what is different this time
};

/// What a folder holds of an earlier run, and so where the present one sets out from.
class RestartPolicy {
public:
    /// `folder` must outlive this.
    explicit RestartPolicy(ResultsFolder& folder);

    /// The earlier run's, for a run file that states none.
    [[nodiscard]] std::optional<std::uint64_t> seed() const;

    /// The summary, if the folder holds this very run, finished. Throws InputError if it holds another.
    [[nodiscard]] std::optional<std::string> finished_summary(const RunIdentity& run, bool any_device) const;

    /// None if the run is to start from its beginning. Throws InputError if the checkpoint is damaged or another run's,
    /// if the results do not reach it, or if there is none and a new start would destroy results.
    std::optional<Resumption> take_resumption(const RunIdentity& run, const RunSpec& spec, const Log& log);

private:
    void load_checkpoint();
    void refuse_changes(const std::vector<Change>& changes, Change::Kind from) const;

    /// Throws InputError unless the rows and frames in the folder are those of a short leg that had no checkpoint.
    void check_new_start(const Log& log) const;

    [[nodiscard]] History history_up_to_checkpoint() const;

    /// False if the file has gone. Throws InputError if it is there, and not as it was marked.
    [[nodiscard]] bool is_reached(const char* name, const FileMark& mark) const;

    ResultsFolder& folder_;
    std::optional<RunIdentity> earlier_;
    std::optional<EarlierRun> earlier_run_;  ///< from its summary or its progress.json
    std::optional<Checkpoint> checkpoint_;   ///< once it is read
};

}  // namespace quadrel::md
