#include "md/run/restart_policy.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "base/progress.hpp"
#include "md/io/tables/thermo_writer.hpp"
#include "md/output/output_plan.hpp"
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
    // With a checkpoint, `take_resumption` tells which changes lie ahead of it.
    const bool has_checkpoint = folder_.has_earlier(results::checkpoint);
    refuse_changes(changes, has_checkpoint ? Change::Kind::major : Change::Kind::stage);

    std::optional<std::string> summary = folder_.earlier_text(results::summary);
    if (!summary) return std::nullopt;
    const auto leaves_it_finished = [](const Change& change) {
        return change.kind != Change::Kind::analysis && (change.kind == Change::Kind::minor || change.stage == 0);
    };
    if (std::ranges::all_of(changes, leaves_it_finished)) {
        refuse_changes(changes, Change::Kind::minor);
        return summary;
    }
    if (!has_checkpoint) {
        ResultsFolder::refuse(fmt::format(
            "{} holds a finished run of another length or with other bins, and no checkpoint to extend it from",
            folder_.path().string()));
    }
    return std::nullopt;
}

bool RestartPolicy::holds_set(const RunIdentity& run) const {
    earlier_ ? refuse_changes(run.changes_from(*earlier_, true), Change::Kind::major) : folder_.refuse_strangers();
    folder_.protect_users_files(run);
    return earlier_.has_value();
}

void RestartPolicy::refuse_changes_to_the_past(std::vector<Change> changes, const RunSpec& spec) const {
    const std::int64_t step = checkpoint_->step();
    const std::size_t begun = checkpoint_->identity.stages_begun(step, checkpoint_->stepper.minima.size(), spec.stages);
    const Schedule schedule(spec.stages);
    const bool starts_a_stage =
        step > 0 && std::ranges::count(schedule.dynamics_stages(), step, &ScheduledStage::first_step) > 0;

    for (Change& change : changes) {
        if (change.kind == Change::Kind::length && change.stage == begun) {
            if (!spec.stages[begun - 1].has_ramp()) change.kind = Change::Kind::minor;
            change.text += ", which would change its ramp: append a stage instead";
        } else if (change.kind == Change::Kind::frames) {
            if (starts_a_stage) change.kind = Change::Kind::minor;
            change.text += ", which only a new stage can take up";
        } else if (change.stage > begun) {
            change.kind = Change::Kind::minor;
        }
    }
    refuse_changes(changes, Change::Kind::length);

    std::int64_t end = 0;
    for (const Stage& stage : std::span(spec.stages).first(begun)) end += stage.steps;
    if (end >= step) return;
    ResultsFolder::refuse(
        fmt::format("the run in {} has come to step {}, and {} now ends at step {}", folder_.path().string(), step,
                    begun == spec.stages.size() ? "the run file" : "the stage " + spec.stages[begun - 1].name, end));
}

std::string RestartPolicy::complete_trajectories() {
    Records& records = checkpoint_->records;
    for (const auto& [name, mark] : records.files) {
        std::error_code missing;
        const std::uintmax_t size = std::filesystem::file_size(folder_ / name, missing);
        if (!name.starts_with(results::trajectory_stem) || missing || size <= mark.bytes) continue;
        throw InputError(
            fmt::format("{} has frames from after the checkpoint of step {}, so the trajectory keys of [output] "
                        "cannot change there; put them back, and give the later stages an `output` of their own",
                        (folder_ / name).string(), checkpoint_->step()));
    }
    records.frames_from_step = checkpoint_->step();
    if (!records.has_file_like(results::trajectory))
        return fmt::format("the new [output] holds after step {}", checkpoint_->step());
    records.main_trajectory_is_complete = 1;
    return fmt::format(
        "[output] has changed, so the trajectory ends at step {}, and each later stage writes a trajectory-NAME of its "
        "own",
        checkpoint_->step());
}

std::vector<std::string> RestartPolicy::forget_lost_files(const RunSpec& spec) {
    Records& records = checkpoint_->records;
    std::vector<std::string> growing{results::thermo, results::msd, results::rmsd, results::gyration};
    for (const TrajectoryPlan& plan : plan_trajectories(spec, records)) {
        if (may_grow(plan, checkpoint_->step())) growing.push_back(plan.name());
    }
    std::vector<std::string> notes;
    for (const std::string& name : growing) {
        if (!records.files.contains(name) || is_reached(name, records.files.at(name))) continue;
        notes.push_back(fmt::format("{} has gone, so a new one starts after step {}", (folder_ / name).string(),
                                    checkpoint_->step()));
        records.files.erase(name);
    }
    return notes;
}

/// The wider file is written beside the old one, then the checkpoint gets its mark, and only then does it take the old
/// one's place. After a kill between the last two, `take_resumption` completes the move.
void RestartPolicy::widen_thermo(const RunSpec& spec) {
    const std::filesystem::path csv = folder_ / results::thermo;
    Records& records = checkpoint_->records;
    if (!records.files.contains(results::thermo) || !Schedule(spec.stages).changes_box() || has_box_columns(csv))
        return;
    const System& system = spec.system;
    const double density =
        system.units.density * std::reduce(system.masses.begin(), system.masses.end()) / system.box.volume();
    folder_.claim();
    records.files[results::thermo] =
        copy_with_box_columns(csv, records.bytes_of(results::thermo), draft_of(csv), density, system.box,
                              system.core_volume() / system.box.volume());
    write_checkpoint(folder_ / results::checkpoint, *checkpoint_);
    adopt_draft(csv);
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

std::optional<Resumption> RestartPolicy::take_resumption(RunIdentity& run, RunSpec& spec, const Log& log) {
    if (!folder_.has_earlier(results::checkpoint)) {
        folder_.protect_users_files(run);
        check_new_start(log);
        return std::nullopt;
    }
    load_checkpoint();
    Compressor compressor(spec.system);
    compressor.restore(checkpoint_->stepper.engine.outline.modules);
    spec.stages = compressor.as_taken(spec.stages);

    const std::vector<Change> changes = run.changes_from(checkpoint_->identity, false);
    refuse_changes_to_the_past(changes, spec);
    refit_checkpoint(*checkpoint_, spec.system, log);
    check_fit(*checkpoint_, spec, folder_ / results::checkpoint);

    Records& records = checkpoint_->records;
    std::vector<std::string> notes(changes.size());
    std::ranges::transform(changes, notes.begin(), &Change::text);
    if (std::ranges::count(changes, Change::Kind::frames, &Change::kind) > 0) notes.push_back(complete_trajectories());
    run.results = optional_results(spec, records);
    folder_.protect_users_files(run);
    run.results.insert(earlier_->results.begin(), earlier_->results.end());

    const std::filesystem::path csv = folder_ / results::thermo;
    if (records.files.contains(results::thermo) && reaches(draft_of(csv), records.files.at(results::thermo)))
        adopt_draft(csv);

    // The marks of lost files are dropped from the checkpoint on the disk too. Otherwise, after a kill, the next leg
    // would take the new file for the old one, and refuse it as changed.
    if (const std::vector<std::string> losses = forget_lost_files(spec); !losses.empty()) {
        folder_.claim();
        write_checkpoint(folder_ / results::checkpoint, *checkpoint_);
        notes.insert(notes.begin(), losses.begin(), losses.end());
    }
    widen_thermo(spec);

    History history = history_up_to_checkpoint();
    history.keep_checksums_of(records);
    return Resumption{std::move(*checkpoint_), std::move(history), std::move(notes)};
}

bool RestartPolicy::is_reached(const std::string& name, const FileMark& mark) const {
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
