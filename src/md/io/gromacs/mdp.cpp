#include "md/io/gromacs/mdp.hpp"

#include <algorithm>
#include <array>

#include "base/text_file.hpp"
#include "md/io/gromacs/functions.hpp"

namespace quadrel::md::gromacs {

namespace {

/// Keys that give the forces and constraints, or that `quadrel init` follows.
constexpr std::string_view used_keys =
    "include define integrator tinit dt nsteps init-step comm-mode nstcomm comm-grps emtol nstxout nstvout nstfout "
    "nstenergy nstxout-compressed compressed-x-grps coulombtype coulomb-modifier rcoulomb epsilon-r epsilon-rf "
    "vdw-type "
    "vdw-modifier rvdw-switch rvdw DispCorr ewald-rtol tcoupl tc-grps tau-t ref-t pcoupl pcoupltype compressibility "
    "ref-p "
    "annealing annealing-npoints annealing-time annealing-temp gen-vel gen-temp gen-seed ld-seed constraints "
    "mass-repartition-factor";

/// Keys of GROMACS's own algorithms and logs, and those that it has dropped. None changes what is sampled.
constexpr std::string_view harmless_keys =
    "title cpp simulation-part mts emstep niter fcstep nstcgsteep nbfgscorr rtpi bd-fric nstlog nstcalcenergy "
    "compressed-x-precision energygrps nstlist ns-type periodic-molecules verlet-buffer-tolerance "
    "verlet-buffer-pressure-tolerance verlet-buffer-drift rlist rlistlong nstcalclr rcoulomb-switch table-extension "
    "fourierspacing fourier-nx fourier-ny fourier-nz pme-order optimize-fft ewald-rtol-lj lj-pme-comb-rule nsttcouple "
    "nh-chain-length print-nose-hoover-chain-variables nstpcouple tau-p refcoord-scaling constraint-algorithm "
    "continuation unconstrained-start Shake-SOR shake-tol lincs-order lincs-iter lincs-warnangle IMD-group "
    "andersen-seed "
    "domain-decomposition nstcheckpoint xtc-precision ensemble-temperature ensemble-temperature-setting "
    // These count only for one of the features below.
    "acc-grps freezedim nstdisreout nstorireout nstdihreout nstdhdl foreign-lambda calc-lambda-neighbors "
    "separate-dhdl-file delta-lambda nstgbradii rgbradii nstexpanded symmetrized-transition-matrix "
    "nst-transition-matrix mininum-var-min weight-c-range init-wl-delta init-wl-histogram-counts deform-init-flow "
    "MMChargeScaleFactor SH CASorbitals CASelectrons SAon SAoff SAsteps bOPT bTS";

/// How the names of more such keys start or end.
constexpr std::string_view harmless_starts =
    "mts pull awh rot sc- couple- init-lambda dhdl dh-hist disre orire dihre wall- qm sim-temp simulated-tempering "
    "swap "
    "adress gb- sa- user lmc- mc- wl- weight-equil density-guided colvars nnpot";
constexpr std::string_view harmless_end = "lambdas";

constexpr std::array<std::pair<std::string_view, std::string_view>, 2> former_names{
    {{"nstxtcout", "nstxout-compressed"}, {"xtc-grps", "compressed-x-grps"}}};

/// A feature that changes the physics, and that Quadrel lacks or does not take from an .mdp.
struct Feature {
    std::string_view key;
    std::string_view off;  ///< the values that leave it off; zeros always do
    std::string_view advice{};
};

constexpr auto features = std::to_array<Feature>({
    {"free-energy", "no"},
    {"simulated-tempering", "no"},
    {"pull", "no", "a [[restraint]] holds a distance, an angle or a dihedral between atoms"},
    {"awh", "no"},
    {"rotation", "no"},
    {"disre", "no", "a [[restraint]] holds a distance"},
    {"orire", "no"},
    {"morse", "no"},
    {"QMMM", "no"},
    {"qmmm-cp2k-active", "false no"},
    {"colvars-active", "false no"},
    {"nnpot-active", "false no"},
    {"density-guided-simulation-active", "false no"},
    {"implicit-solvent", "no"},
    {"adress", "no"},
    {"swapcoords", "no"},
    {"nwall", "", "a run file has [[wall]]"},
    {"pbc", "xyz", "a run file has `periodic` in [system]"},
    {"cutoff-scheme", "verlet", "nor is it by GROMACS since 2020"},
    {"ewald-geometry", "3d"},
    {"epsilon-surface", ""},
    {"energygrp-excl", ""},
    {"energygrp-table", ""},
    {"freezegrps", "", R"(take it out, and give [system] an `index` and frozen = "group NAME")"},
    {"accelerate", ""},
    {"cos-acceleration", ""},
    {"deform", ""},
    {"electric-field-x", "", "a run file has `electric` in [field]"},
    {"electric-field-y", "", "a run file has `electric` in [field]"},
    {"electric-field-z", "", "a run file has `electric` in [field]"},
    {"E-x", ""},
    {"E-xt", ""},
    {"E-y", ""},
    {"E-yt", ""},
    {"E-z", ""},
    {"E-zt", ""},
});

Words known_keys() {
    Words keys = split_words(used_keys);
    std::ranges::copy(split_words(harmless_keys), std::back_inserter(keys));
    for (const Feature& feature : features) keys.push_back(feature.key);
    return keys;
}

bool is_known(const std::string& name) {
    const auto starts = [&](std::string_view start) { return name.starts_with(plain_name(start)); };
    return std::ranges::count(known_keys(), name, plain_name) > 0 || name.ends_with(harmless_end) ||
           std::ranges::any_of(split_words(harmless_starts), starts);
}

}  // namespace

Mdp::Mdp(const std::filesystem::path& path, FaultList& faults) : path_(path), faults_(&faults) {
    if (lower_case(path.extension().string()) == ".tpr")
        Place{path.string()}.refuse("a .tpr file", "name the .mdp that it was made from");
    TextFile file(path);
    bool has_lines = false;
    while (file.next_line() && !faults.is_full()) {
        has_lines = has_lines || !trimmed(file.line()).empty();
        faults.look_for(file.place(),
                        [&] { read_line(trimmed(file.line().substr(0, file.line().find(';'))), file.place()); });
    }
    if (!has_lines) faults.add(Place{path.string()}, "this .mdp is empty");
    for (const auto& [key, off, advice] : features) {
        const auto is_off = [&, off = off](std::string_view word) {
            return parse_real(word) == 0.0 || is_one_of(lower_case(word), off);
        };
        if (const Stated<std::string> setting = stated(key); !std::ranges::all_of(split_words(setting.value), is_off))
            refuse(key, advice);
    }
}

void Mdp::read_line(std::string_view line, const Place& place) {
    if (line.empty()) return;
    const std::size_t mark = line.find('=');
    if (mark == std::string_view::npos)
        throw LineFault("a line of an .mdp must be like key = value, and not {}", quote(line));
    const std::string_view key = trimmed(line.substr(0, mark));
    const std::string_view value = trimmed(line.substr(mark + 1));
    std::string name = plain_name(key);
    for (const auto& [former, present] : former_names) {
        if (name == plain_name(former)) name = plain_name(present);
    }
    if (value.empty()) return;
    if (!is_known(name)) {
        const std::optional<std::string_view> meant = likely_meant(key, known_keys());
        throw LineFault("GROMACS has no key {}{}", quote(key),
                        meant ? fmt::format("; did you mean {}?", quote(*meant)) : "");
    }
    const auto [entry, is_new] = values_.try_emplace(name, Stated<std::string>{std::string(value), place});
    if (!is_new) throw LineFault("{} is set twice, first on line {}", quote(key), entry->second.place.line);
}

Stated<std::string> Mdp::stated(std::string_view key) const {
    const auto found = values_.find(plain_name(key));
    return found != values_.end() ? found->second : Stated<std::string>{{}, Place{path_.string()}};
}

std::vector<double> Mdp::reals(std::string_view key) const {
    const Stated<std::string> setting = stated(key);
    std::vector<double> numbers;
    for (const std::string_view word : split_words(setting.value)) {
        const std::optional<double> number = parse_real(word);
        if (!number) {
            fail(key, "must be in numbers");
            return {};
        }
        numbers.push_back(*number);
    }
    return numbers;
}

double Mdp::real(std::string_view key, double usual) const {
    const std::vector<double> numbers = reals(key);
    if (numbers.size() > 1) fail(key, "must be one number");
    return numbers.size() == 1 ? numbers.front() : usual;
}

std::int64_t Mdp::integer(std::string_view key, std::int64_t usual) const {
    const std::string value = stated(key).value;
    if (!value.empty() && !parse_integer(value)) fail(key, "must be a whole number");
    return parse_integer(value).value_or(usual);
}

std::string Mdp::choice(std::string_view key, std::string_view choices, std::string_view advice) const {
    const Words options = split_words(choices);
    const std::string value = plain_name(stated(key).value);
    const auto found = std::ranges::find(options, value, plain_name);
    if (found != options.end()) return std::string(*found);
    if (!value.empty()) refuse(key, advice.empty() ? "Quadrel takes " + quote_list(options, "or") : advice);
    return std::string(options.front());
}

void Mdp::fail(std::string_view key, std::string_view complaint) const {
    const auto [value, place] = stated(key);
    faults_->add(place, fmt::format("{} = {} {}", key, quote(value), complaint));
}

void Mdp::refuse(std::string_view key, std::string_view advice) const {
    fail(key, fmt::format("is not supported{}{}", advice.empty() ? "" : "; ", advice));
}

}  // namespace quadrel::md::gromacs
