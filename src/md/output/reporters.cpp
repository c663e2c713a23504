#include "md/output/reporters.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/background_worker.hpp"
#include "md/io/pdb/writer.hpp"
#include "md/io/tables/csv_writer.hpp"
#include "md/io/tables/thermo_writer.hpp"
#include "md/io/trajectory/dcd_writer.hpp"
#include "md/io/trajectory/psf_writer.hpp"
#include "md/output/mean_squared_displacement.hpp"

namespace quadrel::md {

namespace {

constexpr std::size_t most_pending_rows = 4096;

/// One frame is being written while the next waits. Each holds device memory: 375 MiB at 16 million atoms.
constexpr std::size_t most_pending_frames = 2;

/// A reporter whose file belongs to a worker thread.
template <typename Writer>
class BackgroundReporter : public Reporter {
public:
    void check() override { worker_.check(); }

    void wait() override { worker_.wait(); }

    void finish(Stepper& /*stepper*/) override {
        worker_.wait();
        writer_.close();
    }

protected:
    template <typename... Arguments>
    explicit BackgroundReporter(std::size_t most_pending, const Arguments&... arguments)
        : writer_(arguments...), worker_(most_pending) {}

    FileMark mark() {
        worker_.wait();
        return writer_.mark();
    }

    template <typename Write>
    void write_later(Write job) {
        worker_.submit([job = std::move(job), &writer = writer_] { job(writer); });
    }

private:
    Writer writer_;
    BackgroundWorker worker_;  ///< declared after the writer, so that it finishes before the writer is destroyed
};

/// A row at step 0, at the multiples of the interval, and at the last step.
class ThermoReporter final : public BackgroundReporter<ThermoWriter> {
public:
    ThermoReporter(const std::filesystem::path& csv, const ThermoColumns& columns, std::int64_t interval,
                   const Records& records)
        : BackgroundReporter(most_pending_rows, csv, columns, records.thermo.bytes),
          with_tensor_(columns.pressure_tensor),
          interval_(interval) {}

    [[nodiscard]] std::int64_t next_step(std::int64_t step) const override { return next_multiple(step, interval_); }
    void note_in(Records& records) override { records.thermo = mark(); }

    void finish(Stepper& stepper) override {
        const std::int64_t step = stepper.step();
        if (step > 0 && step == stepper.schedule().last_step() && next_step(step - 1) != step) record(stepper);
        BackgroundReporter::finish(stepper);
    }

    void record(Stepper& stepper) override {
        const Mat3 tensor = with_tensor_ ? stepper.pressure_tensor() : Mat3{};
        write_later([row = stepper.thermo(), tensor](ThermoWriter& writer) { writer.write_row(row, tensor); });
    }

    /// The pressure tensor needs the velocities too.
    [[nodiscard]] std::optional<Rows> rows() override {
        if (with_tensor_ || interval_ == 0) return {};
        const auto take = [this](const Thermo& row) {
            write_later([row](ThermoWriter& writer) { writer.write_row(row, {}); });
        };
        return Rows{interval_, take};
    }

private:
    bool with_tensor_;
    std::int64_t interval_;
};

/// The topology files, then a frame at step 0 and at the multiples of the interval.
class TrajectoryReporter final : public BackgroundReporter<DcdWriter> {
public:
    TrajectoryReporter(const ResultsFolder& folder, const System& system, FrameSpacing spacing, std::uint64_t kept)
        : BackgroundReporter(most_pending_frames, folder / results::trajectory, system, spacing, kept),
          spacing_(spacing) {
        const auto is_wanted = [&](const char* name) { return !exists(folder / name); };
        if (is_wanted(results::psf)) {
            write_later([psf = folder / results::psf, &system](DcdWriter&) { write_psf(psf, system); });
        }
        if (suits_pdb(system) && is_wanted(results::pdb)) pdb_ = folder / results::pdb;
    }

    [[nodiscard]] std::int64_t next_step(std::int64_t step) const override {
        return next_multiple(step, spacing_.steps);
    }

    void note_in(Records& records) override {
        records.trajectory = mark();
        records.first_frame_step = spacing_.first_step;
    }

    void record(Stepper& stepper) override {
        write_later([frame = stepper.engine().capture_positions().share(), box = stepper.box(),
                     &system = stepper.system(), pdb = std::exchange(pdb_, {})](DcdWriter& writer) {
            writer.write_frame(box, frame.get());
            if (!pdb.empty()) write_pdb(pdb, system, box, frame.get());
        });
    }

private:
    FrameSpacing spacing_;
    std::filesystem::path pdb_;  ///< empty unless one is to be written with the next frame
};

/// The steps `start`, `start + interval` and so on.
struct Samples {
    std::int64_t start;
    std::int64_t interval;

    [[nodiscard]] std::int64_t after(std::int64_t step) const {
        return step < start ? start : start + std::min(next_multiple(step - start, interval), never - start);
    }
};

/// Samples g(r) during the run, and writes the mean to rdf.csv at the end of the leg.
class RdfReporter final : public Reporter {
public:
    RdfReporter(std::filesystem::path csv, const AnalysisRequest& request, const System& system, const Records& records)
        : csv_(std::move(csv)),
          samples_{request.start, request.rdf_every},
          distribution_(system, {request.rdf_range, request.rdf_bins}, records.rdf) {}

    [[nodiscard]] bool records_step_zero() const override { return samples_.start == 0; }
    [[nodiscard]] std::int64_t next_step(std::int64_t step) const override { return samples_.after(step); }
    void record(Stepper& stepper) override { distribution_.sample(stepper.analysis(), stepper.box()); }
    void note_in(Records& records) override { records.rdf = distribution_.sums(); }
    void finish(Stepper& /*stepper*/) override { replace_file(csv_, distribution_.to_csv()); }

private:
    std::filesystem::path csv_;
    Samples samples_;
    RadialDistribution distribution_;
};

/// A row of msd.csv at each sample. Displacements are measured from the positions at the first sample, the origins.
class MsdReporter final : public BackgroundReporter<CsvWriter> {
public:
    MsdReporter(const std::filesystem::path& csv, Samples samples, MeanSquaredDisplacement columns,
                const Records& records)
        : BackgroundReporter(most_pending_rows, csv, header(columns), records.msd.bytes),
          samples_(samples),
          columns_(std::move(columns)),
          origins_(records.origins),
          box_at_origins_(records.box_at_origins) {}

    [[nodiscard]] bool records_step_zero() const override { return samples_.start == 0; }
    [[nodiscard]] std::int64_t next_step(std::int64_t step) const override { return samples_.after(step); }

    void record(Stepper& stepper) override {
        const std::int64_t step = stepper.step();
        if (step == samples_.start) {
            origins_ = stepper.engine().capture_positions().get();
            box_at_origins_ = stepper.box().vectors;
        }
        if (box_in_analysis_ != stepper.box().vectors) send_origins(stepper);
        const double time = stepper.schedule().time_at(step);
        const double elapsed = time - stepper.schedule().time_at(samples_.start);
        CsvRow row{fmt::to_string(step), rounded_cell(time), rounded_cell(elapsed)};
        for (const double value : columns_.values(stepper.analysis().sum_displacements())) {
            row.push_back(fmt::to_string(value));
        }
        write_later([row = std::move(row)](CsvWriter& writer) { writer.write_row(row); });
    }

    void note_in(Records& records) override {
        records.msd = mark();
        records.origins = origins_;
        records.box_at_origins = box_at_origins_;
    }

private:
    /// Gives the analysis the origins, scaled to the present box. Otherwise an atom far from (0, 0, 0) would seem to
    /// move whenever a barostat scales the box.
    void send_origins(Stepper& stepper) {
        const Mat3& box = box_in_analysis_.emplace(stepper.box().vectors);
        if (box == box_at_origins_) return stepper.analysis().set_origins(origins_);
        const Mat3 to_fractions = reciprocal(box_at_origins_);
        std::vector<Vec3> scaled_origins = origins_;
        for (Vec3& origin : scaled_origins) origin = combine(box, project(to_fractions, origin));
        stepper.analysis().set_origins(scaled_origins);
    }

    static CsvRow header(const MeanSquaredDisplacement& columns) {
        CsvRow names{"step", "time", "elapsed"};
        names.insert(names.end(), columns.names().begin(), columns.names().end());
        return names;
    }

    Samples samples_;
    MeanSquaredDisplacement columns_;
    std::vector<Vec3> origins_;
    Mat3 box_at_origins_;
    std::optional<Mat3> box_in_analysis_;  ///< the box that the analysis's origins are scaled to
};

ThermoColumns thermo_columns(const RunSpec& spec, const Stepper& stepper) {
    ThermoColumns columns{spec.system.has_collisions(), spec.analysis.pressure_tensor,
                          stepper.schedule().has_barostat()};
    if (!spec.system.topology.empty() || !spec.system.plugin_forces.empty()) columns.terms = stepper.term_names();
    return columns;
}

FrameSpacing frame_spacing(std::int64_t interval, const Stepper& stepper, const Records& records) {
    const Schedule& schedule = stepper.schedule();
    return {interval, schedule.dynamics_stages().empty() ? 0 : schedule.stage_after(0).stage.dynamics.dt,
            records.first_frame_step};
}

}  // namespace

std::vector<std::unique_ptr<Reporter>> make_reporters(const ResultsFolder& folder, const RunSpec& spec,
                                                      const Stepper& stepper, const Records& records) {
    const OutputIntervals& output = spec.output;
    const AnalysisRequest& analysis = spec.analysis;
    std::vector<std::unique_ptr<Reporter>> reporters;
    reporters.push_back(std::make_unique<ThermoReporter>(folder / results::thermo, thermo_columns(spec, stepper),
                                                         output.thermo_every, records));
    if (output.trajectory_every > 0) {
        reporters.push_back(std::make_unique<TrajectoryReporter>(
            folder, spec.system, frame_spacing(output.trajectory_every, stepper, records), records.trajectory.bytes));
    }
    if (analysis.rdf_every > 0) {
        reporters.push_back(std::make_unique<RdfReporter>(folder / results::rdf, analysis, spec.system, records));
    }
    if (analysis.msd_every > 0) {
        reporters.push_back(std::make_unique<MsdReporter>(folder / results::msd,
                                                          Samples{analysis.start, analysis.msd_every},
                                                          MeanSquaredDisplacement(spec.system), records));
    }
    return reporters;
}

}  // namespace quadrel::md
