#include "quadrel/draft.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/output_file.hpp"
#include "base/setting.hpp"
#include "base/words.hpp"
#include "md/input/draft_input.hpp"
#include "md/input/run_spec.hpp"
#include "md/io/elements.hpp"

namespace quadrel::md {
namespace {

/// Values to start from, in one system of units.
struct Customs {
    const char* units;
    double temperature, cutoff, sigma, max_force, dt;
};

constexpr Customs md_customs{"nm, ps, amu, kJ/mol, K, bar, e", 300, 0.9, 0.3, 1000, 0.002};
constexpr Customs reduced_customs{
    "numbers as written; Boltzmann's and Coulomb's constants are 1", 1, 2.5, 1, 100, 0.005};

bool any_set(const std::vector<double>& values) {
    return std::ranges::any_of(values, [](double value) { return value != 0; });
}

class Draft {
public:
    Draft(DraftInput& input, std::filesystem::path path)
        : input_(input),
          structure_(input.structure),
          path_(std::move(path)),
          customs_(input.units == md_units ? md_customs : reduced_customs) {
        text_ =
            "# Check it with `quadrel energy`, and start it with `quadrel run`. The manual's run-file.md has every "
            "key.\n";
        add("units", toml_string(std::string(input.units.name)), customs_.units);
        add("# seed", 1, "by default drawn at random, and reported");
        add("# precision", R"("double")", R"(by default "mixed")");
        add_system();
        add_forces();
        add_types();
        add_stages(parse_run_file(text_, path_, 0));
        text_ += "\n[output]\n";
        add("thermo_every", 100, "steps between rows of thermo.csv");
        add("trajectory_every", 1000, "steps between frames of trajectory.dcd");
    }

    [[nodiscard]] const std::string& text() const { return text_; }

private:
    template <typename Value>
    void add(std::string_view key, const Value& value, std::string_view comment = {}) {
        const std::string line = fmt::format("{} = {}", key, value);
        text_ += comment.empty() ? line + '\n' : fmt::format("{:28}  # {}\n", line, comment);
    }

    [[nodiscard]] std::string as_seen_from_draft(const std::filesystem::path& file) const {
        if (file.is_absolute()) return toml_string(file.string());
        const std::filesystem::path folder = std::filesystem::absolute(file).parent_path();
        const std::filesystem::path way =
            std::filesystem::proximate(folder, std::filesystem::absolute(path_).parent_path());
        return toml_string((way / file.filename()).lexically_normal().string());
    }

    void add_system() {
        text_ += "\n[system]\n";
        add("file", as_seen_from_draft(input_.file), "paths start from this file's folder");
        if (!input_.coordinates.empty()) add("coordinates", as_seen_from_draft(input_.coordinates));
        if (input_.format == FileFormat::amber_prmtop)
            add("constraints", R"("h-bonds")", "holds bonds to hydrogen, and makes water rigid");
        const auto moves = [](Vec3 velocity) { return norm(velocity) > 0; };
        const bool is_moving =
            std::ranges::any_of(structure_.velocities, moves) || std::ranges::any_of(structure_.momenta, moves);
        add(is_moving ? "# temperature" : "temperature", customs_.temperature,
            is_moving ? "would draw velocities, in place of the input's" : "draws the velocities");
    }

    void add_forces() {
        const StatedForces& forces = structure_.forces;
        const Box& box = structure_.box;
        const bool is_charged = any_set(structure_.charges);
        const bool are_bare_cores = forces.pairs.empty() && any_set(structure_.diameters) && !is_charged;
        if (forces.cutoff || forces.coulomb || input_.format == FileFormat::lammps_input || !box.any_periodic() ||
            are_bare_cores)
            return;

        text_ += "\n[forces]\n";
        double sigma = 0;
        for (const auto& [types, pair] : forces.pairs) sigma = std::max(sigma, pair.sigma);
        const double usual = input_.units == md_units || sigma == 0 ? customs_.cutoff : customs_.cutoff * sigma;
        add("cutoff", fmt::format("{:.3g}", std::min(usual, 0.49 * box.narrowest_period())), "at most half the box");
        const bool is_bulk = box.fully_periodic() && structure_.dimensions() == 3;
        if (is_charged)
            add("coulomb", is_bulk ? R"("pme")" : R"("reaction-field")",
                R"("pme", "reaction-field", "plain" or "none")");
        if (input_.format == FileFormat::amber_prmtop) {
            add("tail_correction", true, "for the Lennard-Jones forces beyond the cutoff");
        } else {
            add("shift", true, "so that the energy is continuous at the cutoff");
        }
    }

    void add_types() {
        const bool has_pairs = !structure_.forces.pairs.empty();
        std::vector<std::string_view> made_up;
        for (std::uint32_t index = 0; index < structure_.species.size(); ++index) {
            const Species& species = structure_.species[index];
            const bool needs_mass = structure_.masses.empty() && !species.mass;
            const bool needs_pair =
                !structure_.forces.pairs.contains({index, index}) && (has_pairs || !any_set(structure_.diameters));
            if (!needs_mass && !needs_pair) continue;
            text_ += "\n[[type]]\n";
            add("name", toml_string(species.name));
            const double mass = input_.units == md_units ? element_mass(element_of_symbol(species.name)) : 0;
            if (needs_mass) add("mass", mass > 0 ? mass : 1, mass > 0 ? "the element's" : "CHECK: made up");
            if (needs_pair) add("sigma", customs_.sigma, "CHECK: made up");
            if (needs_pair) add("epsilon", 1, "CHECK: made up");
            if (needs_pair || mass == 0) made_up.push_back(species.name);
        }
        if (made_up.empty()) return;
        input_.guesses.push_back(fmt::format("the input lacks parameters for {}; replace the values marked CHECK",
                                             quote_list(made_up, "and")));
    }

    void add_stages(const RunSpec& spec) {
        if (!spec.system.has_collisions()) {
            text_ += "\n[[stage]]\n";
            add("minimize", fmt::format("{{ max_force = {}, max_iterations = 1000 }}", customs_.max_force),
                "relieves clashes");
        }
        const double usual = spec.time_steps.usual;
        text_ += "\n[[stage]]\n";
        add("steps", 10000, "raise it, and the same command goes on");
        add("dt", fmt::format("{:.1g}", std::isfinite(usual) ? usual : customs_.dt), "suits these masses and forces");
        add("thermostat",
            fmt::format(R"({{ kind = "langevin", temperature = {}, friction = 1 }})", customs_.temperature),
            "leave out for constant energy");
        if (structure_.barostat) {
            add("# barostat", false, "would turn the input's off");
        } else if (spec.system.box.fully_periodic() && !spec.system.has_collisions()) {
            add("# barostat", "{ pressure = 1 }", "for constant pressure");
        }
    }

    DraftInput& input_;
    const Structure& structure_;
    std::filesystem::path path_;
    Customs customs_;
    std::string text_;
};

}  // namespace
}  // namespace quadrel::md

namespace quadrel {

std::filesystem::path write_draft(const std::filesystem::path& input, const DraftOptions& options) {
    std::filesystem::path path = options.run_file.empty() ? "run.toml" : options.run_file;
    const Place place{path.string()};
    if (lower_case(path.extension().string()) != ".toml") place.fail("the name of a run file must end in .toml");
    if (!options.overwrite && std::filesystem::exists(path))
        place.fail("exists already; name another with --out, or replace it with --overwrite");

    md::DraftInput given(input, options);
    const std::string text = md::Draft(given, path).text();
    const md::RunSpec checked = md::parse_run_file(text, path, 0);
    replace_file(path, text);
    if (options.log) {
        for (const auto& lines : {checked.notes, given.guesses}) {
            for (const std::string& line : lines) options.log("note: " + line);
        }
    }
    return path;
}

}  // namespace quadrel
