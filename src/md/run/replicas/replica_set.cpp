#include "md/run/replicas/replica_set.hpp"

#include <fmt/format.h>
#include <sys/resource.h>

#include <sstream>

#include "base/memory.hpp"
#include "comm/exchange.hpp"
#include "device/profile/profiler.hpp"
#include "md/protocol/rewind.hpp"
#include "md/run/preflight.hpp"
#include "md/run/replicas/set_checks.hpp"

namespace quadrel::md {
namespace {

/// Throws InputError unless `count` replicas that each need so much fit into `room`.
void require_room(const ReplicaPlan& plan, std::size_t count, int ranks, double each, double room,
                  const std::string& what) {
    if (each * static_cast<double>(count) <= room) return;
    plan.place.fail(fmt::format("{} replicas are too many for {}; {} would fit", plan.count, what,
                                static_cast<std::size_t>(room / each) * ranks));
}

/// A replica keeps its lock and its growing files open, which soon passes the usual soft limit of 1,024.
double open_files_allowed() {
    rlimit limit{};
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
    getrlimit(RLIMIT_NOFILE, &limit);
    return static_cast<double>(limit.rlim_cur);
}

/// Calls `work`, and puts the replica's number before the message of what it throws.
void naming_replica(std::size_t number, const std::function<void()>& work) {
    try {
        work();
    } catch (const InputError& error) {
        throw InputError(fmt::format("replica {}: {}", number, error.what()));
    } catch (const RunError& error) {
        throw RunError(fmt::format("replica {}: {}", number, error.what()));
    }
}

}  // namespace

ReplicaSet::ReplicaSet(const RunSpec& first, const Reader& read, const Options& options, comm::Communicator& ranks,
                       bool profiles)
    : plan_(*first.replicas),
      seed_(first.seed),
      ranks_(ranks),
      share_(ranks.share_of(plan_.count)),
      log_(log_of(options)),
      platform_(first, options) {
    constexpr double files_for_each = 6;
    constexpr double files_to_spare = 64;
    constexpr double host_bytes_for_each = 4e6;  // of its launches and its threads, however small it is
    if (plan_.count < static_cast<std::size_t>(ranks.size()))
        plan_.place.fail(
            fmt::format("{} ranks are more than the {} replicas, and each needs one", ranks.size(), plan_.count));
    if (first.settings.contains("force")) plan_.place.refuse("a custom force with replicas");
    const auto host_bytes = static_cast<double>(host_memory_bytes());
    require_room(plan_, share_.size(), ranks.size(), host_bytes_for_each + host_bytes_for_run(first.system, platform_),
                 host_bytes, fmt::format("the host's memory of {}", describe_bytes(host_bytes)));
    require_room(plan_, share_.size(), ranks.size(), files_for_each,
                 std::max(0.0, open_files_allowed() - files_to_spare), "the limit on open files (ulimit -Hn)");

    for (const std::string& shared : first.notes) told_.insert("note: " + shared);

    // The readers of some formats are not thread-safe.
    for (std::size_t number = share_.first; number < share_.end; ++number) {
        naming_replica(number, [&] { specs_.push_back(read(number)); });
        check_replica(first, specs_.back(), number);
    }
    if (profiles) platform_.start_profiling();
    batch_ = std::make_unique<device::Batch>(platform_.device(), size());
    for (std::size_t index = 0; index < size(); ++index) {
        platforms_.emplace_back(platform_).use_device(batch_->device_of(index));
        options_.emplace_back(options).log = [this, index](const std::string& line) { note(number_of(index), line); };
    }
    if (ranks.is_first()) {
        log_(fmt::format(
            "{} replicas{}{}", plan_.count,
            ranks.is_alone() ? "" : fmt::format(", dealt out to {} ranks", ranks.size()),
            plan_.exchange_every > 0 ? fmt::format(", with exchanges every {} steps", plan_.exchange_every) : ""));
    }
}

void ReplicaSet::load_each(const std::function<void(std::size_t)>& load) {
    constexpr double growth = 1.3;  // lists and frames take more once the steps have begun
    const device::Device& own = *batch_->device_of(0);
    const auto room = static_cast<double>(platform_.device()->free_bytes());
    const std::size_t before = own.allocated_bytes();
    for_each([&](std::size_t index) {
        if (index == 0) load(index);
    });
    const std::size_t held_states = plan_.exchange_every > 0 ? Rewind::most_changes + 2 : 0;
    const auto held_bytes = static_cast<double>(held_states * 2 * sizeof(Vec3) * specs_.front().system.size());
    require_room(plan_, size(), ranks_.size(),
                 growth * static_cast<double>(own.allocated_bytes() - before) + held_bytes, room,
                 fmt::format("the {} that {} has free", describe_bytes(room), platform_.device_name()));
    for_each([&](std::size_t index) {
        if (index > 0) load(index);
    });
}

void ReplicaSet::for_each(const std::function<void(std::size_t)>& job, const std::function<void()>& watch) {
    const auto named = [&](std::size_t index) { naming_replica(number_of(index), [&] { job(index); }); };
    try {
        batch_->for_each(named, [&] {
            pass_on_log();
            if (watch) watch();
        });
    } catch (const Error&) {
        pass_on_log();
        throw;
    }
    pass_on_log();
}

Profile ReplicaSet::profile(std::int64_t steps) const {
    Profile found = platform_.device()->profiler()->report("step");
    found.units = steps;  // and not those of each replica, added up
    return found;
}

void ReplicaSet::note(std::size_t number, const std::string& line) {
    const std::scoped_lock lock(logging_);
    const bool is_warning = line.starts_with("warning: ");
    if (number == 0 && !is_warning) {
        told_.insert(line);
        return lines_.push_back(line);
    }
    if ((!is_warning && !line.starts_with("note: ")) || !told_.insert(line).second) return;
    const std::size_t text = line.find(' ') + 1;
    lines_.push_back(fmt::format("{}replica {}: {}", line.substr(0, text), number, line.substr(text)));
}

void ReplicaSet::pass_on_log() {
    if (!ranks_.is_first()) return;
    std::unique_lock lock(logging_);
    const std::vector<std::string> lines = std::exchange(lines_, {});
    lock.unlock();
    for (const std::string& line : lines) log_(line);
}

void ReplicaSet::gather_log() {
    std::vector<char> text;
    for (const std::string& line : std::exchange(lines_, {}))
        text.insert(text.end(), line.c_str(), line.c_str() + line.size() + 1);
    text = comm::gather(ranks_, std::move(text));
    std::istringstream all({text.begin(), text.end()});
    for (std::string line; std::getline(all, line, '\0');) log_(line);
}

}  // namespace quadrel::md
