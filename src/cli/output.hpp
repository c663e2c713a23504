#pragma once

#include <string>
#include <vector>

#include "quadrel/beamform.hpp"
#include "quadrel/bench.hpp"
#include "quadrel/devices.hpp"
#include "quadrel/probe.hpp"
#include "quadrel/report.hpp"
#include "quadrel/run.hpp"
#include "quadrel/simulation.hpp"
#include "quadrel/verify.hpp"

// What each command prints on standard output, for people and for programs.
namespace quadrel::cli {

struct WrittenFile {
    std::string key;  ///< in JSON
    std::filesystem::path path;
};

std::string as_text(const WrittenFile& file);
std::string as_json(const WrittenFile& file);

/// What `energy` finds.
struct InputEnergy {
    Energy energy;
    std::map<std::string, double> variables;
    std::vector<AlchemicalState> alchemy;
};

struct WrittenReport {
    std::filesystem::path page;
    std::vector<StageMeans> stages;
};

std::string as_text(const WrittenReport& report);
std::string as_json(const WrittenReport& report);

std::string as_text(const RunResult& result);
std::string as_json(const RunResult& result);

std::string as_text(const Simulation& simulation, const InputEnergy& found);
std::string as_json(const Simulation& simulation, const InputEnergy& found);

std::string as_text(const Verification& verification);
std::string as_json(const Verification& verification);

std::string as_text(const std::string& subject, const Benchmark& benchmark);
std::string as_json(const std::string& subject, const Benchmark& benchmark);

std::string as_text(const std::string& name, const ultrasound::CallTimes& times);
std::string as_json(const std::string& name, const ultrasound::CallTimes& times);

std::string as_text(const ultrasound::BeamformResult& result);
std::string as_json(const ultrasound::BeamformResult& result);

std::string as_text(const probe::AccessReport& report);
std::string as_json(const probe::AccessReport& report);

std::string as_text(const probe::Findings& findings);
std::string as_json(const probe::Findings& findings);

/// The text follows that of the command. The JSON is the command's `object` with one more key.
std::string as_text(const Profile& profile);
std::string as_json(const std::string& object, const Profile& profile);

std::string as_text(const std::vector<DeviceInfo>& devices);
std::string as_json(const std::vector<DeviceInfo>& devices);

}  // namespace quadrel::cli
