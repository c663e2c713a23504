#include <algorithm>

#include "md/io/tables/thermo_writer.hpp"
#include "md/output/output_plan.hpp"
#include "md/output/reporter.hpp"

namespace quadrel::md {
namespace {

/// A row at step 0, at the multiples of each stage's interval, and at the last step.
class ThermoReporter final : public TableReporter<ThermoWriter> {
public:
    ThermoReporter(const std::filesystem::path& csv, const ThermoColumns& columns, std::vector<OutputSpan> spans,
                   const Records& records)
        : TableReporter(csv, columns, records), with_tensor_(columns.pressure_tensor), spans_(std::move(spans)) {}

    [[nodiscard]] std::int64_t next_step(std::int64_t step) const override { return next_output_step(spans_, step); }

    void bring_forward(std::int64_t step, std::int64_t saved) override { md::bring_forward(spans_, step, saved); }

    void finish(Stepper& stepper) override {
        const std::int64_t step = stepper.step();
        if (step > 0 && step == stepper.schedule().last_step() && next_step(step - 1) != step) record(stepper);
        TableReporter::finish(stepper);
    }

    void record(Stepper& stepper) override {
        const Mat3 tensor = with_tensor_ ? stepper.pressure_tensor() : Mat3{};
        write_later([row = stepper.thermo(), tensor](ThermoWriter& writer) { writer.write_row(row, tensor); });
    }

    /// The pressure tensor needs the velocities too.
    [[nodiscard]] std::optional<Rows> rows_after(std::int64_t step) override {
        const std::int64_t every = span_after(step).every;
        if (with_tensor_ || every == 0) return {};
        const auto take = [this](const Thermo& row) {
            write_later([row](ThermoWriter& writer) { writer.write_row(row, {}); });
        };
        return Rows{every, take};
    }

    [[nodiscard]] std::int64_t next_stop(std::int64_t step) const override {
        return with_tensor_ ? next_step(step) : span_after(step).end_step;
    }

private:
    [[nodiscard]] const OutputSpan& span_after(std::int64_t step) const {
        return *std::ranges::upper_bound(spans_, step, {}, &OutputSpan::end_step);
    }

    bool with_tensor_;
    std::vector<OutputSpan> spans_;
};

}  // namespace

std::unique_ptr<Reporter> make_thermo_reporter(const ResultsFolder& folder, const RunSpec& spec, const Stepper& stepper,
                                               const Records& records) {
    ThermoColumns columns{spec.system.has_collisions(), spec.analysis.pressure_tensor,
                          stepper.schedule().changes_box()};
    if (spec.system.has_more_than_pairs() || !spec.system.wells.empty()) columns.terms = stepper.term_names();
    columns.rotational = spec.system.has_spins();
    columns.packing = spec.system.cores_may_grow;
    return std::make_unique<ThermoReporter>(folder / results::thermo, columns, plan_rows(spec), records);
}

}  // namespace quadrel::md
