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

/// Reads what a results folder holds of an earlier run, and decides whether the present run starts anew, resumes from
/// the checkpoint, has finished already, or is refused because it would destroy or mix results.
class RestartPolicy {
public:
    /// `folder` must outlive this.
    explicit RestartPolicy(ResultsFolder& folder);

    /// The earlier run's seed, which a run file that states no seed takes over.
    [[nodiscard]] std::optional<std::uint64_t> seed() const;

    /// The text of summary.json, if the folder holds this very run, finished. Throws InputError if it holds another
    /// run. With `any_device`, a change of device does not make it another run.
    [[nodiscard]] std::optional<std::string> finished_summary(const RunIdentity& run, bool any_device) const;

    /// For the folder of a set of replicas, whose own folders judge the rest. Returns whether it holds an earlier run
    /// of this set. Throws InputError if it holds another run.
    [[nodiscard]] bool holds_set(const RunIdentity& run) const;

    /// Hands over the checkpoint and the history to resume from; none if the run is to start from its beginning. Throws
    /// InputError if the checkpoint is damaged or another run's, if an output file has been cut or changed since the
    /// checkpoint, or if there is no checkpoint and a new start would destroy results. It adds the optional results of
    /// the earlier legs to those of `run`.
    std::optional<Resumption> take_resumption(RunIdentity& run, RunSpec& spec, const Log& log);

private:
    void load_checkpoint();
    /// Throws InputError, with a list of them, if any of `changes` is of the kind `from` or a more serious one.
    void refuse_changes(const std::vector<Change>& changes, Change::Kind from) const;

    /// Throws InputError unless all changes lie ahead of the checkpoint: stages that have not begun, the length of the
    /// one under way, and the trajectory keys of [output] if a stage starts right there.
    void refuse_changes_to_the_past(std::vector<Change> changes, const RunSpec& spec) const;

    /// Takes the frames so far as complete, so that those of a changed [output] go to new files. Returns a note for the
    /// user.
    std::string complete_trajectories();

    /// Drops the marks of the files that may grow and have gone, and returns a note for each.
    std::vector<std::string> forget_lost_files(const RunSpec& spec);

    /// Gives thermo.csv the columns of a barostat, if one has been added to a run that had none.
    void widen_thermo(const RunSpec& spec);

    /// Throws InputError unless the rows and frames in the folder are those of a short leg that had no checkpoint.
    void check_new_start(const Log& log) const;

    [[nodiscard]] History history_up_to_checkpoint() const;

    /// Whether an output file still has what `mark` recorded at the checkpoint. False if the file has gone. Throws
    /// InputError if the file is there, but has been cut or changed.
    [[nodiscard]] bool is_reached(const std::string& name, const FileMark& mark) const;

    ResultsFolder& folder_;
    std::optional<RunIdentity> earlier_;
    std::optional<EarlierRun> earlier_run_;  ///< from its summary or its progress.json
    std::optional<Checkpoint> checkpoint_;   ///< once it is read
};

}  // namespace quadrel::md
