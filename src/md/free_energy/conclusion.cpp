#include "md/free_energy/conclusion.hpp"

#include "md/free_energy/alchemical_path.hpp"
#include "md/free_energy/profiles.hpp"
#include "md/output/results_folder.hpp"
#include "quadrel/error.hpp"

namespace quadrel::md {
namespace {

bool has_windows(const RunSpec& spec) {
    return spec.system.variables.have(HarmonicBias::Purpose::window);
}

bool shares_hills(const RunSpec& spec) {
    return spec.replicas && spec.replicas->shared_hill_every > 0;
}

std::string with_findings(const std::string& summary, Findings (*analyse)(const SampleSource&),
                          const SampleSource& source, const Log& log) {
    Findings findings;
    try {
        findings = analyse(source);
        log(findings.verdict);
    } catch (const InputError& error) {
        findings.warnings.push_back(std::string("there is no free energy: ") + error.what());
    }
    for (const std::string& warning : findings.warnings) log("warning: " + warning);
    findings.warnings.insert(findings.warnings.end(), source.spec.warnings.begin(), source.spec.warnings.end());

    auto whole = nlohmann::ordered_json::parse(summary);
    findings.figures["units"] = source.spec.system.units.name;
    findings.figures["temperature"] = held_temperature(last_dynamics(source.spec.stages)).to;
    findings.figures["warnings"] = findings.warnings;
    whole["free_energy"] = findings.figures;
    return whole.dump(2, ' ', false, nlohmann::ordered_json::error_handler_t::replace) + '\n';
}

}  // namespace

std::string with_free_energy_of_run(const std::string& summary, const RunSpec& spec,
                                    const std::filesystem::path& folder, const Log& log) {
    if (last_kt(spec) == 0) return summary;
    if (spec.system.alchemy) {
        try {
            write_derivatives(spec, folder);
        } catch (const InputError& error) {
            log(std::string("warning: there is no dhdl.xvg: ") + error.what());
        }
    }
    if (!spec.system.variables.metadynamics || shares_hills(spec)) return summary;
    return with_findings(summary, analyse_metadynamics, {spec, folder, {folder}}, log);
}

std::string with_free_energy_of_set(const std::string& summary, const RunSpec& first,
                                    const std::filesystem::path& folder, const Log& log) {
    if (last_kt(first) == 0 || (!first.replicas->are_states && !shares_hills(first))) return summary;
    SampleSource source{first, folder, {}};
    for (std::size_t number = 0; number < first.replicas->count; ++number)
        source.replicas.push_back(folder / replica_folder_name(number));
    return with_findings(summary,
                         shares_hills(first)  ? analyse_metadynamics
                         : has_windows(first) ? analyse_windows
                                              : analyse_alchemy,
                         source, log);
}

std::set<std::string> free_energy_results_of_set(const RunSpec& first) {
    std::set<std::string> names;
    if (first.replicas->are_states) names = {results::reduced_energies, results::sample_counts};
    if (has_windows(first) || shares_hills(first)) names.insert(results::profile);
    return names;
}

}  // namespace quadrel::md
