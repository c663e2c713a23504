#include "md/io/lammps/fixes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace quadrel::md {
namespace {

/// None of the pair styles that Quadrel takes exerts a torque, so spheres move under theirs as points do.
constexpr std::string_view integrating_fixes = "nve nve/limit nvt npt nph nve/sphere nvt/sphere npt/sphere nph/sphere";

constexpr std::string_view thermostat_fixes = "langevin temp/berendsen temp/csld temp/csvr temp/rescale";

constexpr std::string_view other_fixes_about_running = "press/berendsen momentum recenter enforce2d";

constexpr std::string_view fixes_that_only_watch =
    "ave/atom ave/chunk ave/correlate ave/correlate/long ave/grid ave/histo ave/histo/weight ave/moments ave/time "
    "balance print store/force store/state tune/kspace vector";

std::string_view advice_for_fix(std::string_view style) {
    if (style == "setforce") return "to hold atoms still, set `frozen` in the run file's [system]";
    if (style == "spring/self") return "use a [[restraint]] in the run file";
    return {};
}

class FixReader {
public:
    explicit FixReader(LammpsScript& script) : script_(script), words_(script.lenient_arguments()) {}

    LammpsFix read() && {
        fix_.place = script_.place();
        if (words_.size() < 3) fix_.place.fail("fix needs an id, a group and a style");
        script_.require_known(words_[2]);
        const std::string written = lower_case(words_[2]);
        fix_.style = without_accelerator(written);
        fix_.group = words_[1];
        fix_.integrates = is_one_of(fix_.style, integrating_fixes);
        words_ = words_.subspan(3);

        if (fix_.integrates) {
            read_integrator();
        } else if (is_one_of(fix_.style, thermostat_fixes)) {
            read_thermostat_fix();
        } else if (is_one_of(fix_.style, other_fixes_about_running)) {
            if (fix_.style == "press/berendsen") read_barostat();
            if (fix_.style == "momentum") read_momentum();
            if (fix_.style == "recenter") read_recenter();
        } else if (fix_.style == "halt") {
            fix_.doubt = "fix halt may end the input's run sooner";
        } else if (!is_one_of(fix_.style, fixes_that_only_watch)) {
            fix_.place.refuse("fix " + quote(written), advice_for_fix(fix_.style));
        }
        return std::move(fix_);
    }

private:
    /// Empty past the end.
    [[nodiscard]] std::string_view word(std::size_t index) const { return index < words_.size() ? words_[index] : ""; }

    [[nodiscard]] std::optional<double> number(std::size_t index) const { return script_.number(word(index)); }

    /// The index of a keyword; that of the end if it is not there. `couple xy` has a value that is a keyword too.
    [[nodiscard]] std::size_t find(std::string_view keyword) const {
        std::size_t index = 0;
        while (index < words_.size() && words_[index] != keyword)
            index += is_one_of(words_[index], "couple dilate") ? 2 : 1;
        return std::min(index, words_.size());
    }

    [[nodiscard]] bool has(std::string_view keyword) const { return find(keyword) < words_.size(); }

    /// From `Tstart Tstop Tdamp`.
    LammpsThermostat& read_thermostat(std::size_t first) {
        LammpsThermostat& thermostat = fix_.thermostat.emplace();
        thermostat.style = fix_.style;
        thermostat.is_langevin = is_one_of(fix_.style, "langevin temp/csld");
        thermostat.time = number(first + 2);
        fix_.measured_group = fix_.style.starts_with("npt") ? "all" : fix_.group;
        if (word(first).starts_with("v_")) {  // LAMMPS then ignores Tstop
            fix_.target_variable = word(first);
            return thermostat;
        }
        thermostat.first_temperature = number(first);
        thermostat.temperature = number(first + 1);
        if (thermostat.first_temperature && thermostat.first_temperature != thermostat.temperature) {
            thermostat.doubt = fmt::format("it ramps the temperature from {:g}", *thermostat.first_temperature);
        }
        return thermostat;
    }

    void read_integrator() {
        if (fix_.style == "nve/limit") fix_.doubt = "fix nve/limit caps each move, and a stage does not";
        if (fix_.style.starts_with("nvt") || fix_.style.starts_with("npt")) read_thermostat(find("temp") + 1);
        if (fix_.style.starts_with("np")) read_barostat();
    }

    void read_thermostat_fix() {
        LammpsThermostat& thermostat = read_thermostat(fix_.style == "temp/rescale" ? 1 : 0);
        if (fix_.style == "temp/rescale") {  // N Tstart Tstop window fraction
            thermostat.time_is_in_steps = true;
            thermostat.time = number(0) && number(4) > 0 ? std::optional(*number(0) / *number(4)) : std::nullopt;
        }
        if (has("scale")) thermostat.doubt = "it gives some types another friction";
        if (has("zero") && is_one_of(word(find("zero") + 1), "yes on true")) {
            fix_.doubt = "fix langevin keeps the total momentum at rest; see remove_drift_every";
        }
    }

    /// Each keyword for the box is followed by `Pstart Pstop Pdamp`.
    void read_barostat() {
        LammpsBarostat& barostat = fix_.barostat.emplace();
        barostat.style = fix_.style;
        std::vector<std::optional<double>> pressures;
        for (const std::string_view keyword : {"iso", "aniso", "tri", "x", "y", "z"}) {
            if (!has(keyword)) continue;
            pressures.push_back(number(find(keyword) + 1));
            pressures.push_back(number(find(keyword) + 2));
        }
        if (!pressures.empty()) barostat.pressure = pressures.back();

        const std::string_view coupled = has("couple") ? word(find("couple") + 1) : has("iso") ? "xyz" : "none";
        const bool tilts = has("tri") || has("xy") || has("xz") || has("yz");
        if (!has("iso") && !has("aniso") && !has("tri"))
            barostat.axes = (has("x") ? x_axis : 0) | (has("y") ? y_axis : 0) | (has("z") ? z_axis : 0);
        barostat.coupling = coupled == "xyz"  ? Coupling::isotropic
                            : coupled == "xy" ? Coupling::semi_isotropic
                                              : Coupling::anisotropic;
        if (barostat.axes == 0 || tilts || !is_one_of(coupled, "xyz xy none")) {
            if (barostat.axes == 0) barostat.axes = all_axes;
            barostat.doubt = "it changes the shape of the box in a way that no barostat here does";
        } else if (std::ranges::count(pressures, barostat.pressure) != std::ssize(pressures)) {
            barostat.doubt = "its pressure differs between the axes, or changes during the run";
        }
    }

    /// `N linear xflag yflag zflag angular rescale`, each keyword if wanted.
    void read_momentum() {
        const std::size_t linear = find("linear");
        const bool is_whole = number(linear + 1) == 1 && number(linear + 2) == 1 && number(linear + 3) == 1;
        if (is_whole) fix_.remove_drift_every = script_.count(word(0)).value_or(0);
        if (fix_.remove_drift_every == 0 || has("angular")) {
            fix_.doubt = "fix momentum does more or less than remove_drift_every can";
        }
    }

    void read_recenter() { fix_.shifted_group = has("shift") ? word(find("shift") + 1) : fix_.group; }

    const LammpsScript& script_;
    std::span<const std::string_view> words_;
    LammpsFix fix_;
};

}  // namespace

LammpsFix read_lammps_fix(LammpsScript& script) {
    return FixReader(script).read();
}

}  // namespace quadrel::md
