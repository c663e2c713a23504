// The reporters of [analysis].
#include <fmt/format.h>

#include <algorithm>

#include "md/averages/average.hpp"
#include "md/io/tables/csv_writer.hpp"
#include "md/output/mean_squared_displacement.hpp"
#include "md/output/reporter.hpp"
#include "md/output/shape.hpp"

namespace quadrel::md {
namespace {

/// The steps `start()`, `start() + interval` and so on.
struct Samples {
    const Schedule& schedule;
    std::int64_t planned_start;
    std::int64_t interval;

    [[nodiscard]] std::int64_t start() const { return schedule.step_as_taken(planned_start); }

    [[nodiscard]] std::int64_t after(std::int64_t step) const {
        const std::int64_t first = start();
        return step < first ? first : first + std::min(next_multiple(step - first, interval), never - first);
    }
};

/// Samples g(r) during the run, and writes the mean to rdf.csv at the end of the leg.
class RdfReporter final : public Reporter {
public:
    RdfReporter(std::filesystem::path csv, Samples samples, const AnalysisRequest& request, const System& system,
                const Records& records)
        : csv_(std::move(csv)),
          samples_(samples),
          distribution_(system, {request.rdf_range, request.rdf_bins}, records.rdf) {}

    [[nodiscard]] bool records_step_zero() const override { return samples_.start() == 0; }
    [[nodiscard]] std::int64_t next_step(std::int64_t step) const override { return samples_.after(step); }
    void record(Stepper& stepper) override { distribution_.sample(stepper.analysis(), stepper.box()); }
    void note_in(Records& records) override { records.rdf = distribution_.sums(); }
    void finish(Stepper& /*stepper*/) override { replace_file(csv_, distribution_.to_csv()); }

private:
    std::filesystem::path csv_;
    Samples samples_;
    RadialDistribution distribution_;
};

/// Likewise for any Average.
class AverageReporter final : public Reporter {
public:
    AverageReporter(const ResultsFolder& folder, Samples samples, AskedAverage asked, const Records& records)
        : csv_(folder / asked.file), samples_(samples), average_(std::move(asked.average)) {
        if (!records.averages.empty()) std::ignore = average_->restore(records.averages);  // `check_fit` has tried it
    }

    [[nodiscard]] bool records_step_zero() const override { return samples_.start() == 0; }
    [[nodiscard]] std::int64_t next_step(std::int64_t step) const override { return samples_.after(step); }
    void record(Stepper& stepper) override { average_->sample(stepper); }
    void note_in(Records& records) override { average_->save(records.averages); }
    void finish(Stepper& /*stepper*/) override { replace_file(csv_, average_->to_csv()); }

private:
    std::filesystem::path csv_;
    Samples samples_;
    std::unique_ptr<Average> average_;
};

/// A row of msd.csv at each sample. Displacements are measured from the positions at the first sample, the origins.
class MsdReporter final : public TableReporter<CsvWriter> {
public:
    MsdReporter(const std::filesystem::path& csv, Samples samples, MeanSquaredDisplacement columns,
                const Records& records)
        : TableReporter(csv, header(columns), records),
          samples_(samples),
          columns_(std::move(columns)),
          origins_(records.origins),
          box_at_origins_(records.box_at_origins) {}

    [[nodiscard]] bool records_step_zero() const override { return samples_.start() == 0; }
    [[nodiscard]] std::int64_t next_step(std::int64_t step) const override { return samples_.after(step); }

    void record(Stepper& stepper) override {
        const std::int64_t step = stepper.step();
        if (step == samples_.start()) {
            origins_ = stepper.engine().capture_positions().get();
            box_at_origins_ = stepper.box().vectors;
        }
        if (box_in_analysis_ != stepper.box().vectors) send_origins(stepper);
        const double time = stepper.schedule().time_at(step);
        const double elapsed = time - stepper.schedule().time_at(samples_.start());
        CsvRow row{fmt::to_string(step), rounded_cell(time), rounded_cell(elapsed)};
        for (const double value : columns_.values(stepper.analysis().sum_displacements())) {
            row.push_back(fmt::to_string(value));
        }
        write_later([row = std::move(row)](CsvWriter& writer) { writer.write_row(row); });
    }

    void note_in(Records& records) override {
        TableReporter::note_in(records);
        records.origins = origins_;
        records.box_at_origins = box_at_origins_;
    }

private:
    void send_origins(Stepper& stepper) {
        box_in_analysis_ = stepper.box().vectors;
        stepper.analysis().set_origins(scaled_with_box(origins_, box_at_origins_, *box_in_analysis_));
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

/// A row at each sample with one measure of the shape of some atoms, which the worker thread works out.
class ShapeReporter final : public TableReporter<CsvWriter> {
public:
    using Measure = std::function<double(const std::vector<Vec3>& positions)>;

    /// The column is called after the file. `shape` must outlive this.
    ShapeReporter(const std::filesystem::path& csv, Samples samples, const ShapeRequest& shape, Measure measure,
                  const Records& records)
        : TableReporter(csv, CsvRow{"step", "time", csv.stem()}, records, most_pending_frames),
          samples_(samples),
          shape_(shape),
          measure_(std::make_shared<Measure>(std::move(measure))) {}

    [[nodiscard]] bool records_step_zero() const override { return samples_.start() == 0; }
    [[nodiscard]] std::int64_t next_step(std::int64_t step) const override { return samples_.after(step); }

    void record(Stepper& stepper) override {
        write_later([&shape = shape_, measure = measure_, step = stepper.step(), box = stepper.box().vectors,
                     time = stepper.schedule().time_at(stepper.step()),
                     all = stepper.engine().capture_positions().share()](CsvWriter& writer) {
            std::vector<Vec3> positions;
            for (std::size_t k = 0; k < shape.atoms.size(); ++k)
                positions.push_back(all.get()[shape.atoms[k]] + combine(box, shape.laps[k]));
            writer.write_row({fmt::to_string(step), rounded_cell(time), fmt::to_string((*measure)(positions))});
        });
    }

private:
    Samples samples_;
    const ShapeRequest& shape_;
    std::shared_ptr<Measure> measure_;  ///< shared with the jobs, which may outlast this part of the reporter
};

}  // namespace

ReporterList make_analysis_reporters(const ResultsFolder& folder, const RunSpec& spec, const Stepper& stepper,
                                     const Records& records) {
    const AnalysisRequest& analysis = spec.analysis;
    const auto every = [&](std::int64_t interval) { return Samples{stepper.schedule(), analysis.start, interval}; };
    ReporterList reporters;
    if (analysis.rdf_every > 0) {
        reporters.push_back(std::make_unique<RdfReporter>(folder / results::rdf, every(analysis.rdf_every), analysis,
                                                          spec.system, records));
    }
    if (analysis.msd_every > 0) {
        reporters.push_back(std::make_unique<MsdReporter>(folder / results::msd, every(analysis.msd_every),
                                                          MeanSquaredDisplacement(spec.system), records));
    }
    for (AskedAverage& asked : make_averages(spec)) {
        const Samples samples = every(asked.every);
        reporters.push_back(std::make_unique<AverageReporter>(folder, samples, std::move(asked), records));
    }

    const auto add_shape = [&](const char* name, const ShapeRequest& shape, ShapeReporter::Measure measure) {
        if (shape.every == 0) return;
        reporters.push_back(
            std::make_unique<ShapeReporter>(folder / name, every(shape.every), shape, std::move(measure), records));
    };
    add_shape(results::rmsd, analysis.rmsd,
              [&input = analysis.rmsd.input_positions](const std::vector<Vec3>& positions) {
                  return least_rmsd(positions, input);
              });
    std::vector<double> masses;
    for (const std::uint32_t id : analysis.gyration.atoms) masses.push_back(spec.system.masses[id]);
    add_shape(results::gyration, analysis.gyration,
              [masses](const std::vector<Vec3>& positions) { return radius_of_gyration(positions, masses); });
    return reporters;
}

}  // namespace quadrel::md
