#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>
#include <vector>

namespace quadrel::comm {

/// The items from `first` up to `end`.
struct Share {
    std::size_t first = 0;
    std::size_t end = 0;

    [[nodiscard]] std::size_t size() const { return end - first; }
};

struct Message {
    int peer = 0;
    void* data = nullptr;
    std::size_t bytes = 0;
};

/// What a rank has sent so far.
struct Traffic {
    std::uint64_t bytes = 0;  ///< in messages
    std::uint64_t messages = 0;
    std::uint64_t collective_bytes = 0;
    std::uint64_t collectives = 0;  ///< operations in which all ranks take part
};

/// Where a rank stands among those of its machine.
struct NodeShare {
    int local_rank = 0;
    int threads = 0;  ///< its share of the cores that it may use; 0 if that is up to OpenMP
};

/// The processes that work on one simulation. Every rank must make the same calls in the same order. On the first rank,
/// any of them throws if another has failed.
///
/// This class is a group of one, for which each operation is done by doing nothing.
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

    /// Items are shared out in consecutive runs of about one length.
    [[nodiscard]] Share share_of(std::size_t items) const { return share_of(items, rank_); }
    [[nodiscard]] Share share_of(std::size_t items, int rank) const {
        return {(items * rank + size_ - 1) / size_, (items * (rank + 1) + size_ - 1) / size_};
    }
    [[nodiscard]] int holder_of(std::size_t item, std::size_t items) const {
        return static_cast<int>(item * size_ / items);
    }

    /// Whether a message may lie in a CUDA device's memory.
    [[nodiscard]] virtual bool takes_cuda_memory() const { return false; }

    /// Sets messages off, to and from other ranks. Their memory is in use until `wait` returns.
    virtual void start(std::span<const Message> /*sends*/, std::span<const Message> /*receives*/) {}
    virtual void wait() {}

    // These work element by element, and leave every rank with the result.
    virtual void allreduce_sum(std::span<double> /*values*/) {}
    virtual void allreduce_sum(std::span<float> /*values*/) {}
    virtual void allreduce_sum(std::span<std::int64_t> /*values*/) {}
    virtual void allreduce_min(std::span<std::int64_t> /*values*/) {}

    /// Takes a number for each rank, and returns the one that each had for this rank.
    virtual std::vector<std::uint64_t> alltoall_counts(std::vector<std::uint64_t> counts) { return counts; }

    /// Gives every rank the bytes of the first.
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
