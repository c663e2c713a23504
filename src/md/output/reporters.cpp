#include "md/output/reporters.hpp"

#include <algorithm>
#include <iterator>

#include "md/io/pdb/writer.hpp"
#include "md/io/state_writer.hpp"
#include "md/output/output_plan.hpp"

namespace quadrel::md {

Reporters::Reporters(const ResultsFolder& folder, const RunSpec& spec, Stepper& stepper, const Records& records)
    : stepper_(stepper),
      earlier_{records.files, records.frames_from_step, records.main_trajectory_is_complete, {}, {}},
      recorded_step_(stepper.step()),
      planned_last_step_(stepper.schedule().last_step()) {
    reporters_.push_back(make_thermo_reporter(folder, spec, stepper, records));
    reporters_.push_back(make_trajectory_reporter(folder, spec, stepper, records));
    std::ranges::move(make_analysis_reporters(folder, spec, stepper, records), std::back_inserter(reporters_));
    std::ranges::move(make_sample_reporters(folder, stepper, records), std::back_inserter(reporters_));
}

bool Reporters::is_due(const Reporter& reporter) const {
    const std::int64_t step = stepper_.step();
    return step == 0 ? reporter.records_step_zero() : reporter.next_step(step - 1) == step;
}

void Reporters::record_start() {
    for (const auto& reporter : reporters_) {
        if (is_due(*reporter)) reporter->record(stepper_);
    }
}

std::int64_t Reporters::next_stop() const {
    std::int64_t step = stepper_.schedule().next_possible_end(stepper_.step());
    for (const auto& reporter : reporters_) step = std::min(step, reporter->next_stop(stepper_.step()));
    return step;
}

std::optional<Rows> Reporters::rows() const {
    for (const auto& reporter : reporters_) {
        if (std::optional<Rows> rows = reporter->rows_after(stepper_.step())) return rows;
    }
    return std::nullopt;
}

void Reporters::record() {
    const std::int64_t saved = planned_last_step_ - stepper_.schedule().last_step();
    planned_last_step_ -= saved;
    for (const auto& reporter : reporters_) {
        if (saved > 0) reporter->bring_forward(stepper_.step(), saved);
        reporter->check();
        if (stepper_.step() > recorded_step_ && is_due(*reporter)) reporter->record(stepper_);
    }
    recorded_step_ = stepper_.step();
}

bool Reporters::will_read_input() const {
    return std::ranges::any_of(reporters_,
                               [&](const auto& reporter) { return reporter->will_read_input(stepper_.step()); });
}

void Reporters::wait() {
    for (const auto& reporter : reporters_) reporter->wait();
}

Records Reporters::records() {
    Records records = earlier_;
    for (const auto& reporter : reporters_) reporter->note_in(records);
    return records;
}

void Reporters::finish() {
    for (const auto& reporter : reporters_) reporter->finish(stepper_);
}

void write_final_state(const ResultsFolder& folder, const RunSpec& spec, Stepper& stepper) {
    Frame frame = frame_of(stepper);
    if (suits_pdb(spec.system)) write_state(folder / results::final_pdb, spec.system, frame);
    if (spec.final_format != FinalFormat::none) write_state(folder / final_name(spec.final_format), spec.system, frame);
    write_state(folder / results::final_state, spec.system, std::move(frame));
}

Frame frame_of(Stepper& stepper) {
    State state = stepper.state();
    Frame frame{stepper.box(), std::move(state.positions), std::move(state.velocities), state.step,
                stepper.schedule().time_at(state.step)};
    if (stepper.system().has_spins()) {
        const HeldSnapshot snapshot = stepper.engine().hold_snapshot();
        if (snapshot.outline.fields.contains(spin_field))
            frame.spins = snapshot.arrays.at(array_of_field(spin_field)).whole<Vec3>();
    }
    return frame;
}

}  // namespace quadrel::md
