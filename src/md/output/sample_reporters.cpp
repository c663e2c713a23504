// The reporters of variables.csv and alchemy.csv, which hold the samples that a free energy is worked out from.
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "md/io/tables/csv_writer.hpp"
#include "md/output/reporter.hpp"
#include "md/output/sample_columns.hpp"
#include "md/physics/variables/variable_arrays.hpp"

namespace quadrel::md {
namespace {

/// The steps take these samples by themselves, and keep the last few. So a reporter only fetches them, wherever the
/// steps stop.
class SampleReporter : public TableReporter<CsvWriter> {
public:
    [[nodiscard]] std::int64_t next_step(std::int64_t step) const override { return step + 1; }

    /// The steps would sample a minimisation's step before it, so they stop there.
    [[nodiscard]] std::int64_t next_stop(std::int64_t step) const override {
        const std::int64_t room = std::min(every_, (never - step) / kept_) * (kept_ - 1);
        return std::min(step + room, stepper_.next_minimization());
    }

    void record(Stepper& stepper) override {
        const std::int64_t since = std::exchange(written_step_, stepper.step());
        const bool is_first_row = since == stepper.step();
        if (!is_first_row && next_multiple(since, every_) > stepper.step()) return;
        std::vector<CsvRow> rows;
        for (const auto& [step, cells] : samples_since(since, stepper)) {
            if (step % every_ != 0) continue;
            CsvRow& row =
                rows.emplace_back(CsvRow{fmt::to_string(step), rounded_cell(stepper.schedule().time_at(step))});
            row.insert(row.end(), cells.begin(), cells.end());
        }
        write_later([rows = std::move(rows)](CsvWriter& writer) { writer.write_rows(rows); });
    }

protected:
    /// A sample is taken at each multiple of `every` steps, and the engine keeps the last `kept`.
    SampleReporter(const std::filesystem::path& csv, const CsvRow& header, const Stepper& stepper,
                   const Records& records, std::int64_t every, std::int64_t kept)
        : TableReporter(csv, header, records),
          stepper_(stepper),
          every_(every),
          kept_(kept),
          written_step_(stepper.step()) {}

    /// The cells that follow the step and the time, for the samples since `after_step` and for the present step.
    virtual std::map<std::int64_t, CsvRow> samples_since(std::int64_t after_step, Stepper& stepper) const = 0;

private:
    const Stepper& stepper_;
    std::int64_t every_;
    std::int64_t kept_;
    std::int64_t written_step_;  ///< the samples up to here are in the file, or from before its start
};

/// A row has the collective variables, and what their biases do.
class VariableReporter final : public SampleReporter {
public:
    VariableReporter(const std::filesystem::path& csv, const Stepper& stepper, const Records& records)
        : SampleReporter(csv, header(columns_of(stepper.system().variables)), stepper, records,
                         stepper.system().variables.sample_every, samples_kept),
          columns_(columns_of(stepper.system().variables)) {}

private:
    std::map<std::int64_t, CsvRow> samples_since(std::int64_t after_step, Stepper& stepper) const override {
        std::map<std::int64_t, CsvRow> rows;
        for (const Observation& sample : stepper.engine().observe(variables_observer, after_step)) {
            for (const Column& column : columns_) rows[sample.step].push_back(column.cell(sample));
        }
        return rows;
    }

    struct Column {
        std::string name;
        std::function<std::string(const Observation&)> cell;
    };

    static std::vector<Column> columns_of(const Variables& variables) {
        std::vector<Column> columns;
        const auto add = [&](std::string name, std::size_t index, double unit) {
            columns.push_back({std::move(name),
                               [=](const Observation& sample) { return fmt::to_string(sample.values[index] / unit); }});
        };
        const std::size_t count = variables.list.size();
        for (std::size_t index = 0; index < count; ++index)
            add(variables.list[index].name, index, variables.list[index].unit());
        for (const HarmonicBias& bias : variables.biases) {
            if (bias.purpose != HarmonicBias::Purpose::window && bias.purpose != HarmonicBias::Purpose::pulling)
                continue;
            const CollectiveVariable& variable = variables.list[bias.variable];
            columns.push_back({centre_column(variable), [params = harmonic_params(variables, bias),
                                                         unit = variable.unit()](const Observation& sample) {
                                   return fmt::format("{:.12g}", kernels::centre_at(params, sample.step) / unit);
                               }});
        }
        if (variables.have_bias()) add("bias", count + kernels::READING_BIAS, 1);
        if (variables.have(HarmonicBias::Purpose::pulling)) add("work", count + kernels::READING_WORK, 1);
        if (variables.metadynamics && variables.metadynamics->kt > 0)
            add(log_weight_column, count + kernels::READING_EXCESS, variables.metadynamics->kt);
        return columns;
    }

    static CsvRow header(const std::vector<Column>& columns) {
        CsvRow names{"step", "time"};
        for (const Column& column : columns) names.push_back(column.name);
        return names;
    }

    std::vector<Column> columns_;
};

/// A row has the derivatives in the run's own state, and the energy in every state.
class AlchemyReporter final : public SampleReporter {
public:
    AlchemyReporter(const std::filesystem::path& csv, const Stepper& stepper, const Records& records)
        : SampleReporter(csv, header(stepper.system()), stepper, records, stepper.system().alchemy->sample_every,
                         alchemy_samples_kept),
          own_state_(stepper.system().alchemy->own_state),
          couplings_(couplings_of(stepper.system())) {}

private:
    std::map<std::int64_t, CsvRow> samples_since(std::int64_t after_step, Stepper& stepper) const override {
        std::map<std::int64_t, CsvRow> rows;
        for (const auto& [step, states] : stepper.state_energies().of_alchemy_since(after_step, stepper.engine())) {
            CsvRow& row = rows[step];
            for (const CouplingColumn& coupling : couplings_)
                row.push_back(fmt::to_string(states[own_state_].*coupling.derivative));
            for (const AlchemicalState& state : states) row.push_back(fmt::to_string(state.delta_u));
        }
        return rows;
    }

    static CsvRow header(const System& system) {
        CsvRow names{"step", "time"};
        for (const CouplingColumn& coupling : couplings_of(system)) names.push_back(coupling.column());
        for (std::size_t state = 0; state < system.alchemy->states.size(); ++state)
            names.push_back(energy_column(state));
        return names;
    }

    std::size_t own_state_;
    std::span<const CouplingColumn> couplings_;
};

}  // namespace

ReporterList make_sample_reporters(const ResultsFolder& folder, const Stepper& stepper, const Records& records) {
    ReporterList reporters;
    const System& system = stepper.system();
    if (!system.variables.list.empty())
        reporters.push_back(std::make_unique<VariableReporter>(folder / results::variables, stepper, records));
    if (system.alchemy)
        reporters.push_back(std::make_unique<AlchemyReporter>(folder / results::alchemy, stepper, records));
    return reporters;
}

}  // namespace quadrel::md
