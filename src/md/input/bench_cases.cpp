#include "md/input/bench_cases.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <string_view>

#include "quadrel/error.hpp"

namespace quadrel::md {

namespace {

/// A Lennard-Jones crystal that melts at constant energy.
constexpr std::string_view melt = R"(
units = "reduced"
seed = 1

[system]
lattice = {{ kind = "fcc", cells = [{}], density = 0.8442 }}
temperature = 1.44

[forces]
cutoff = 2.5
shift = false
tail_correction = false

[[type]]
name = "A"
mass = 1.0
sigma = 1.0
epsilon = 1.0
diameter = {}

[[stage]]
steps = 500
dt = 0.005
)";

/// A crystal that melts into a fluid of packing fraction 0.3, which is a density of 1.8 / pi.
constexpr std::string_view hard_spheres = R"(
units = "reduced"
seed = 1

[system]
lattice = {{ kind = "fcc", cells = [{}], density = 0.5729577951308231 }}
temperature = 1.0

[[type]]
name = "A"
mass = 1.0
diameter = {}

[[stage]]
steps = 500
dt = 0.01
)";

struct Case {
    std::string_view name;
    std::string_view run_file;  ///< with places for the two below
    std::string_view cells;
    double diameter = 0;
};

constexpr std::array cases{Case{"lj64k", melt, "20, 20, 40"}, Case{"lj1m", melt, "64, 64, 64"},
                           Case{"lj16m", melt, "160, 160, 160"}, Case{"collide64k", melt, "20, 20, 40", 1},
                           Case{"hs1m", hard_spheres, "64, 64, 64", 1}};

/// A case whose inputs are too large to be part of the program.
struct StoredCase {
    std::string_view name;
    const char* run_file;  ///< within the folder of cases
};

constexpr std::array stored_cases{StoredCase{"dhfr", "md/dhfr/bench.toml"},
                                  StoredCase{"dhfr-rf", "md/dhfr-rf/bench.toml"},
                                  StoredCase{"dhfr27", "md/dhfr/bench27.toml"}};

RunSpec read_stored(const StoredCase& stored, const Amendments& amendments, comm::Communicator& group) {
    const char* folder = std::getenv("QUADREL_CASES");
    const auto path = std::filesystem::path(folder != nullptr ? folder : "../shared/cases") / stored.run_file;
    std::error_code ignored;
    if (std::filesystem::exists(path, ignored)) return read_run_file(path, amendments, {group});
    throw InputError(
        fmt::format("the case {} needs {}, which is not there; set QUADREL_CASES to the folder that holds {}",
                    stored.name, path.string(), stored.run_file));
}

}  // namespace

RunSpec read_bench_subject(const std::string& subject, const Amendments& amendments, comm::Communicator& group) {
    std::vector<std::string_view> names;
    for (const auto& [name, run_file, cells, diameter] : cases) {
        if (name == subject)
            return parse_run_file(fmt::format(fmt::runtime(run_file), cells, diameter), subject, amendments, {group});
        names.push_back(name);
    }
    for (const StoredCase& stored : stored_cases) {
        if (stored.name == subject) return read_stored(stored, amendments, group);
        names.push_back(stored.name);
    }
    std::error_code ignored;
    if (std::filesystem::is_regular_file(subject, ignored)) return read_run_file(subject, amendments, {group});

    throw InputError(fmt::format("{}: no such case or run file; the cases are {}", subject, fmt::join(names, ", ")));
}

}  // namespace quadrel::md
