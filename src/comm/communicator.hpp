// The interface through which the ranks of a run talk to each other. It has no MPI in it, so the same code runs on one
// rank and on many. mpi_world.cpp implements it with MPI, and exchange.hpp builds typed operations on it.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>
#include <vector>

namespace quadrel::comm {

/// A rank's part of an array: the items from `first` up to, but not including, `end`.
struct Share {
    std::size_t first = 0;
    std::size_t end = 0;

    [[nodiscard]] std::size_t size() const { return end - first; }
};

/// A point-to-point send to the rank `peer`, or a receive from it.
struct Message {
    int peer = 0;
    void* data = nullptr;
    std::size_t bytes = 0;
};

/// Names an operation that has been started, for `Communicator::wait`.
using Ticket = std::uint64_t;

/// What a rank has sent so far.
struct Traffic {
    std::uint64_t bytes = 0;  ///< in point-to-point messages
    std::uint64_t messages = 0;
    std::uint64_t collective_bytes = 0;
    std::uint64_t collectives = 0;  ///< operations in which all ranks take part
};

/// A rank's position among the ranks on its machine, and its share of that machine's cores.
struct NodeShare {
    int local_rank = 0;
    int threads = 0;  ///< the rank's share of the cores that it may run on; 0 leaves the number to OpenMP
};

/// The processes that work on one simulation, like an MPI communicator. Every rank must make the same calls in the same
/// order. On the first rank, any call that communicates throws if another rank has failed.
///
/// This base class is the communicator of a single rank, for which each operation is done by doing nothing.
class Communicator {
public:
    Communicator() = default;
    Communicator(const Communicator&) = delete;
    Communicator& operator=(const Communicator&) = delete;
    virtual ~Communicator() = default;

    static Communicator& alone();

    [[nodiscard]] int rank() const { return rank_; }
    [[nodiscard]] int size() const { return size_; }
    [[nodiscard]] bool is_first() const { return rank_ == 0; }
    [[nodiscard]] bool is_alone() const { return size_ == 1; }
    [[nodiscard]] const NodeShare& node_share() const { return node_share_; }
    [[nodiscard]] const Traffic& traffic() const { return traffic_; }

    /// A block distribution: items are shared out in consecutive ranges of about equal length, in the ranks' order.
    /// `holder_of` gives the rank whose share has an item.
    [[nodiscard]] Share share_of(std::size_t items) const { return share_of(items, rank_); }
    [[nodiscard]] Share share_of(std::size_t items, int rank) const {
        return {(items * rank + size_ - 1) / size_, (items * (rank + 1) + size_ - 1) / size_};
    }
    [[nodiscard]] int holder_of(std::size_t item, std::size_t items) const {
        return static_cast<int>(item * size_ / items);
    }

    /// Whether a message may lie in a CUDA device's memory, as with CUDA-aware MPI.
    [[nodiscard]] virtual bool takes_cuda_memory() const { return false; }

    /// The family of MPI, for the log.
    [[nodiscard]] virtual const char* library_name() const { return ""; }

    // These two start operations whose memory is in use until `wait` returns. Several may be under way. Messages
    // between two ranks are received in the order in which they are sent.
    virtual Ticket start(std::span<const Message> /*sends*/, std::span<const Message> /*receives*/) { return 0; }
    virtual Ticket start_minima(std::span<const std::int64_t> own, std::span<std::int64_t> minima) {
        std::ranges::copy(own, minima.begin());
        return 0;
    }
    virtual void wait(Ticket /*ticket*/) {}

    // Each allreduce works in place and element by element, and leaves every rank with the result.
    virtual void allreduce_sum(std::span<double> /*values*/) {}
    virtual void allreduce_sum(std::span<std::int64_t> /*values*/) {}
    virtual void allreduce_min(std::span<std::int64_t> /*values*/) {}

    /// Takes a number for each rank, and returns the number that each rank had for this one.
    virtual std::vector<std::uint64_t> alltoall_counts(std::vector<std::uint64_t> counts) { return counts; }

    /// Gives every rank the bytes of the first rank.
    virtual void broadcast_bytes(std::span<std::byte> /*bytes*/) {}

protected:
    int rank_ = 0;
    int size_ = 1;
    NodeShare node_share_;
    Traffic traffic_;
};

inline Communicator& Communicator::alone() {
    static Communicator communicator;
    return communicator;
}

}  // namespace quadrel::comm
