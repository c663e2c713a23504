#include "md/output/recorder.hpp"

#include <algorithm>
#include <utility>

#include "device/named_range.hpp"
#include "md/output/checkpoint.hpp"

namespace quadrel::md {

Recorder::Recorder(const ResultsFolder& folder, const RunSpec& spec, const RunIdentity& identity, Stepper& stepper,
                   const Records& records, BeforeCheckpoint before_checkpoint)
    : folder_(folder),
      identity_(identity),
      stepper_(stepper),
      before_checkpoint_(std::move(before_checkpoint)),
      checkpoint_every_(spec.output.checkpoint_every),
      reporters_(make_reporters(folder, spec, stepper, records)),
      recorded_step_(stepper.step()) {}

void Recorder::record_start() {
    for (const auto& reporter : reporters_) {
        if (reporter->records_step_zero()) reporter->record(stepper_);
    }
    if (!stepper_.minima().empty() && checkpoint_every_ != 0) start_checkpoint();
}

std::int64_t Recorder::next_checkpoint() const {
    // There is a checkpoint one step before each minimisation. A minimisation has no checkpoints of its own, and the
    // steps before it must not be lost if it is cut off.
    const std::int64_t before_minimization = stepper_.next_minimization() - 1;
    return std::min(next_multiple(recorded_step_, checkpoint_every_.value_or(0)),
                    before_minimization > recorded_step_ ? before_minimization : never);
}

std::int64_t Recorder::next_step() const {
    std::int64_t step = next_checkpoint();
    for (const auto& reporter : reporters_) {
        if (!reporter->rows()) step = std::min(step, reporter->next_step(recorded_step_));
    }
    return step;
}

std::optional<Rows> Recorder::rows() const {
    const auto taker =
        std::ranges::find_if(reporters_, [](const auto& reporter) { return reporter->rows().has_value(); });
    return taker != reporters_.end() ? (*taker)->rows() : std::nullopt;
}

void Recorder::record() {
    const device::NamedRange range("output");
    const std::int64_t step = stepper_.step();
    checkpoint_writer_.check();
    for (const auto& reporter : reporters_) {
        reporter->check();
        if (step > recorded_step_ && reporter->next_step(step - 1) == step) reporter->record(stepper_);
    }
    const bool is_time = !checkpoint_every_ && since_checkpoint_.seconds() > default_seconds_between_checkpoints;
    if (is_time || next_checkpoint() == stepper_.step()) start_checkpoint();
    recorded_step_ = stepper_.step();
}

void Recorder::start_checkpoint() {
    checkpoint_writer_.wait();  // so that only one checkpoint is in memory
    const auto checkpoint = std::make_shared<Checkpoint>(
        Checkpoint{identity_, stepper_.schedule().time_at(stepper_.step()), stepper_.save(), {}});
    for (const auto& reporter : reporters_) reporter->note_in(checkpoint->records);
    before_checkpoint_(checkpoint->records);
    checkpoint_writer_.submit(
        [checkpoint, path = folder_ / results::checkpoint] { write_checkpoint(path, *checkpoint); });
    saved_step_ = stepper_.step();
    since_checkpoint_ = {};
}

void Recorder::wait() {
    checkpoint_writer_.wait();
    for (const auto& reporter : reporters_) reporter->wait();
}

void Recorder::save() {
    if (saved_step_ != stepper_.step()) start_checkpoint();
    checkpoint_writer_.wait();
}

void Recorder::finish() {
    for (const auto& reporter : reporters_) reporter->finish(stepper_);
}

}  // namespace quadrel::md
