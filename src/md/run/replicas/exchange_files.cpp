#include "md/run/replicas/exchange_files.hpp"

#include <fmt/format.h>

#include "base/text_file.hpp"
#include "comm/exchange.hpp"
#include "md/output/results_folder.hpp"

namespace quadrel::md {
namespace {

/// Does nothing if there is no such file.
void move_file(const std::filesystem::path& from, const std::filesystem::path& to) {
    std::error_code error;
    std::filesystem::rename(from, to, error);
    if (error && error != std::errc::no_such_file_or_directory)
        throw RunError(fmt::format("cannot write {}: {}", to.string(), error.message()));
}

}  // namespace

ExchangeFiles::ExchangeFiles(std::filesystem::path folder, const ReplicaPlan& plan, bool resumes,
                             comm::Communicator& ranks)
    : folder_(std::move(folder)),
      ranks_(ranks),
      share_(ranks.share_of(plan.count)),
      has_rows_(plan.exchange_every > 0),
      saved_{.record = ExchangeRecord(plan.count)} {
    const std::filesystem::path state = folder_ / results::exchange_state;
    std::string text = ranks.is_first() && resumes && exists(state) ? read_whole(state) : "";
    comm::broadcast(ranks, text);
    if (!text.empty()) saved_ = ExchangeCheckpoint::from_text(text, plan.count, state);
    record_ = saved_.record;
    if (resumes && text.empty() && exists(checkpoint_of(share_.first)))
        ResultsFolder::refuse(
            fmt::format("{} has gone, and the replicas cannot go on without it. Put it back", state.string()));
    if (ranks.is_first() && has_rows_ && saved_step() && !reaches(folder_ / results::exchange, saved_.rows)) {
        ResultsFolder::refuse(fmt::format("{} has been cut or changed since the checkpoint. Put it back",
                                          (folder_ / results::exchange).string()));
    }
}

std::optional<std::int64_t> ExchangeFiles::saved_step() const {
    return saved_.step >= 0 ? std::optional(saved_.step) : std::nullopt;
}

std::filesystem::path ExchangeFiles::checkpoint_of(std::size_t number) const {
    return folder_ / replica_folder_name(number) / results::checkpoint;
}

std::filesystem::path ExchangeFiles::set_aside(std::size_t number, std::int64_t step) const {
    return folder_ / replica_folder_name(number) / fmt::format("checkpoint-{}.h5", step);
}

void ExchangeFiles::recover(std::size_t number) const {
    std::error_code ignored;
    move_file(set_aside(number, saved_.step), checkpoint_of(number));
    std::filesystem::remove(set_aside(number, saved_.earlier_step), ignored);
}

void ExchangeFiles::open() {
    if (!ranks_.is_first()) return;
    if (has_rows_) rows_.emplace(folder_ / results::exchange, saved_.rows.bytes);
    if (saved_step()) return;
    replace_file(folder_ / results::exchange_state, saved_.to_text());
    if (!rows_) return;
    std::string header = "step";
    for (std::size_t number = 0; number < record_.walkers.size(); ++number) header += ',' + replica_folder_name(number);
    rows_->append(header + '\n');
    add_row(0);
}

void ExchangeFiles::add_row(std::int64_t step) {
    if (rows_) rows_->append(fmt::format("{},{}\n", step, fmt::join(record_.walkers, ",")));
}

void ExchangeFiles::save(std::int64_t step, const std::function<void()>& save_replicas) {
    if (step == saved_.step) return;
    for (std::size_t number = share_.first; number < share_.end; ++number)
        move_file(checkpoint_of(number), set_aside(number, saved_.step));
    save_replicas();
    comm::sum(ranks_, 0);  // so all ranks have saved
    saved_ = {step, saved_.step, rows_ ? rows_->mark() : FileMark{}, record_};
    if (ranks_.is_first()) replace_file(folder_ / results::exchange_state, saved_.to_text());
    comm::sum(ranks_, 0);
    for (std::size_t number = share_.first; number < share_.end; ++number) recover(number);
}

void ExchangeFiles::close() {
    if (rows_) rows_->close();
}

}  // namespace quadrel::md
