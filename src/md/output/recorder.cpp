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
      checkpoint_every_(spec.checkpoint_every),
      reporters_(folder, spec, stepper, records),
      recorded_step_(stepper.step()) {}

void Recorder::record_start() {
    reporters_.record_start();
    is_checkpoint_due_ = !stepper_.minima().empty() && checkpoint_every_ != 0;
}

std::int64_t Recorder::next_checkpoint() const {
    // There is a checkpoint one step before each minimisation. A minimisation has no checkpoints of its own, and the
    // steps before it must not be lost if it is cut off.
    const std::int64_t before_minimization = stepper_.next_minimization() - 1;
    return std::min(next_multiple(recorded_step_, checkpoint_every_.value_or(0)),
                    before_minimization > recorded_step_ ? before_minimization : never);
}

std::int64_t Recorder::next_step() const {
    return std::min(next_checkpoint(), reporters_.next_stop());
}

void Recorder::record() {
    const device::NamedRange range("output");
    checkpoint_writer_.check();
    reporters_.record();
    const bool is_time = !checkpoint_every_ && since_checkpoint_.seconds() > default_seconds_between_checkpoints;
    is_checkpoint_due_ = is_time || next_checkpoint() == stepper_.step();
    recorded_step_ = stepper_.step();
}

void Recorder::start_checkpoint() {
    checkpoint_writer_.wait();  // so that only one checkpoint is in memory
    const auto checkpoint = std::make_shared<Checkpoint>(
        Checkpoint{identity_, stepper_.schedule().time_at(stepper_.step()), stepper_.save(), reporters_.records()});
    before_checkpoint_(checkpoint->records);
    write_held(checkpoint->stepper.engine.claim, checkpoint_writer_,
               [checkpoint, path = folder_ / results::checkpoint] { write_checkpoint(path, *checkpoint); });
    saved_step_ = stepper_.step();
    is_checkpoint_due_ = false;
    since_checkpoint_ = {};
}

void Recorder::wait() {
    checkpoint_writer_.wait();
    reporters_.wait();
}

void Recorder::save() {
    if (saved_step_ != stepper_.step()) start_checkpoint();
    checkpoint_writer_.wait();
}

}  // namespace quadrel::md
