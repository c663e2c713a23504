#include "quadrel/draft.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/output_check.hpp"
#include "base/output_file.hpp"
#include "base/setting.hpp"
#include "base/words.hpp"
#include "md/input/run_spec.hpp"
#include "md/tools/init/draft_forces.hpp"
#include "md/tools/init/draft_input.hpp"
#include "md/tools/init/draft_mdp.hpp"
#include "md/tools/init/draft_protocol.hpp"
#include "md/tools/init/draft_stages.hpp"
#include "md/tools/init/draft_text.hpp"

namespace quadrel::md {
namespace {

class Draft {
public:
    Draft(DraftInput& input, std::filesystem::path path)
        : input_(input), structure_(input.structure), path_(std::move(path)) {
        add_given("units", toml_string(std::string(input.units.name)), input.units_are_guessed, input.customs().units);
        const std::optional<std::int64_t> seed = series_ ? series_->seed() : std::nullopt;
        text_.add(seed ? "seed" : "# seed", seed.value_or(1), "by default drawn at random, and reported");
        text_.add("# precision", R"("double")", R"(by default "mixed")");
        add_system();
        if (series_) {
            series_->write_stages(text_);
            return;
        }
        draft_forces(input, text_);
        draft_stages(input, parse_run_file(text_.text(), path_, {0}), text_);
        protocol_ ? protocol_->write_output(text_) : add_output();
    }

    [[nodiscard]] const DraftText& text() const { return text_; }

private:
    void add_output() {
        text_.start_table("[output]");
        const LammpsOutput& output = input_.protocol.output;
        const std::string format = is_one_of(output.dump_style, "xtc xyz") ? output.dump_style : "dcd";
        text_.add("thermo_every", thermo_interval(output), "steps between rows of thermo.csv");
        text_.add("trajectory_every", frame_interval(output), "steps between frames of trajectory." + format);
        if (format != "dcd") text_.add("trajectory_format", toml_string(format), "as the input's dump");
    }

    void add_given(std::string_view key, const std::string& value, bool is_guessed, std::string_view comment) {
        if (is_guessed) return text_.guess(key, value, comment);
        text_.add(key, value, comment);
    }

    [[nodiscard]] std::string as_seen_from_draft(const std::filesystem::path& file) const {
        if (file.is_absolute()) return toml_string(file.string());
        const std::filesystem::path folder = std::filesystem::absolute(file).parent_path();
        const std::filesystem::path way =
            std::filesystem::proximate(folder, std::filesystem::absolute(path_).parent_path());
        return toml_string((way / file.filename()).lexically_normal().string());
    }

    void add_companions() {
        const Companions& companions = input_.companions;
        if (companions.settings)
            text_.add("settings", as_seen_from_draft(companions.settings->value),
                      "gives the forces and the constraints");
        if (!input_.index.empty())
            text_.add("index", as_seen_from_draft(input_.index), R"(for selections such as "group Protein")");
        std::vector<std::string> names;
        for (const auto& file : companions.parameters) names.push_back(as_seen_from_draft(file.value));
        if (!names.empty()) {
            add_given("parameters", fmt::format("[{}]", fmt::join(names, ", ")), input_.parameters_are_guessed,
                      input_.parameters_are_guessed ? "found beside the file" : "");
        }
        std::vector<std::string> variables;
        for (const auto& [variable, place] : companions.variables)
            variables.push_back(fmt::format("{} = {}", toml_string(variable.name), toml_string(variable.value)));
        if (!variables.empty()) {
            text_.add("variables", fmt::format("{{ {} }}", fmt::join(variables, ", ")),
                      "they change the system, and not the stages below");
        }
        if (!input_.box.empty()) text_.add("box", fmt::format("[{}]", fmt::join(input_.box, ", ")));
        if (input_.format == FileFormat::gromacs_topology && !series_)
            text_.doubt(
                "with no .mdp, the forces and the stages are guesses, which suit an atomistic force field; --settings "
                "names some");
    }

    void add_system() {
        text_.start_table("[system]");
        text_.add("file", as_seen_from_draft(input_.file), "paths start from this file's folder");
        if (!input_.coordinates.empty()) {
            add_given("coordinates", as_seen_from_draft(input_.coordinates), input_.coordinates_are_guessed,
                      input_.coordinates_are_guessed ? "found beside the file" : "");
        }
        add_companions();
        if (series_) return series_->write_velocities(text_);
        if (input_.plane_is_guessed) text_.guess("dimensions", 2, "the atoms lie in a plane, in a thin box");
        if (input_.format == FileFormat::lammps_data) {
            text_.remark("a data file states no boundaries, and all are taken as periodic; see `periodic`");
            if (input_.units == md_units && input_.hints.units.empty()) {
                text_.remark(R"(the file is taken to be in real units; if not, add "units = metal" to its title)");
            }
        }
        const bool lacks_constraints = input_.format == FileFormat::amber_prmtop || structure_.lacks_box;
        if (lacks_constraints) {
            text_.guess("constraints", R"("h-bonds")", "holds bonds to hydrogen, and makes water rigid");
        }
        if (!protocol_) return add_temperature();
        if (lacks_constraints || !structure_.topology.constraints.empty()) {
            text_.add("# hydrogen_mass", 3,
                      "HMR, for steps of 4 fs: then set dt = 0.004 in production, and halve its steps");
        }
        text_.add("temperature", BiomoleculeProtocol::cold, "draws the velocities, for heating to start from");
    }

    /// Whether the key `temperature` would do just what the input's `velocity` does.
    [[nodiscard]] bool input_only_draws() const {
        if (structure_.velocity_commands.size() != 1) return false;
        const VelocityCommand& command = structure_.velocity_commands.front();
        if (command.kind != VelocityCommand::Kind::draw || command.adds || command.zeroes_angular_momentum)
            return false;
        for (std::size_t id = 0; id < structure_.size(); ++id) {
            if (!command.group[id] && (structure_.frozen.empty() || !structure_.frozen[id])) return false;
        }
        return true;
    }

    void add_temperature() {
        const std::optional<double> stated = input_.stated_temperature();
        const std::string temperature = draft_number(stated.value_or(input_.customs().temperature));
        const std::vector<VelocityCommand>& commands = structure_.velocity_commands;
        const auto faulty = std::ranges::find_if(commands, [](const auto& command) { return !command.fault.empty(); });
        if (faulty != commands.end()) {
            input_.guesses.push_back(faulty->fault);
            return text_.guess("temperature", temperature, "draws velocities, as the input's own cannot be made");
        }
        if (input_only_draws()) return text_.add("temperature", temperature, "for the input's velocity create");

        const auto moves = [](Vec3 velocity) { return norm(velocity) > 0; };
        if (std::ranges::any_of(structure_.velocities, moves) || std::ranges::any_of(structure_.momenta, moves) ||
            !commands.empty()) {
            return text_.add("# temperature", temperature, "would draw velocities, in place of the input's");
        }
        if (!std::ranges::all_of(input_.protocol.stages, &LammpsStage::minimizes)) {
            return text_.add("# temperature", temperature, "would draw velocities; the input starts its atoms at rest");
        }
        add_given("temperature", temperature, !stated, "draws the velocities");
    }

    DraftInput& input_;
    const Structure& structure_;
    std::filesystem::path path_;
    DraftText text_;
    std::optional<BiomoleculeProtocol> protocol_ = BiomoleculeProtocol::for_input(input_);
    std::unique_ptr<MdpSeries> series_ = input_.settings.empty() ? nullptr : std::make_unique<MdpSeries>(input_);
};

}  // namespace
}  // namespace quadrel::md

namespace quadrel {

std::filesystem::path write_draft(const std::filesystem::path& input, const DraftOptions& options) {
    std::filesystem::path path = options.run_file.empty() ? "run.toml" : options.run_file;
    check_new_settings_file(path, "a run file", options.overwrite);

    md::DraftInput given(input, options);
    const md::DraftText draft = md::Draft(given, path).text();
    const md::RunSpec checked = md::parse_run_file(draft.text(), path, {0});
    replace_file(path, draft.text());
    if (!draft.guessed_keys().empty()) {
        given.guesses.push_back(
            fmt::format("not taken from the input as they stand, so check: {}", fmt::join(draft.guessed_keys(), ", ")));
    }
    if (options.log) {
        for (const auto& lines : {checked.notes, draft.other_methods(), draft.doubts(), given.guesses}) {
            for (const std::string& line : lines) options.log("note: " + line);
        }
    }
    return path;
}

}  // namespace quadrel
