#include "md/output/identity.hpp"

#include <fmt/core.h>

#include <charconv>
#include <nlohmann/json.hpp>

#include "base/result_names.hpp"
#include "base/words.hpp"
#include "md/output/checksum.hpp"
#include "md/output/output_plan.hpp"
#include "quadrel/error.hpp"

namespace quadrel::md {

namespace {

std::string fingerprint(const std::filesystem::path& path) {
    Checksum checksum;
    if (!checksum.add_from_file(path)) {
        throw InputError(fmt::format("{}: the input of a run must be a file that can be read twice", path.string()));
    }
    return checksum.text();
}

/// Whether a key of the run file goes into `RunIdentity::settings`. Paths are covered by the contents of their files;
/// the seed, the device and the precision have members of their own; and a run may resume with any `threads` and
/// `checkpoint_every`.
bool is_compared(std::string_view key) {
    return !is_one_of(key,
                      "seed device precision threads output.checkpoint_every system.file system.coordinates "
                      "system.state system.settings system.index") &&
           !key.starts_with("system.parameters") && !key.ends_with(".table") && !key.ends_with("].reference");
}

std::string value_in(const std::map<std::string, std::string>& settings, const std::string& key) {
    const auto found = settings.find(key);
    return found != settings.end() ? found->second : "not set";
}

/// The number in a key such as "stage[2].dt", or 0 if it is not a stage's.
std::size_t stage_in(std::string_view key) {
    constexpr std::string_view start = "stage[";
    std::size_t number = 0;
    if (key.starts_with(start)) std::from_chars(key.data() + start.size(), key.data() + key.size(), number);
    return number;
}

Change::Kind kind_of_change(std::string_view key) {
    using enum Change::Kind;
    if (key.ends_with("output.thermo_every") || key == "output.final_format") return minor;
    if (key.starts_with("variable[") && key.ends_with("].bins")) return analysis;
    if (stage_in(key) > 0) return key.ends_with("].steps") ? length : stage;
    return key.starts_with("output.trajectory_") ? frames : major;
}

}  // namespace

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RunIdentity::Input, name, fingerprint)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RunIdentity, settings, inputs, seed, stages, device, precision)

RunIdentity RunIdentity::of(const RunSpec& spec, std::string device, std::string precision) {
    RunIdentity identity{spec.settings, {}, spec.seed, spec.stages.size(), std::move(device), std::move(precision)};
    std::erase_if(identity.settings, [](const auto& setting) { return !is_compared(setting.first); });
    for (const std::filesystem::path& path : std::span(spec.files).subspan(1)) {
        identity.inputs.push_back({path.filename().string(), fingerprint(path)});
    }
    identity.results = optional_results(spec);
    return identity;
}

void RunIdentity::add(const Atoms& atoms) {
    Checksum checksum;
    const auto add_items = [&](const auto& items) { checksum.add(std::as_bytes(std::span(items))); };
    const auto add_each = [&](const auto&... arrays) {
        ((add_items(std::array{arrays.size()}), add_items(arrays)), ...);
    };
    add_each(atoms.positions, atoms.velocities, atoms.types, atoms.masses, atoms.charges, atoms.diameters, atoms.box,
             atoms.periodic);
    for (const std::string& name : atoms.species) add_each(name);
    inputs.push_back({"the set of atoms", checksum.text()});
}

RunIdentity RunIdentity::from_text(const std::string& text, const std::filesystem::path& source) try {
    const nlohmann::json stored = nlohmann::json::parse(text);
    auto identity = stored.get<RunIdentity>();
    identity.results = stored.value("results", identity.results);
    std::erase_if(identity.results, [](const std::string& name) { return !results::may_be_optional(name); });
    return identity;
} catch (const nlohmann::json::exception&) {
    throw InputError(fmt::format("{}: the record of whose results these are is damaged", source.string()));
}

std::string RunIdentity::to_text() const {
    nlohmann::json stored = *this;
    stored["results"] = results;
    return stored.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + '\n';
}

std::size_t RunIdentity::stages_begun(std::int64_t steps, std::size_t minimizations,
                                      const std::vector<Stage>& as_taken) const {
    std::size_t begun = 0;
    std::size_t earlier_minimizations = 0;
    std::optional<double> first_step;
    for (std::size_t number = 1; number <= stages; ++number) {
        std::optional<double> length = parse_real(value_in(settings, fmt::format("stage[{}].steps", number)));
        if (number <= as_taken.size() && as_taken[number - 1].compression.value_or(Compression{}).has_ended)
            length = static_cast<double>(as_taken[number - 1].steps);
        if (length ? !first_step || *first_step < static_cast<double>(steps) : earlier_minimizations++ < minimizations)
            begun = number;
        if (length) first_step = first_step.value_or(0) + *length;
    }
    return begun;
}

std::vector<Change> RunIdentity::changes_from(const RunIdentity& earlier, bool any_device) const {
    using enum Change::Kind;
    std::vector<Change> changes;
    const auto compare = [&](Change::Kind kind, const std::string& what, const auto& before, const auto& now,
                             std::size_t first_stage = 0) {
        if (before != now)
            changes.push_back({kind, fmt::format("{} was {} and is now {}", what, before, now), first_stage});
    };

    const std::size_t common_stages = std::min(earlier.stages, stages);
    compare(stage, "the number of stages", earlier.stages, stages, common_stages + 1);
    std::set<std::string> keys;
    for (const auto* each : {&earlier.settings, &settings}) {
        for (const auto& setting : *each) keys.insert(setting.first);
    }
    for (const std::string& key : keys) {
        if (stage_in(key) > common_stages) continue;
        compare(kind_of_change(key), key, value_in(earlier.settings, key), value_in(settings, key), stage_in(key));
    }
    compare(major, "seed", earlier.seed, seed);

    compare(major, "the number of input files", earlier.inputs.size(), inputs.size());
    for (std::size_t k = 0; k < inputs.size() && inputs.size() == earlier.inputs.size(); ++k) {
        if (inputs[k].fingerprint != earlier.inputs[k].fingerprint)
            changes.push_back({major, inputs[k].name + " differs"});
    }
    compare(minor, "the precision", earlier.precision, precision);
    if (!any_device) compare(minor, "the device", earlier.device, device);
    return changes;
}

}  // namespace quadrel::md
