// Works out the free energy of a run or a set that has finished, from the samples in its folders, and writes it.
//
// Too few samples are a warning and no failure: the steps are sound, and the run can be extended.
#pragma once

#include <filesystem>
#include <set>
#include <string>

#include "md/input/run_spec.hpp"
#include "md/protocol/log.hpp"

namespace quadrel::md {

/// For one run, which may be a replica. Returns the text of its summary, with "free_energy" added if it has one to
/// itself.
std::string with_free_energy_of_run(const std::string& summary, const RunSpec& spec,
                                    const std::filesystem::path& folder, const Log& log);

/// The same for a set of replicas, of which `first` is the first.
std::string with_free_energy_of_set(const std::string& summary, const RunSpec& first,
                                    const std::filesystem::path& folder, const Log& log);

/// The names of the files that this may write in the set's own folder.
std::set<std::string> free_energy_results_of_set(const RunSpec& first);

}  // namespace quadrel::md
