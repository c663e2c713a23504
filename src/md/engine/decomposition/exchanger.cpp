#include "md/engine/decomposition/exchanger.hpp"

#include <utility>

namespace quadrel::md {
namespace {

std::vector<comm::Message> messages_in(void* data, const RankCounts& counts_by_rank, std::size_t item_bytes) {
    std::vector<comm::Message> messages;
    auto* next = static_cast<std::byte*>(data);
    for (int peer = 0; const std::uint64_t count : counts_by_rank.counts) {
        if (count > 0) messages.push_back({peer, next, count * item_bytes});
        next += count * item_bytes;
        ++peer;
    }
    return messages;
}

}  // namespace

Exchanger::Exchanger(device::Device& device, comm::Communicator& communicator)
    : device_(device),
      communicator_(communicator),
      is_direct_(device.traits().is_host || (device.name().starts_with("cuda") && communicator.takes_cuda_memory())),
      cursors_(device.allocate<std::uint32_t>(communicator.size())) {}

std::byte* Exchanger::PinnedBuffer::reserve(device::Device& device, std::size_t bytes) {
    if (bytes > bytes_) {
        bytes_ = 2 * bytes;
        data_ = device.allocate_pinned(bytes_);
    }
    return data();
}

RankCounts Exchanger::place_cursors() {
    std::vector<std::uint32_t> cursors = cursors_.read();
    RankCounts counts_by_rank{{cursors.begin(), cursors.end()}};
    counts_by_rank.own = std::exchange(counts_by_rank.counts[communicator_.rank()], 0);
    std::exclusive_scan(counts_by_rank.counts.begin(), counts_by_rank.counts.end(), cursors.begin(), 0U);
    cursors[communicator_.rank()] = counts_by_rank.foreign();
    cursors_.write(cursors);
    return counts_by_rank;
}

void Exchanger::start(Load out, Load in, std::size_t item_bytes) {
    device_.finish();
    void* from = out.memory->handle();
    void* to = in.memory->handle();
    if (!is_direct_) {
        const std::size_t outgoing_bytes = out.counts_by_rank.foreign() * item_bytes;
        target_ = in.memory;
        incoming_bytes_ = in.counts_by_rank.foreign() * item_bytes;
        from = outgoing_.reserve(device_, outgoing_bytes);
        to = incoming_.reserve(device_, incoming_bytes_);
        if (outgoing_bytes > 0) out.memory->read(from, outgoing_bytes);
    }
    communicator_.start(messages_in(from, out.counts_by_rank, item_bytes),
                        messages_in(to, in.counts_by_rank, item_bytes));
}

void Exchanger::finish() {
    communicator_.wait();
    if (incoming_bytes_ > 0) target_->write(incoming_.data(), incoming_bytes_);
}

}  // namespace quadrel::md
