#pragma once

#include <deque>
#include <functional>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "device/batch/batch.hpp"
#include "md/run/platform.hpp"

namespace quadrel::md {

/// The replicas that one rank has of a set, each with its input and its share of the device. A replica is an ordinary
/// simulation, and knows nothing of the others: it is the device::Batch that makes one launch serve them all.
///
/// A replica's *number* counts over all ranks, and its *index* over this rank's.
class ReplicaSet {
public:
    /// Reads the input of the replica with this number.
    using Reader = std::function<RunSpec(std::size_t)>;

    /// Throws InputError if the replicas cannot be a set, or are too many for the host. `first` is the first replica of
    /// all. `all_ranks` must be this rank alone.
    ReplicaSet(const RunSpec& first, const Reader& read, const Options& options, comm::Communicator& ranks,
               bool profiles = false);

    [[nodiscard]] const ReplicaPlan& plan() const { return plan_; }
    [[nodiscard]] comm::Communicator& ranks() const { return ranks_; }
    [[nodiscard]] std::size_t size() const { return specs_.size(); }
    [[nodiscard]] std::size_t number_of(std::size_t index) const { return share_.first + index; }
    [[nodiscard]] std::uint64_t seed() const { return seed_; }

    /// That of the whole device.
    [[nodiscard]] const Platform& platform() const { return platform_; }

    [[nodiscard]] RunSpec& spec(std::size_t index) { return specs_[index]; }
    [[nodiscard]] const Platform& platform(std::size_t index) const { return platforms_[index]; }

    /// Their log may be called from any thread. It passes on all that the first replica says, and the others' own notes
    /// and warnings.
    [[nodiscard]] const Options& options(std::size_t index) const { return options_[index]; }

    /// Has `load` put each replica on its device. Throws InputError, with the number that would fit, if the first shows
    /// that they are too many for it.
    void load_each(const std::function<void(std::size_t)>& load);

    /// Calls `job` with each index, at the same time where the device gains by that, and meanwhile `watch` on this
    /// thread. An error gets the number of its replica.
    void for_each(const std::function<void(std::size_t)>& job, const std::function<void()>& watch = {});

    /// For a set that `profiles`, and has taken so many steps since its profiler started.
    [[nodiscard]] Profile profile(std::int64_t steps) const;

    /// Gives the first rank's log what the replicas of all ranks have said. Every rank must call this.
    void gather_log();

private:
    void note(std::size_t number, const std::string& line);
    void pass_on_log();

    ReplicaPlan plan_;
    std::uint64_t seed_;
    comm::Communicator& ranks_;
    comm::Share share_;
    Log log_;
    Platform platform_;
    std::unique_ptr<device::Batch> batch_;
    std::deque<RunSpec> specs_;
    std::vector<Platform> platforms_;
    std::vector<Options> options_;

    std::mutex logging_;
    std::vector<std::string> lines_;  ///< that have not been passed on
    std::set<std::string> told_;      ///< so far, so that each note and warning is given once
};

}  // namespace quadrel::md
