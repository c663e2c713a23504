#include "md/input/keys/replica_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/words.hpp"
#include "md/physics/random.kernel.h"

namespace quadrel::md {
namespace {

/// A path into the run file, and the array of its values.
using ValueList = std::pair<std::string, Setting>;

/// A key with dots may be in quotes or not. If not, TOML makes tables of it.
void collect_lists(const Setting& table, const std::string& start, std::vector<ValueList>& lists) {
    for (const Setting& entry : table.entries()) {
        const std::string path = start + entry.key();
        if (entry.is_table()) {
            collect_lists(entry, path + '.', lists);
            continue;
        }
        if (!entry.is_array()) entry.fail("must be a list, with a value for each replica");
        if (is_one_of(path.substr(0, path.find('.')), "units precision device threads replicas") || path.empty() ||
            path == "output.checkpoint_every")
            entry.fail("cannot differ between replicas");
        lists.emplace_back(path, entry);
    }
}

std::string as_text(const Setting& value) {
    std::vector<std::string> parts;
    for (const auto& [path, text] : value.flattened())
        parts.push_back(value.is_table() ? fmt::format("{} = {}", path, text) : text);
    return fmt::format("{}", fmt::join(parts, ", "));
}

std::size_t count_replicas(const Setting& table, const std::vector<ValueList>& lists) {
    const Setting* count = table.find("count");
    if (count == nullptr && lists.empty()) return 0;
    const std::size_t wanted = count != nullptr ? count->whole(1, max_replicas) : lists.front().second.items().size();
    for (const auto& [path, list] : lists) {
        const std::size_t size = list.items().size();
        if (size < 1 || size > max_replicas) list.fail(fmt::format("must have from 1 to {} values", max_replicas));
        if (size == wanted) continue;
        list.fail(count != nullptr ? fmt::format("has {} values, but count is {}", size, wanted)
                                   : fmt::format("has {} values, but {} has {}", size, lists.front().first, wanted));
    }
    return wanted;
}

void set_temperatures(const Setting& temperature, Setting& run_file) {
    std::vector<std::string> paths;
    for (std::size_t number = 1; const Setting& stage : run_file.tables("stage")) {
        if (const Setting* bath = stage.find("thermostat")) {
            paths.push_back(fmt::format("stage.{}.thermostat.temperature", number));
            const Setting* own = bath->find("temperature");
            if (own != nullptr && own->place().file.starts_with("--set"))
                own->fail("would have no effect, since `temperatures` in [replicas] takes its place");
        }
        ++number;
    }
    if (paths.empty()) temperature.fail("takes the place of the thermostats', and no stage has a thermostat");
    const Setting* system = run_file.find("system");
    if (system != nullptr && system->find("temperature") != nullptr) paths.emplace_back("system.temperature");
    for (const std::string& path : paths) run_file.assign(path, temperature);
}

/// Refuses lists that would undo each other, or make two replicas the same.
void check_lists(const std::vector<ValueList>& lists, bool has_temperatures) {
    for (const auto& [path, list] : lists) {
        if (has_temperatures && (path.ends_with(".thermostat") || path.ends_with(".thermostat.temperature")))
            list.fail("does not go with `temperatures`, which sets those of all thermostats");
        if (path != "seed" || lists.size() > 1) continue;
        std::set<std::int64_t> seeds;
        for (const Setting& seed : list.items()) {
            if (!seeds.insert(seed.whole(0)).second) seed.fail("is there twice, so two replicas would be the same");
        }
    }
}

}  // namespace

std::optional<ReplicaPlan> apply_replica_table(Setting& run_file, std::size_t replica) {
    const Setting* stated = run_file.find("replicas");
    if (stated == nullptr) return {};
    const Setting table = *stated;  // the assignments below may move it

    std::vector<ValueList> lists;
    const Setting* temperatures = table.find("temperatures");
    if (temperatures != nullptr) lists.emplace_back("temperatures", *temperatures);
    if (const Setting* vary = table.find("vary")) collect_lists(*vary, "", lists);

    ReplicaPlan plan{table.place(), count_replicas(table, lists)};
    check_lists(lists, temperatures != nullptr);
    if (const Setting* every = table.find("exchange_every")) plan.exchange_every = every->whole(0);
    for (const auto& [path, list] : lists) {
        ReplicaPlan::Variation& variation =
            plan.variations.emplace_back(ReplicaPlan::Variation{path, list.place(), {}});
        for (const Setting& value : list.items()) variation.values.push_back(as_text(value));
        if (temperatures != nullptr && &path == &lists.front().first) {
            for (const Setting& value : list.items()) std::ignore = value.non_negative();
            set_temperatures(list.items()[replica], run_file);
        } else {
            run_file.assign(path, list.items()[replica]);
        }
    }
    return plan;
}

void check_replica_count(const Setting* table, const ReplicaPlan& plan) {
    if (table == nullptr) return;
    if (plan.count == 0) table->fail("needs a `count`, `temperatures` or `vary`");
    if (plan.exchange_every > 0 && plan.count < 2) table->at("exchange_every").fail("needs two replicas or more");
}

std::uint64_t seed_of_replica(const std::optional<ReplicaPlan>& plan, std::uint64_t seed, std::size_t replica) {
    if (replica == 0 || (plan && std::ranges::count(plan->variations, "seed", &ReplicaPlan::Variation::key) > 0))
        return seed;
    const kernels::uint4 bits =
        kernels::philox({static_cast<std::uint32_t>(replica), 0, 0, kernels::NOISE_FOR_REPLICAS}, seed);
    return (std::uint64_t{bits.x} << 32 | bits.y) >> 11;  // 53 bits, as a drawn seed has
}

}  // namespace quadrel::md
