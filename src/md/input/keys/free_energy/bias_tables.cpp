#include "md/input/keys/free_energy/bias_tables.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/words.hpp"
#include "md/input/keys/axes_and_ramps.hpp"
#include "md/input/keys/free_energy/variable_tables.hpp"
#include "md/input/keys/replica_table.hpp"
#include "md/physics/bonded/bonded.kernel.h"

namespace quadrel::md {
namespace {

/// A profile has at most so many variables.
constexpr std::size_t most_dimensions = 2;

class BiasTable {
public:
    BiasTable(const Setting& run_file, const Setting& table, const std::vector<double>& start_values, RunSpec& spec)
        : run_file_(run_file),
          table_(table),
          start_values_(start_values),
          spec_(spec),
          variables_(spec.system.variables) {}

    void read(std::size_t replica) {
        const std::string kind = table_.at("kind").choice("harmonic flat-bottom metadynamics", "abf awh opes linear");
        if (kind == "metadynamics") return read_metadynamics();
        if (variables_.biases.size() == max_biases)
            table_.fail(fmt::format("is one too many: a run may have at most {} biases", max_biases));

        HarmonicBias bias{index_of(table_.at("variable")), table_.at("stiffness").positive()};
        if (kind == "flat-bottom")
            bias.flat_bottom = variables_.list[bias.variable].unit() * table_.at("flat_bottom").non_negative();
        const std::string common = kind == "flat-bottom" ? "stiffness flat_bottom " : "stiffness ";
        if (table_.find("centres") != nullptr) {
            allow_only(common + "centres ease_steps", "windows of kind = " + quote(kind));
            read_windows(replica, bias);
        } else if (is_ramp(table_.at("centre"))) {
            allow_only(common + "centre stage", "a moving centre of kind = " + quote(kind));
            read_pull(bias);
        } else {
            allow_only(common + "centre", "a fixed centre of kind = " + quote(kind));
            bias.centre = read_centre(table_.at("centre"), bias);
        }
        variables_.biases.push_back(std::move(bias));
    }

private:
    void allow_only(const std::string& keys, const std::string& what) const {
        for (const Setting& entry : table_.entries()) {
            if (!is_one_of(entry.key(), keys + " variable kind sample_every")) entry.fail("is not for " + what);
        }
    }

    [[nodiscard]] std::size_t index_of(const Setting& name) const {
        Words names;
        for (const Setting& variable : run_file_.tables("variable")) names.emplace_back(variable.at("name").text());
        const auto found = std::ranges::find(names, name.text());
        if (found != names.end()) return found - names.begin();
        name.place().fail(fmt::format("no [[variable]] has name = {}; {}", quote(name.text()),
                                      names.empty() ? "add one" : "use " + quote_list(names, "or")));
    }

    /// Refuses a value that the variable cannot reach.
    [[nodiscard]] double read_centre(const Setting& centre, const HarmonicBias& bias) const {
        const CollectiveVariable& variable = variables_.list[bias.variable];
        const double value = centre.real();
        const bool has_sign = variable.is_periodic() || letters_of(variable.axes).size() == 1;
        if (value < 0 && !has_sign)
            centre.fail(fmt::format("must not be negative, as {} never is", quote(variable.name)));
        if (variable.kind == VariableKind::angle && value > 180) centre.fail("must be from 0 to 180 degrees");
        if (variable.kind == VariableKind::distance) {
            const Box& box = spec_.system.box;
            double width = no_cutoff;
            for (std::size_t axis = 0; axis < 3; ++axis) {
                if (box.periodic[axis] && norm(along(variable.axes, box.vectors[axis])) > 0)
                    width = std::min(width, box.widths()[axis]);
            }
            if (std::abs(value) - bias.flat_bottom >= width / 2)
                centre.fail(fmt::format("must be under half of the box's width, which is {:g}", width / 2));
        }
        return variable.unit() * value;
    }

    void read_pull(HarmonicBias& bias) {
        const Setting& centre = table_.at("centre");
        bias.centre = {read_centre(centre.at("from"), bias), read_centre(centre.at("to"), bias)};
        bias.purpose = HarmonicBias::Purpose::pulling;

        // The first stage is the default, since that stays the same when stages are appended.
        const Setting* name = table_.find("stage");
        for (Stage& stage : spec_.stages) {
            if (!stage.minimize && (name == nullptr || name->text() == stage.name)) {
                bias.moving_steps = stage.steps;
                stage.moves_a_bias = true;
                spec_.notes.push_back(
                    centre.place().say(fmt::format("the centre moves in the stage {}", quote(stage.name))));
                return;
            }
            bias.first_step += stage.steps;
        }
        if (name != nullptr)
            name->fail(fmt::format("= {} is not the name of a stage that takes steps", quote(name->text())));
        bias.moving_steps = 1;  // with no stages, the centre is at its start
    }

    [[nodiscard]] std::vector<double> read_centres(const HarmonicBias& bias) const {
        const Setting& stated = table_.at("centres");
        std::vector<double> centres;
        if (stated.is_table()) {
            const double from = read_centre(stated.at("from"), bias);
            const double to = read_centre(stated.at("to"), bias);
            const std::int64_t count = stated.at("count").whole(2, max_replicas);
            for (std::int64_t k = 0; k < count; ++k)
                centres.push_back(std::lerp(from, to, static_cast<double>(k) / static_cast<double>(count - 1)));
        } else {
            for (const Setting& centre : one_or_more(stated)) centres.push_back(read_centre(centre, bias));
        }
        if (centres.size() < 2 || centres.size() > max_replicas)
            stated.fail(fmt::format("must have from 2 to {} values; a single one is a `centre`", max_replicas));
        return centres;
    }

    void read_windows(std::size_t replica, HarmonicBias& bias) {
        const Setting& stated = table_.at("centres");
        const std::vector<double> centres = read_centres(bias);
        std::size_t dimensions = 1;
        for (const HarmonicBias& other : variables_.biases) {
            if (other.purpose != HarmonicBias::Purpose::window) continue;
            if (other.variable == bias.variable || ++dimensions > most_dimensions)
                stated.fail("is one too many: windows go along one variable or two, with a bias on each");
            if (other.states.size() != centres.size())
                stated.fail(
                    fmt::format("has {} values, but an earlier bias has {}", centres.size(), other.states.size()));
        }
        bias.purpose = HarmonicBias::Purpose::window;
        for (const double centre : centres) bias.states.push_back({bias.stiffness, centre});

        // A window's spread is the measure for the bins, and for the pace at which its centre sets out.
        constexpr double steps_for_each_spread = 100;
        const double spread = std::sqrt(last_kt(spec_) / bias.stiffness);
        CollectiveVariable& variable = variables_.list[bias.variable];
        const auto [lowest, highest] = std::ranges::minmax(centres);
        const double margin = lowest == highest ? std::max(spread, bias.flat_bottom) : 0;
        const double spacing = (highest - lowest + 2 * margin) / static_cast<double>(centres.size() - 1);
        variable.bins = read_bins(run_file_.tables("variable")[bias.variable], variable, lowest - margin,
                                  highest + margin, spacing / 2);

        const double centre = centres.at(replica);
        const double plain = centre - start_values_[bias.variable];
        const double way = variable.is_periodic() ? kernels::short_way_round(plain) : plain;
        const Setting* steps = table_.find("ease_steps");
        const double usual_steps = spread > 0 ? std::min(steps_for_each_spread * std::abs(way) / spread, 1e12) : 0;
        bias.moving_steps = steps != nullptr ? steps->whole(0) : std::llround(usual_steps);
        bias.centre = {bias.moving_steps > 0 ? centre - way : centre, centre};
    }

    [[nodiscard]] Metadynamics::Dimension read_dimension(const Setting& name, const Setting& stated_width) {
        constexpr double points_in_width = 4;
        const std::size_t index = index_of(name);
        CollectiveVariable& variable = variables_.list[index];
        const Setting& own_table = run_file_.tables("variable")[index];
        if (variable.unit() == 1 && own_table.find("range") == nullptr)
            own_table.fail("needs a `range` for the grid of metadynamics, such as range = [0.2, 1.5]");
        const double width = variable.unit() * stated_width.positive();
        variable.bins = read_bins(own_table, variable, 0, std::numbers::pi, width / 2);
        const double widths = (variable.bins.to - variable.bins.from) / width;
        if (widths < 4 || widths > 1e5) {
            stated_width.fail(fmt::format("must be from 1/100000 to 1/4 of the range of {}{}", quote(variable.name),
                                          variable.unit() == 1 ? "" : ", and is in degrees"));
        }
        return {index,
                width,
                {variable.bins.from, variable.bins.to, static_cast<std::size_t>(std::ceil(points_in_width * widths))}};
    }

    void read_metadynamics() {
        constexpr double most_points = 1e6;
        allow_only("width height bias_factor hill_every", "metadynamics");
        if (variables_.metadynamics) table_.fail("is a second bias of metadynamics; one takes up to two variables");
        const std::span<const Setting> names = one_or_more(table_.at("variable"));
        const std::span<const Setting> widths = one_or_more(table_.at("width"));
        if (names.empty() || names.size() > most_dimensions)
            table_.at("variable").fail("must name one variable or two");
        if (names.size() == 2 && names.front().text() == names.back().text()) names.back().fail("is there twice");
        if (widths.size() != names.size()) table_.at("width").fail("must have a value for each variable");

        const double kt = last_kt(spec_);
        Metadynamics metadynamics{{}, kt / 2, 10, kt, 500};
        double points = 1;
        for (std::size_t k = 0; k < names.size(); ++k) {
            metadynamics.dimensions.push_back(read_dimension(names[k], widths[k]));
            points *= static_cast<double>(metadynamics.dimensions.back().grid.count);
        }
        if (points > most_points) {
            table_.at("width").fail(fmt::format(
                "is so small that the grid would have {:.0f} points, over the limit of {:.0f}", points, most_points));
        }
        if (const Setting* height = table_.find("height")) metadynamics.height = height->positive();
        if (const Setting* every = table_.find("hill_every")) metadynamics.hill_every = every->whole(1);
        if (const Setting* factor = table_.find("bias_factor")) {
            if (factor->real() <= 1) factor->fail("must be over 1");
            metadynamics.bias_factor = factor->real();
        }
        for (const Stage& stage : spec_.stages) {
            const Ramp held = held_temperature(stage);
            if (stage.minimize || (kt > 0 && held == held_temperature(last_dynamics(spec_.stages)) && !held.changes()))
                continue;
            table_.fail(
                fmt::format("needs one fixed temperature in all stages, which the stage {} breaks; heat the system in "
                            "a run of its own",
                            quote(stage.name)));
        }
        variables_.metadynamics = std::move(metadynamics);
    }

    const Setting& run_file_;
    const Setting& table_;
    const std::vector<double>& start_values_;
    RunSpec& spec_;
    Variables& variables_;
};

}  // namespace

void read_biases(const Setting& run_file, std::size_t replica, RunSpec& spec) {
    if (run_file.tables("bias").empty()) return;
    const std::vector<double> start_values = values_at(spec.system, spec.state.positions);
    for (const Setting& table : run_file.tables("bias")) BiasTable(run_file, table, start_values, spec).read(replica);
}

}  // namespace quadrel::md
