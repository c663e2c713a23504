#include "md/io/lammps/running/fixes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>

namespace quadrel::md {
namespace {

constexpr std::string_view integrating_fixes =
    "nve nve/limit nvt npt nph nve/sphere nvt/sphere npt/sphere nph/sphere brownian";

constexpr std::string_view thermostat_fixes = "langevin temp/berendsen temp/csld temp/csvr temp/rescale";

constexpr std::string_view other_fixes_about_running = "press/berendsen momentum recenter enforce2d";

constexpr std::string_view fixes_that_only_watch =
    "ave/atom ave/chunk ave/correlate ave/correlate/long ave/grid ave/histo ave/histo/weight ave/moments ave/time "
    "balance phonon print saed/vtk store/force store/state tune/kspace vector";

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
        fix_.compute = fmt::format("{}_temp", words_[0]);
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
            fix_.place.refuse("fix " + quote(written));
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
        fix_.measured = {fix_.style.starts_with("npt") ? "all" : fix_.group};
        if (word(first).starts_with("v_")) {  // LAMMPS then ignores Tstop
            fix_.target_variable = word(first);
            return thermostat;
        }
        thermostat.first_temperature = number(first);
        thermostat.temperature = number(first + 1);
        return thermostat;
    }

    void read_integrator() {
        if (fix_.style == "nve/limit") fix_.doubt = "fix nve/limit caps each move, and a stage does not";
        if (fix_.style.starts_with("nvt") || fix_.style.starts_with("npt")) read_thermostat(find("temp") + 1);
        if (fix_.style.starts_with("np")) read_barostat();
        if (fix_.style == "brownian") read_brownian();
        fix_.spins_discs = has("disc");
    }

    /// `T seed gamma_t drag [rng kind]`
    void read_brownian() {
        LammpsThermostat& bath = fix_.thermostat.emplace();
        bath.style = fix_.style;
        bath.is_langevin = true;
        bath.first_temperature = bath.temperature = word(find("rng") + 1) == "none" ? 0 : number(0);
        bath.drag = number(find("gamma_t") + 1);
        if (bath.drag.value_or(0) <= 0) fix_.place.fail("fix brownian needs gamma_t, and a constant above 0 for it");
        fix_.measured = {fix_.group};
    }

    void read_thermostat_fix() {
        LammpsThermostat& thermostat = read_thermostat(fix_.style == "temp/rescale" ? 1 : 0);
        if (fix_.style == "temp/rescale") {  // N Tstart Tstop window fraction
            thermostat.time_is_in_steps = true;
            thermostat.time = number(0) && number(4) > 0 ? std::optional(*number(0) / *number(4)) : std::nullopt;
        }
        if (has("omega") && word(find("omega") + 1) == "yes")
            fix_.doubt = "fix langevin acts on the spins too, and a stage does not";
        if (has("scale")) thermostat.doubt = "it gives some types another friction";
        if (has("zero") && is_one_of(word(find("zero") + 1), "yes on true")) {
            fix_.doubt = "fix langevin keeps the total momentum at rest; see remove_drift_every";
        }
    }

    /// Each keyword for the box is followed by `Pstart Pstop Pdamp`.
    void read_barostat() {
        LammpsBarostat& barostat = fix_.barostat.emplace();
        barostat.style = fix_.style;
        std::set<std::array<std::optional<double>, 2>> pressures;
        for (const std::string_view keyword : {"iso", "aniso", "tri", "x", "y", "z"}) {
            if (!has(keyword)) continue;
            barostat.first_pressure = number(find(keyword) + 1);
            barostat.pressure = number(find(keyword) + 2);
            pressures.insert({barostat.first_pressure, barostat.pressure});
        }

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
        } else if (pressures.size() > 1) {
            barostat.doubt = "its pressure differs between the axes";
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
