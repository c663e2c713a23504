#include "md/run/replicas/set_runner.hpp"

#include <fmt/format.h>

#include <atomic>

#include "comm/exchange.hpp"
#include "md/engine/driver/commands.hpp"
#include "md/free_energy/conclusion.hpp"
#include "md/output/set_summary.hpp"
#include "md/protocol/pacer.hpp"
#include "md/run/replicas/exchange.hpp"
#include "md/run/replicas/exchange_files.hpp"
#include "md/run/workers.hpp"

namespace quadrel::md {
namespace {

/// What every rank needs to know of the call.
struct SetRequest {
    Input input;
    Options options;
    std::filesystem::path folder;
    std::uint64_t seed = 0;
    bool overwrite = false;
    bool resumes = false;  ///< whether the folder holds an earlier run of this set
};

SetRequest share_request(SetRequest request) {
    if (all_ranks().is_alone()) return request;
    for (std::filesystem::path* path : {&request.input.run_file, &request.folder}) {
        std::string text = path->string();
        comm::broadcast(all_ranks(), text);
        *path = text;
    }
    request.options = share_options(request.options);
    comm::broadcast(all_ranks(), request.seed);
    comm::broadcast(all_ranks(), request.overwrite);
    comm::broadcast(all_ranks(), request.resumes);
    return request;
}

/// A replica's run. One that had finished before has no runner.
struct ReplicaRun {
    enum class Fate { running, abandoned, failed };

    std::optional<ResultsFolder> folder;
    RunIdentity identity;
    std::optional<Resumption> resumption;
    std::optional<Job> job;
    std::optional<Runner> runner;
    bool had_finished = false;
    Fate fate = Fate::running;

    [[nodiscard]] bool is_running() const { return runner && fate == Fate::running; }
    [[nodiscard]] bool has_steps_left() const { return is_running() && !runner->is_at_end(); }
};

/// One leg of a set, on one rank. All ranks make the same calls. `job` is null on all but the first.
class SetRunner {
public:
    SetRunner(const SetRequest& request, const SetJob* job)
        : request_(request),
          job_(job),
          first_(read(0)),
          set_(
              first_, [this](std::size_t number) { return read(number); }, request.options, apart_.ranks(),
              job != nullptr && job->run_options.profile),
          ranks_(apart_.ranks()),
          runs_(set_.size()) {
        if (set_.plan().are_coupled()) exchange_.emplace(request.folder, set_.plan(), request.resumes, ranks_);
        for (std::size_t index = 0; index < runs_.size(); ++index) look_into_folder(index);
    }

    [[nodiscard]] bool has_finished() const {
        return !on_any_rank([](const ReplicaRun& run) { return !run.had_finished; });
    }

    /// Puts the replicas on the device. Up to its end, nothing has been written.
    void load() {
        require_one_step();
        set_.load_each([&](std::size_t index) {
            ReplicaRun& run = runs_[index];
            if (!run.had_finished) run.runner.emplace(*run.job, std::move(run.resumption));
        });
        for (std::size_t index = 0; index < runs_.size(); ++index)
            last_step_ = std::max(last_step_, Schedule(set_.spec(index).stages).last_step());
        last_step_ = -comm::least(ranks_, -last_step_);
    }

    RunResult run() {
        comm::sum(ranks_, 0);  // the first rank has made the folder
        if (exchange_) exchange_->open();
        for_each_running([](ReplicaRun& run) { run.runner->begin(); });
        first_step_ = step_ = std::min(next_step(), last_step_);
        clock_ = {};
        write_progress("running");
        take_steps();
        return end();
    }

private:
    using Fate = ReplicaRun::Fate;

    [[nodiscard]] RunSpec read(std::size_t number) const {
        return read_input(request_.input, {request_.seed, request_.options.assignments, number});
    }

    /// A coupled set that has no checkpoint starts anew, even if some replicas got as far as writing theirs.
    void look_into_folder(std::size_t index) {
        ReplicaRun& run = runs_[index];
        RunSpec& spec = set_.spec(index);
        const Platform& platform = set_.platform(index);
        const Log log = log_of(set_.options(index));
        const bool starts_anew =
            exchange_ && request_.resumes && !exchange_->saved_step() && spec.checkpoint_every != 0;
        run.folder.emplace(request_.folder / replica_folder_name(set_.number_of(index)),
                           request_.overwrite || starts_anew, log);
        if (exchange_ && exchange_->saved_step()) exchange_->recover(set_.number_of(index));

        RestartPolicy policy(*run.folder);
        run.identity = RunIdentity::of(spec, platform.device_name(), platform.precision_asked_for());
        if (request_.input.atoms) run.identity.add(*request_.input.atoms);
        run.folder->protect(spec.files, run.identity);
        run.had_finished = policy.finished_summary(run.identity, !platform.device_was_named()).has_value();
        if (!run.had_finished) run.resumption = policy.take_resumption(run.identity, spec, log);
        run.job.emplace(Job{spec, run.identity, platform, *run.folder, set_.options(index), request_.overwrite,
                            [this] { return ending_.load(); }});
    }

    void require_one_step() {
        for (std::size_t index = 0; exchange_ && index < runs_.size(); ++index) {
            const ReplicaRun& run = runs_[index];
            const std::int64_t step = run.had_finished ? Schedule(set_.spec(index).stages).last_step()
                                      : run.resumption ? run.resumption->checkpoint.step()
                                                       : -1;
            if (step == exchange_->saved_step().value_or(-1)) continue;
            ResultsFolder::refuse(
                fmt::format("{} {}, and these replicas can only go on together", run.folder->path().string(),
                            step < 0 ? "has lost its checkpoint" : "is not at the step of the set's checkpoint"));
        }
    }

    [[nodiscard]] bool on_any_rank(const std::function<bool(const ReplicaRun&)>& holds) const {
        return comm::sum(ranks_, std::ranges::count_if(runs_, holds)) > 0;
    }

    /// Over the replicas of all ranks that are running; `never` if there are none.
    std::int64_t least_over_runs(const std::function<std::int64_t(ReplicaRun&)>& value) {
        std::int64_t least = never;
        for (ReplicaRun& run : runs_) least = run.is_running() ? std::min(least, value(run)) : least;
        return comm::least(ranks_, least);
    }

    /// The step of the replicas that lag most; `never` if none has steps left.
    std::int64_t next_step() {
        return least_over_runs(
            [](ReplicaRun& run) { return run.has_steps_left() ? run.runner->stepper().step() : never; });
    }

    void ask_for_ending() {
        if (job_ != nullptr) ending_ = job_->asked_ending();
    }

    /// A replica that fails is left behind.
    void for_each_running(const std::function<void(ReplicaRun&)>& work) {
        const auto guarded = [&](std::size_t index) {
            ReplicaRun& run = runs_[index];
            try {
                if (run.is_running()) work(run);
            } catch (const Abandoned&) {
                run.fate = Fate::abandoned;
            } catch (const RunError& error) {
                run.fate = Fate::failed;
                tell(set_.options(index), fmt::format("warning: {}", error.what()));
            }
        };
        set_.for_each(guarded, [this] { ask_for_ending(); });
        set_.gather_log();
    }

    /// Whether a coupled set has lost a replica, so that it can neither go on nor be saved.
    [[nodiscard]] bool is_broken() const {
        return exchange_ && on_any_rank([](const ReplicaRun& run) { return run.fate != Fate::running; });
    }

    void take_steps() {
        const RunOptions silent;
        ProgressTeller progress(job_ != nullptr ? job_->run_options : silent, first_step_);
        Pacer pacer(runs_.size());
        if (!is_broken()) save_if_due();
        while (next_step() != never && !is_broken()) {
            step_ = next_step();
            play_rounds();
            const std::int64_t stop =
                least_over_runs([](ReplicaRun& run) { return run.has_steps_left() ? run.runner->next_stop() : never; });
            pacer.take_chunk(std::min(stop, next_round(set_.plan(), step_)) - step_, [&](std::int64_t steps) {
                const std::int64_t target = comm::least(ranks_, step_ + steps);
                for_each_running([&](ReplicaRun& run) {
                    const std::int64_t own = run.runner->stepper().step();
                    if (run.has_steps_left() && own < target) run.runner->advance(target - own);
                });
                step_ = target;
            });
            if (!is_broken()) save_if_due();
            progress.tell(step_, last_step_);
            if (agreed_ending() != Ending::finished) return;
        }
    }

    Ending agreed_ending() {
        ask_for_ending();
        Ending ending = ending_;
        comm::broadcast(ranks_, ending);
        return ending_ = ending;
    }

    void play_rounds() {
        const RoundAccess access{
            [&](std::size_t index) -> Stepper& { return runs_[index].runner->stepper(); },
            [&](std::size_t index, auto change) { runs_[index].runner->intervene(std::move(change)); }};
        if (is_round_of(set_.plan().shared_hill_every, step_)) share_hills(set_, access);
        if (!is_round_of(set_.plan().exchange_every, step_)) return;
        exchange_replicas(set_, access, exchange_->record());
        exchange_->add_row(step_);
    }

    void save_if_due() {
        const auto is_due = [](ReplicaRun& run) { return run.runner->recorder().is_checkpoint_due(); };
        if (least_over_runs([&](ReplicaRun& run) { return is_due(run) ? 0 : 1; }) > 0) return;
        if (exchange_) return save_together();
        for_each_running([&](ReplicaRun& run) {
            if (is_due(run)) run.runner->recorder().start_checkpoint();
        });
    }

    void save_together() {
        exchange_->save(step_,
                        [&] { set_.for_each([&](std::size_t index) { runs_[index].runner->recorder().save(); }); });
    }

    RunResult end() {
        const Ending ending = agreed_ending();
        const bool is_cut_off = is_broken();
        const bool has_steps_left = next_step() != never;
        if (exchange_ && !is_cut_off && (has_steps_left || first_.checkpoint_every != 0 || exchange_->saved_step()))
            save_together();
        const double seconds = clock_.seconds();
        for_each_running(
            [&](ReplicaRun& run) { is_cut_off ? run.runner->leave_off() : void(run.runner->end(ending)); });
        set_.for_each([&](std::size_t index) {
            if (runs_[index].fate == Fate::abandoned) runs_[index].runner->abandon(ending);
        });
        if (exchange_) exchange_->close();

        std::vector<std::size_t> failed;
        for (std::size_t index = 0; index < runs_.size(); ++index) {
            if (runs_[index].fate == Fate::failed) failed.push_back(set_.number_of(index));
        }
        failed = comm::gather(ranks_, std::move(failed));
        const bool is_stopped =
            on_any_rank([](const ReplicaRun& run) { return run.fate == Fate::abandoned; }) || has_steps_left;
        if (job_ == nullptr) return {};
        if (failed.empty() && !is_stopped) {
            const std::string summary = with_free_energy_of_set(status("finished", seconds, {}), first_,
                                                                request_.folder, log_of(request_.options));
            job_->folder.finish(summary);
            return with_profile({request_.folder, summary});
        }
        const std::string summary = status(failed.empty() ? "stopped" : "failed", seconds, failed);
        replace_file(request_.folder / results::progress, summary);
        if (failed.empty()) return with_profile({request_.folder, summary, ending});
        throw RunError(fmt::format("of {} replicas, these have failed: {}. {}", set_.plan().count,
                                   fmt::join(failed, ", "),
                                   exchange_    ? "The others cannot go on without them"
                                   : is_stopped ? "The others have stopped with checkpoints"
                                                : "The others have finished"));
    }

    [[nodiscard]] RunResult with_profile(RunResult result) const {
        if (job_->run_options.profile) result.profile = set_.profile(step_ - first_step_);
        return result;
    }

    std::string status(std::string state, double seconds, std::vector<std::size_t> failed) {
        RunLeg leg = new_leg(first_, set_.platform(), first_step_);
        leg.last_step = step_;
        leg.ranks = ranks_.size();
        return summarize_set(first_,
                             {std::move(state), std::move(leg), last_step_, seconds,
                              set_.plan().exchange_every > 0 ? &exchange_->record() : nullptr, std::move(failed)});
    }

    void write_progress(std::string state) {
        if (job_ != nullptr)
            replace_file(request_.folder / results::progress, status(std::move(state), clock_.seconds(), {}));
    }

    const SetRequest& request_;
    const SetJob* job_;
    RanksApart apart_;
    RunSpec first_;
    ReplicaSet set_;
    comm::Communicator& ranks_;
    std::optional<ExchangeFiles> exchange_;
    std::deque<ReplicaRun> runs_;  ///< after the set, which they must not outlive
    std::atomic<Ending> ending_ = Ending::finished;
    std::int64_t first_step_ = 0;
    std::int64_t step_ = 0;  ///< that all replicas have reached, but for those that have ended or failed
    std::int64_t last_step_ = 0;
    Stopwatch clock_;
};

}  // namespace

RunResult run_replicas(const SetJob& job) {
    const RunSpec& first = job.first;
    Options options = options_for(first, job.options);
    RunIdentity identity = RunIdentity::of(first, "", "");
    if (job.input.atoms) identity.add(*job.input.atoms);
    identity.results = free_energy_results_of_set(first);
    identity.results.insert({results::exchange, results::exchange_state});
    job.folder.protect(first.files, identity);
    const bool resumes = job.restart_policy.holds_set(identity);
    if (!all_ranks().is_alone()) options = options_for_all_ranks(choose_for_rank(options), options);

    broadcast_command(all_ranks(), {Operation::run_replicas});
    const SetRequest request =
        share_request({job.input, options, job.folder.path(), first.seed, job.run_options.overwrite, resumes});
    std::optional<std::string> summary = job.folder.earlier_text(results::summary);
    bool has_summary = summary.has_value();
    comm::broadcast(all_ranks(), has_summary);
    SetRunner runner(request, &job);
    if (runner.has_finished() && has_summary) {
        tell(options,
             "this run has finished already; raise the last `steps` or append a stage to extend it, or give "
             "--overwrite");
        return {job.folder.path(), *summary};
    }
    runner.load();
    if (first.replicas->exchange_every >= Schedule(first.stages).last_step() && first.replicas->exchange_every > 0)
        tell(options, "warning: the run ends before its first exchange; lower exchange_every");
    if (job.run_options.on_start) job.run_options.on_start();
    const Records kept{.files = {{results::exchange, {}}}, .rdf = {}, .origins = {}};
    resumes ? job.folder.resume(identity, kept) : job.folder.start(identity, first.replicas->count);
    return runner.run();
}

void run_share_of_replicas() {
    const SetRequest request = share_request({});
    bool has_summary = false;
    comm::broadcast(all_ranks(), has_summary);
    SetRunner runner(request, nullptr);
    if (runner.has_finished() && has_summary) return;
    runner.load();
    runner.run();
}

}  // namespace quadrel::md
