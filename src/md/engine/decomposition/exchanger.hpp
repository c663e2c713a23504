#pragma once

#include <memory>
#include <numeric>
#include <vector>

#include "comm/communicator.hpp"
#include "device/device.hpp"

namespace quadrel::md {

/// Items that lie rank by rank. Those for this rank itself come last.
struct RankCounts {
    std::vector<std::uint64_t> counts;  ///< by rank; zero for this one
    std::size_t own = 0;

    [[nodiscard]] std::size_t foreign() const { return std::reduce(counts.begin(), counts.end()); }
};

template <class Record>
struct SendRecvBuffers {
    device::Buffer<Record> send_buffer;
    device::Buffer<Record> receive_buffer;
    RankCounts sent;
    RankCounts received;  ///< a rank's letters to itself stay in the outbox
};

/// Carries device memory between ranks: as it lies if MPI can reach it, and else through pinned memory.
class Exchanger {
public:
    Exchanger(device::Device& device, comm::Communicator& communicator);

    /// Runs a kernel with PACK_PARAMETERS, which `bind` is given the arguments for, and delivers its letters.
    template <class Record>
    void exchange(SendRecvBuffers<Record>& buffers, const auto& bind) {
        make_room(buffers.send_buffer, 1);
        cursors_.write(std::vector<std::uint32_t>(cursors_.size()));
        device_.run(bind(cursors_, buffers.send_buffer, 0));
        buffers.sent = place_cursors();
        make_room(buffers.send_buffer, buffers.sent.foreign() + buffers.sent.own);
        device_.run(bind(cursors_, buffers.send_buffer, 1));

        buffers.received = {communicator_.alltoall_counts(buffers.sent.counts)};
        make_room(buffers.receive_buffer, buffers.received.foreign());
        start({buffers.send_buffer.memory().get(), buffers.sent},
              {buffers.receive_buffer.memory().get(), buffers.received}, sizeof(Record));
        finish();
    }

    struct Load {
        device::Memory* memory;
        const RankCounts& counts_by_rank;
    };

    /// Waits for the queued work, and sets the messages off. Other work may be queued before `finish`.
    void start(Load out, Load in, std::size_t item_bytes);
    void finish();

    template <class T>
    void make_room(device::Buffer<T>& buffer, std::size_t size) {
        if (buffer.size() <= size) device_.grow(buffer, size + size / 8 + 1);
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

    /// Reads the counts, and sets each cursor to the first place of its rank.
    RankCounts place_cursors();

    device::Device& device_;
    comm::Communicator& communicator_;
    bool is_direct_;
    device::Buffer<std::uint32_t> cursors_;
    PinnedBuffer outgoing_;
    PinnedBuffer incoming_;
    device::Memory* target_ = nullptr;  ///< of `incoming_`
    std::size_t incoming_bytes_ = 0;
};

}  // namespace quadrel::md
