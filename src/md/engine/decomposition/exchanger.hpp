#pragma once

#include <memory>
#include <numeric>
#include <vector>

#include "comm/communicator.hpp"
#include "device/device.hpp"

namespace quadrel::md {

/// The layout of a buffer whose records are grouped by rank, in the ranks' order. Those for this rank itself come last.
struct RankCounts {
    std::vector<std::uint64_t> counts;  ///< by rank; zero for this one
    std::size_t own = 0;

    [[nodiscard]] std::size_t foreign() const { return std::reduce(counts.begin(), counts.end()); }
};

/// The device buffers of one kind of exchange, with the counts of the last one.
template <class Record>
struct SendRecvBuffers {
    device::Buffer<Record> send_buffer;
    device::Buffer<Record> receive_buffer;
    RankCounts sent;
    RankCounts received;  ///< a rank's records for itself stay in `send_buffer`
};

/// Carries device memory between ranks: directly if MPI can read it (on the CPU, or with CUDA-aware MPI), and otherwise
/// through pinned host memory.
class Exchanger {
public:
    Exchanger(device::Device& device, comm::Communicator& communicator);

    /// Packs records on the device and delivers them to their ranks. `bind` takes the three arguments of
    /// PACK_PARAMETERS and returns the launch of a packing kernel. The kernel runs twice: to count the records for each
    /// rank, and then to write them. All ranks must call this together.
    template <class Record>
    void exchange(SendRecvBuffers<Record>& buffers, const auto& bind) {
        reserve(buffers.send_buffer, 1);
        cursors_.write(std::vector<std::uint32_t>(cursors_.size()));
        device_.run(bind(cursors_, buffers.send_buffer, 0));
        buffers.sent = place_cursors();
        reserve(buffers.send_buffer, buffers.sent.foreign() + buffers.sent.own);
        device_.run(bind(cursors_, buffers.send_buffer, 1));

        buffers.received = {communicator_.alltoall_counts(buffers.sent.counts)};
        reserve(buffers.receive_buffer, buffers.received.foreign());
        start(by_rank(buffers.send_buffer, buffers.sent), by_rank(buffers.receive_buffer, buffers.received));
        finish();
    }

    /// The part of a buffer that one message takes or fills.
    struct Segment {
        int peer;  ///< may be this rank itself
        std::size_t offset;
        std::size_t bytes;
    };

    /// A buffer to send from or to receive into. Segments that are received must leave no gap before them.
    struct Load {
        device::Memory* memory;
        std::vector<Segment> segments;
    };

    /// For a buffer that is grouped by rank, with `width` elements in a record.
    template <class T>
    static Load by_rank(const device::Buffer<T>& buffer, const RankCounts& counts, std::size_t width = 1) {
        return by_rank(*buffer.memory(), counts, width * sizeof(T));
    }
    static Load by_rank(device::Memory& memory, const RankCounts& counts, std::size_t record_bytes);

    /// Waits for the device's queued work, and starts the sends and receives. Other work may be queued before `finish`,
    /// which waits for them. Other exchangers may start and finish in between.
    void start(const Load& out, const Load& in);
    void finish();

    /// Makes `buffer` larger than `size`, and so never empty. It grows by a sixteenth extra, so that it seldom has to.
    template <class T>
    void reserve(device::Buffer<T>& buffer, std::size_t size) {
        if (buffer.size() <= size) device_.grow(buffer, size + size / 16 + 1);
    }

private:
    /// Host memory that only grows.
    class PinnedBuffer {
    public:
        std::byte* reserve(device::Device& device, std::size_t bytes);
        [[nodiscard]] std::byte* data() const { return data_.get(); }

    private:
        std::shared_ptr<std::byte[]> data_;
        std::size_t bytes_ = 0;
    };

    /// Reads the counts that the first pass has left in the cursors, and sets each cursor to the index of its rank's
    /// first record.
    RankCounts place_cursors();

    device::Device& device_;
    comm::Communicator& communicator_;
    bool is_direct_;
    comm::Ticket ticket_ = 0;
    device::Buffer<std::uint32_t> cursors_;
    PinnedBuffer outgoing_;
    PinnedBuffer incoming_;
    device::Memory* target_ = nullptr;  ///< where `finish` copies `incoming_` to
    std::size_t incoming_bytes_ = 0;
};

}  // namespace quadrel::md
