#include "md/engine/decomposition/exchanger.hpp"

#include <algorithm>
#include <utility>

namespace quadrel::md {
namespace {

std::vector<comm::Message> messages_in(void* data, const Exchanger::Load& load) {
    std::vector<comm::Message> messages;
    messages.reserve(load.segments.size());
    for (const auto& [peer, offset, bytes] : load.segments)
        messages.push_back({peer, static_cast<std::byte*>(data) + offset, bytes});
    return messages;
}

std::size_t end_of(const Exchanger::Load& load) {
    std::size_t end = 0;
    for (const Exchanger::Segment& segment : load.segments) end = std::max(end, segment.offset + segment.bytes);
    return end;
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

Exchanger::Load Exchanger::by_rank(device::Memory& memory, const RankCounts& counts, std::size_t record_bytes) {
    Load load{&memory, {}};
    std::size_t offset = 0;
    for (int peer = 0; const std::uint64_t count : counts.counts) {
        if (count > 0) load.segments.push_back({peer, offset, count * record_bytes});
        offset += count * record_bytes;
        ++peer;
    }
    return load;
}

void Exchanger::start(const Load& out, const Load& in) {
    device_.finish();
    void* from = out.memory->handle();
    void* to = in.memory->handle();
    if (!is_direct_) {
        const std::size_t outgoing_bytes = end_of(out);
        target_ = in.memory;
        incoming_bytes_ = end_of(in);
        from = outgoing_.reserve(device_, outgoing_bytes);
        to = incoming_.reserve(device_, incoming_bytes_);
        if (outgoing_bytes > 0) out.memory->read(from, outgoing_bytes);
    }
    ticket_ = communicator_.start(messages_in(from, out), messages_in(to, in));
}

void Exchanger::finish() {
    communicator_.wait(ticket_);
    if (incoming_bytes_ > 0) target_->write(incoming_.data(), incoming_bytes_);
}

}  // namespace quadrel::md
