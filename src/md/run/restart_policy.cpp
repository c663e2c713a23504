#include "md/run/restart_policy.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/progress.hpp"
#include "md/output/recorder.hpp"
#include "md/run/refit.hpp"
#include "quadrel/error.hpp"

namespace quadrel::md {

RestartPolicy::RestartPolicy(ResultsFolder& folder) : folder_(folder) {
    for (const char* name : {results::summary, results::progress}) {
        const std::optional<std::string> text = earlier_run_ ? std::nullopt : folder.earlier_text(name);
        if (text) earlier_run_ = read_summary(*text);
    }
    if (const std::optional<std::string> text = folder.earlier_text(results::identity)) {
        try {
            earlier_ = RunIdentity::from_text(*text, folder / results::identity);
        } catch (const InputError& error) {
            ResultsFolder::refuse(error.what());
        }
    } else if (folder.has_earlier(results::checkpoint)) {
        load_checkpoint();
        earlier_ = checkpoint_->identity;
    }
}

std::optional<std::uint64_t> RestartPolicy::seed() const {
    return earlier_ ? std::optional(earlier_->seed) : std::nullopt;
}

void RestartPolicy::load_checkpoint() try {
    if (!checkpoint_) checkpoint_ = read_checkpoint(folder_ / results::checkpoint);
} catch (const InputError& error) {
    ResultsFolder::refuse(error.what());
}

void RestartPolicy::refuse_changes(const std::vector<Change>& changes, Change::Kind from) const {
    constexpr std::size_t most_listed = 5;
    std::vector<std::string> texts;
    for (const Change& change : changes) {
        if (change.kind >= from) texts.push_back(change.text);
    }
    if (texts.empty()) return;
    if (texts.size() > most_listed) {
        texts[most_listed - 1] = fmt::format("and {} more", texts.size() - most_listed + 1);
        texts.resize(most_listed);
    }
    ResultsFolder::refuse(
        fmt::format("{} holds the results of a different run ({})", folder_.path().string(), fmt::join(texts, "; ")));
}

std::optional<std::string> RestartPolicy::finished_summary(const RunIdentity& run, bool any_device) const {
    if (!earlier_) {
        folder_.refuse_strangers();
        return std::nullopt;
    }
    const std::vector<Change> changes = run.changes_from(*earlier_, any_device);
    const bool blew_up_early = folder_.has_earlier(results::last_good) && !folder_.has_earlier(results::checkpoint);
    // The cure for a blow-up is a change of the stages, and there is no checkpoint to go on from, so the run may start
    // again with other stages.
    if (blew_up_early) {
        refuse_changes(changes, Change::Kind::major);
        return std::nullopt;
    }
    refuse_changes(changes, Change::Kind::stage);
    std::optional<std::string> summary = folder_.earlier_text(results::summary);
    if (!summary) return std::nullopt;

    if (std::ranges::count(changes, Change::Kind::length, &Change::kind) == 0) {
        refuse_changes(changes, Change::Kind::minor);
        return summary;
    }
    if (!folder_.has_earlier(results::checkpoint)) {
        ResultsFolder::refuse(fmt::format(
            "{} holds a finished run of another length, and no checkpoint to extend it from", folder_.path().string()));
    }
    return std::nullopt;
}

void RestartPolicy::check_new_start(const Log& log) const {
    const auto is_there = [&](const char* name) { return folder_.has_earlier(name); };
    if (std::ranges::none_of(std::array{results::thermo, results::trajectory, results::msd, results::final_state},
                             is_there))
        return;

    // A run writes progress.json before its first row. So if there are results and no record of the run, or the record
    // tells of a checkpoint, someone has removed files.
    const std::string folder = folder_.path().string();
    if (!earlier_run_ || earlier_run_->history.had_checkpoint) {
        ResultsFolder::refuse(
            fmt::format("{} holds results of this run, but the {} to go on from has gone. Put it back", folder,
                        results::checkpoint));
    }
    if (earlier_run_->seconds > default_seconds_between_checkpoints) {
        ResultsFolder::refuse(fmt::format("{} holds the results of {} of this run, and no checkpoint to go on from",
                                          folder, describe_duration(earlier_run_->seconds)));
    }
    log(is_there(results::last_good)
            ? fmt::format("note: this run replaces the one that blew up in {}", folder)
            : fmt::format("note: the run in {} ended before its first checkpoint, so it starts again", folder));
}

History RestartPolicy::history_up_to_checkpoint() const {
    const RunIdentity& identity = checkpoint_->identity;
    History history = earlier_run_ ? earlier_run_->history
                                   : History{.legs = {{.device = identity.device, .precision = identity.precision}}};
    history.cut_back_to(checkpoint_->step());
    history.had_checkpoint = true;
    return history;
}

std::optional<Resumption> RestartPolicy::take_resumption(const RunIdentity& run, const RunSpec& spec, const Log& log) {
    if (!folder_.has_earlier(results::checkpoint)) {
        check_new_start(log);
        return std::nullopt;
    }
    load_checkpoint();
    const std::vector<Change> changes = run.changes_from(checkpoint_->identity, false);
    refuse_changes(changes, Change::Kind::stage);
    if (const std::int64_t last_step = Schedule(spec.stages).last_step(); checkpoint_->step() > last_step) {
        ResultsFolder::refuse(fmt::format("the run in {} has come to step {}, and the run file now ends at step {}",
                                          folder_.path().string(), checkpoint_->step(), last_step));
    }
    refit_checkpoint(*checkpoint_, spec.system, log);
    check_fit(*checkpoint_, spec, folder_ / results::checkpoint);

    Records& records = checkpoint_->records;
    History history = history_up_to_checkpoint();
    std::vector<std::string> notes;
    for (const auto& [name, mark] : {std::pair{results::thermo, &records.thermo},
                                     {results::trajectory, &records.trajectory},
                                     {results::msd, &records.msd}}) {
        const bool has_gone = !is_reached(name, *mark);
        if (has_gone || mark->bytes == 0) history.forget_rows(name);
        if (!has_gone) continue;
        notes.push_back(fmt::format("{} has gone, so a new one starts after step {}", (folder_ / name).string(),
                                    checkpoint_->step()));
        *mark = {};
    }
    if (records.trajectory.bytes == 0) {
        records.first_frame_step = next_multiple(checkpoint_->step(), spec.output.trajectory_every);
    }
    // The cleared marks go into the checkpoint on the disk. Otherwise, after a kill, the next leg would take the new
    // file for the old one, and refuse it as changed.
    if (!notes.empty()) {
        folder_.claim();
        write_checkpoint(folder_ / results::checkpoint, *checkpoint_);
    }
    for (const Change& change : changes) notes.push_back(change.text);
    return Resumption{std::move(*checkpoint_), std::move(history), std::move(notes)};
}

bool RestartPolicy::is_reached(const char* name, const FileMark& mark) const {
    if (mark.bytes == 0) return true;
    const bool has_its_end = reaches(folder_ / name, mark);
    if (has_its_end &&
        !(earlier_run_ && earlier_run_->history.rows_were_edited(folder_ / name, checkpoint_->step(), mark.bytes)))
        return true;
    if (!folder_.has_earlier(name)) return false;
    throw InputError(fmt::format(
        "{} has been cut or changed since the checkpoint. Put it back, or move it away to go on with a new one",
        (folder_ / name).string()));
}

}  // namespace quadrel::md
