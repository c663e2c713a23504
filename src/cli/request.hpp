#pragma once

#include <filesystem>
#include <string>
#include <variant>

#include "quadrel/options.hpp"
#include "quadrel/probe.hpp"

namespace quadrel::cli {

enum class Command { init, run, report, energy, verify, bench, beamform, probe, access, devices };

/// What the command line asks for.
struct Request {
    Command command = Command::devices;
    std::string subject;  ///< the file or the folder that the command is about, or the name of a benchmark case
    Options options;
    bool json = false;
    bool no_mpi = false;
    std::filesystem::path out;
    bool overwrite = false;
    std::optional<double> time_limit;  ///< in seconds
    std::filesystem::path coordinates;
    std::optional<std::string> units;
    std::vector<std::filesystem::path> settings;
    std::filesystem::path index;
    std::vector<std::filesystem::path> parameters;
    std::vector<double> box;
    std::vector<std::string> variables;
    std::filesystem::path forces;
    std::filesystem::path picture;
    std::optional<double> f_number;
    bool profile = false;
    std::vector<std::string> experiments;
    std::filesystem::path page;
    probe::Access access;
};

/// The text that --help or --version asks for.
using Reply = std::string;

/// Throws InputError if the command line is wrong.
std::variant<Request, Reply> parse_command_line(int argc, const char* const* argv);

}  // namespace quadrel::cli
