#include "md/tools/init/mdp_coupling.hpp"

#include <algorithm>
#include <cmath>

#include "base/words.hpp"
#include "md/model/axes.hpp"

namespace quadrel::md {

MdpCoupling::MdpCoupling(const gromacs::Mdp& mdp, bool is_langevin)
    : mdp_(mdp),
      thermostat_(is_langevin
                      ? "sd"
                      : mdp.choice("tcoupl", "no V-rescale Berendsen yes Nose-Hoover Andersen Andersen-massive")),
      barostat_(mdp.choice("pcoupl", "no C-rescale Parrinello-Rahman Berendsen MTTK")) {
    if (thermostat_ != "no") {
        temperature_ = shared_by_groups("ref-t", 1).front();
        const std::vector<double> times = mdp.reals("tau-t");
        time_ = times.empty() ? 0 : std::ranges::min(times);
        if (time_ <= 0) mdp.fail("tau-t", "must be above 0 for every group, since the thermostat acts on all atoms");
    }
    if (barostat_ != "no" && thermostat_ == "no")
        mdp.refuse("pcoupl", "the barostat needs a temperature, so set tcoupl too");
    if (barostat_ != "no") read_barostat();
}

std::vector<double> MdpCoupling::shared_by_groups(std::string_view key, std::size_t each) const {
    std::vector<double> values = mdp_.reals(key);
    if (values.empty() || values.size() % each != 0) {
        mdp_.fail(key, fmt::format("needs {} for each of tc-grps", each == 1 ? "a value" : "annealing-npoints values"));
    } else if (!std::equal(values.begin() + static_cast<std::ptrdiff_t>(each), values.end(), values.begin())) {
        mdp_.refuse(key, "all groups must have the same");
    }
    values.resize(each);
    return values;
}

/// An axis whose compressibility is zero keeps its length.
void MdpCoupling::read_barostat() {
    const std::string kind = mdp_.choice("pcoupltype", "isotropic semiisotropic anisotropic surface-tension");
    const std::vector<Axes> groups = kind == "isotropic"     ? std::vector{all_axes}
                                     : kind == "anisotropic" ? std::vector{x_axis, y_axis, z_axis}
                                                             : std::vector{x_axis | y_axis, z_axis};
    const std::vector<double> pressures = mdp_.reals("ref-p");
    const std::vector<double> softness = mdp_.reals("compressibility");
    if (pressures.size() < groups.size() || softness.size() < groups.size())
        return mdp_.fail("pcoupltype", fmt::format("needs {} values of both ref-p and compressibility", groups.size()));
    if (kind == "anisotropic" &&
        std::any_of(softness.begin() + 3, softness.end(), [](double value) { return value != 0; }))
        mdp_.refuse("compressibility", "the box cannot shear, so the last three must be 0");

    Axes axes = 0;
    std::vector<double> held;
    for (std::size_t k = 0; k < groups.size(); ++k) {
        if (softness[k] == 0) continue;
        axes |= groups[k];
        held.push_back(kind == "surface-tension" ? pressures[1] : pressures[k]);
    }
    if (held.empty()) return mdp_.fail("compressibility", "leaves the barostat no axis; take pcoupl = no");
    if (std::ranges::count(held, held.front()) != std::ssize(held))
        mdp_.refuse("ref-p", "all axes must have the same pressure");
    barostat_keys_ = "pressure = " + draft_number(held.front());
    if (kind != "isotropic")
        barostat_keys_ += kind == "anisotropic" ? R"(, kind = "anisotropic")" : R"(, kind = "semi-isotropic")";
    if (axes != all_axes) barostat_keys_ += fmt::format(R"(, axes = "{}")", letters_of(axes));
    if (kind == "surface-tension" && axes != z_axis)
        barostat_keys_ += ", surface_tension = " + draft_number(pressures[0]);
}

std::vector<MdpCoupling::Leg> MdpCoupling::legs(std::int64_t steps, double dt) const {
    constexpr std::size_t most_legs = 1000;
    const std::string annealing = lower_case(mdp_.stated("annealing").value);
    const Words kinds = split_words(annealing);
    if (thermostat_ == "no" || std::ranges::count(kinds, "no") == std::ssize(kinds))
        return {{steps, temperature_, temperature_}};
    if (std::ranges::count(kinds, kinds.front()) != std::ssize(kinds) || !is_one_of(kinds.front(), "single periodic"))
        mdp_.refuse("annealing", "all groups must have the same: no, single or periodic");

    const auto points =
        static_cast<std::size_t>(std::clamp<double>(shared_by_groups("annealing-npoints", 1).front(), 1, most_legs));
    const std::vector<double> times = shared_by_groups("annealing-time", points);
    const std::vector<double> temperatures = shared_by_groups("annealing-temp", points);
    if (!std::ranges::is_sorted(times) || times.back() <= 0) {
        mdp_.fail("annealing-time", "must rise, to a time above 0");
        return {};
    }

    // Between two points the temperature goes in a straight line. After the last it stays, or the whole starts again.
    const double start = mdp_.real("tinit", 0) + dt * static_cast<double>(mdp_.integer("init-step", 0));
    const bool repeats = kinds.front() == "periodic";
    std::vector<Leg> all;
    std::int64_t done = 0;
    for (std::size_t k = 1; done < steps; ++k) {
        if (k > most_legs) {
            mdp_.refuse("annealing", fmt::format("it would take over {} stages", most_legs));
            return {};
        }
        const std::size_t end = k % points;
        if (end == 0 && !repeats) {
            all.push_back({steps - done, temperatures.back(), temperatures.back()});
            break;
        }
        if (end == 0) continue;
        const double offset = static_cast<double>(k - end) / static_cast<double>(points) * times.back() - start;
        const auto temperature_at = [&](std::int64_t step) {
            const double share =
                (static_cast<double>(step) * dt - offset - times[end - 1]) / (times[end] - times[end - 1]);
            return std::lerp(temperatures[end - 1], temperatures[end], std::clamp(share, 0.0, 1.0));
        };
        const auto last = static_cast<std::int64_t>(
            std::clamp(std::rint((offset + times[end]) / dt), 0.0, static_cast<double>(steps)));
        if (last <= done) continue;
        all.push_back({last - done, temperature_at(done), temperature_at(last)});
        done = last;
    }
    return all;
}

void MdpCoupling::write(const Leg& leg, DraftText& text) const {
    if (thermostat_ == "no") return;
    const std::string from = draft_number(leg.from);
    const std::string to = draft_number(leg.to);
    const std::string temperature = from == to ? from : fmt::format("{{ from = {}, to = {} }}", from, to);
    text.add("thermostat", thermostat_ == "sd"
                               ? fmt::format(R"({{ kind = "langevin", temperature = {}, friction = {} }})", temperature,
                                             draft_number(1 / time_))
                               : fmt::format(R"({{ kind = "rescale", temperature = {}, time = {} }})", temperature,
                                             draft_number(time_)));
    if (!is_one_of(thermostat_, "sd V-rescale"))
        text.doubt(
            fmt::format("v-rescale takes the place of tcoupl = {}, and samples the canonical ensemble", thermostat_));
    if (mdp_.reals("tau-t").size() > 1)
        text.doubt("one thermostat acts on all of tc-grps, with the least of their tau-t");
    if (barostat_keys_.empty()) return;
    text.add("barostat", fmt::format("{{ {} }}", barostat_keys_));
    text.doubt(
        fmt::format("a Monte Carlo barostat takes the place of pcoupl = {}, and samples the NPT ensemble", barostat_));
}

}  // namespace quadrel::md
