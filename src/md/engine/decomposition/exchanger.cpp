#include "md/engine/decomposition/exchanger.hpp"

#include <utility>

namespace quadrel::md {
namespace {

std::vector<ranks::Message> messages_in(void* data, const Bundle& bundle, std::size_t item_bytes) {
    std::vector<ranks::Message> messages;
    auto* next = static_cast<std::byte*>(data);
    for (int peer = 0; const std::uint64_t count : bundle.counts) {
        if (count > 0) messages.push_back({peer, next, count * item_bytes});
        next += count * item_bytes;
        ++peer;
    }
    return messages;
}

}  // namespace

Courier::Courier(device::Device& device, ranks::Group& group)
    : device_(device),
      group_(group),
      is_direct_(device.traits().is_host || (device.name().starts_with("cuda") && group.takes_cuda_memory())),
      cursors_(device.allocate<std::uint32_t>(group.size())) {}

std::byte* Courier::Stage::reserve(device::Device& device, std::size_t bytes) {
    if (bytes > bytes_) {
        bytes_ = 2 * bytes;
        data_ = device.allocate_pinned(bytes_);
    }
    return data();
}

Bundle Courier::place_cursors() {
    std::vector<std::uint32_t> cursors = cursors_.read();
    Bundle bundle{{cursors.begin(), cursors.end()}};
    bundle.own = std::exchange(bundle.counts[group_.rank()], 0);
    std::exclusive_scan(bundle.counts.begin(), bundle.counts.end(), cursors.begin(), 0U);
    cursors[group_.rank()] = bundle.foreign();
    cursors_.write(cursors);
    return bundle;
}

void Courier::start(Load out, Load in, std::size_t item_bytes) {
    device_.finish();
    void* from = out.memory->handle();
    void* to = in.memory->handle();
    if (!is_direct_) {
        const std::size_t outgoing_bytes = out.bundle.foreign() * item_bytes;
        target_ = in.memory;
        incoming_bytes_ = in.bundle.foreign() * item_bytes;
        from = outgoing_.reserve(device_, outgoing_bytes);
        to = incoming_.reserve(device_, incoming_bytes_);
        if (outgoing_bytes > 0) out.memory->read(from, outgoing_bytes);
    }
    group_.start(messages_in(from, out.bundle, item_bytes), messages_in(to, in.bundle, item_bytes));
}

void Courier::finish() {
    group_.wait();
    if (incoming_bytes_ > 0) target_->write(incoming_.data(), incoming_bytes_);
}

}  // namespace quadrel::md
