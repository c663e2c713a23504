#pragma once

#include <deque>
#include <exception>
#include <map>
#include <mutex>
#include <semaphore>
#include <string>
#include <tuple>

#include "device/batch/merger.hpp"

namespace quadrel::device {

/// Where the threads of a Batch's members meet, on a device that stacks launches.
///
/// A member's device only notes what it is told to do. Once the member needs a result, it waits. The last to wait has a
/// Merger do the orders of all, and wakes the others. So members need not know of each other, and may go their own
/// ways; the more alike their orders are, the fewer launches it takes.
class Meeting {
public:
    Meeting(std::shared_ptr<Device> device, std::size_t members);

    /// A device for one member, which gets its share of the compute units. It must not outlive this.
    std::shared_ptr<Device> make_device(std::size_t member);

    /// All members are about to work, each on a thread of its own, until it calls `leave`. At other times, only one
    /// thread may use their devices.
    void open();
    void leave();

private:
    class MemberMemory;
    class MemberDevice;

    struct Seat {
        std::binary_semaphore bell{0};
        bool is_waiting = false;
        std::span<double> guesses;  ///< if it waits for `agree_on`, and not for its orders
        std::exception_ptr failure;
    };

    /// Returns when the member's orders are done, or with `guesses`, when all members that still work have theirs.
    void wait(std::size_t member, std::span<double> guesses = {});

    /// For the thread that finds all others waiting or gone. It holds the lock.
    void serve();

    void run_orders();
    std::shared_ptr<Program> compile(Source source);

    std::shared_ptr<Device> device_;
    bool runs_loops_;
    std::size_t free_bytes_;

    std::mutex compiling_;
    std::map<std::tuple<std::string, std::map<std::string, int>, std::vector<const char*>>, std::shared_ptr<Program>>
        programs_;

    Merger merger_;
    std::vector<std::vector<Order>> queues_;

    std::mutex mutex_;
    std::deque<Seat> seats_;
    std::size_t busy_ = 0;  ///< the members that neither wait nor have left
};

}  // namespace quadrel::device
