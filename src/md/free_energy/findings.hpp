// What the analyses of alchemy, of windows and of metadynamics have in common.
#pragma once

#include <bitset>
#include <filesystem>
#include <functional>
#include <nlohmann/json.hpp>
#include <span>
#include <string>
#include <vector>

#include "md/free_energy/mbar.hpp"
#include "md/free_energy/thinning.hpp"
#include "md/input/run_spec.hpp"
#include "md/io/tables/columns.hpp"

namespace quadrel::md {

/// The results of a run or a set that has finished.
struct SampleSource {
    const RunSpec& spec;                          ///< of the first replica, which knows the states of all
    std::filesystem::path folder;                 ///< where the analysis writes
    std::vector<std::filesystem::path> replicas;  ///< the folders that have the samples
};

struct Findings {
    nlohmann::ordered_json figures = nlohmann::ordered_json::object();  ///< "free_energy" in summary.json
    std::string verdict;                                                ///< a line for the user
    std::vector<std::string> warnings;
};

nlohmann::ordered_json as_json(Figure figure);

/// The rows of a file of samples that a free energy rests on: those of the last stage, and of the stages right before
/// it that have the same ensemble.
class SampleRows {
public:
    /// Throws InputError if the file is damaged.
    SampleRows(const std::filesystem::path& csv, const RunSpec& spec);

    [[nodiscard]] std::span<const double> operator[](std::string_view column) const {
        return columns_[column].subspan(first_, size());
    }
    [[nodiscard]] std::size_t size() const { return end_ - first_; }

    void leave_out(std::size_t count) { first_ += count; }

    /// Throws InputError, with the cause, if too few rows are left for any estimate.
    void require_enough(std::string_view cause = "the run is too short for its sample_every") const;

private:
    Place place_;
    Columns columns_;
    std::size_t first_ = 0;
    std::size_t end_ = 0;
};

/// Some of the ten equal blocks of a time series.
class SeriesPart {
public:
    static constexpr std::size_t blocks = 10;

    static SeriesPart first(std::size_t count) { return SeriesPart(~Mask() >> (blocks - count)); }
    static SeriesPart last(std::size_t count) { return SeriesPart(~Mask() << (blocks - count)); }
    static SeriesPart all_but(std::size_t block) { return SeriesPart(~Mask().set(block)); }

    /// Its indices in a series of this length. There is one at least, even if a block holds less than a sample.
    [[nodiscard]] std::vector<std::size_t> indices(std::size_t length) const;

private:
    using Mask = std::bitset<blocks>;
    explicit SeriesPart(Mask mask) : mask_(mask) {}

    Mask mask_;
};

/// What `estimate` gives for ever larger parts of the samples, from their start and from their end. The two series
/// agree within their errors if the run has settled and is long enough.
nlohmann::ordered_json trace_convergence(const std::function<Figure(SeriesPart)>& estimate);

/// Gathers the thinned samples of each state for MBAR.
class StatePool {
public:
    explicit StatePool(std::size_t states) : states_(states) {}

    /// Adds the next state, and returns the rows that are kept. They are thinned by the slowest of `watched`, each of
    /// which has a value for every row. `energy` gives the reduced energy of a row in a state.
    std::vector<std::size_t> add(const SampleRows& rows, const std::vector<std::vector<double>>& watched,
                                 const std::function<double(std::size_t row, std::size_t state)>& energy);

    [[nodiscard]] const StateSamples& samples() const { return samples_; }

    /// The indices of those samples that lie in this part of their state's series.
    [[nodiscard]] std::vector<std::size_t> indices_in(SeriesPart part) const;
    [[nodiscard]] StateSamples samples_in(SeriesPart part) const;

    /// Adds "states" and "overlap" to the findings, and warns of states with few samples and of gaps. `between` says
    /// where a state would lie between the one of that index and the next.
    void describe(const Mbar& mbar, double kt, const std::function<std::string(std::size_t)>& between,
                  Findings& findings) const;

    /// Writes the samples as pymbar takes them.
    void write(const std::filesystem::path& folder) const;

private:
    std::size_t states_;
    StateSamples samples_;
    nlohmann::ordered_json facts_ = nlohmann::ordered_json::array();  ///< of each state's thinning
};

}  // namespace quadrel::md
