#include "device/batch/merger.hpp"

#include <algorithm>
#include <cstring>

#include "base/assertion.hpp"

namespace quadrel::embedded {
std::vector<device::SourceFile> batch_kernels();
}

namespace quadrel::device {
namespace {

constexpr std::size_t copying_threads = 256;

/// Each choice of members that run their recordings together has a merged one, and the choices have no end.
constexpr std::size_t most_recordings = 64;

/// Whether a transfer goes together with others. A long one is as fast alone.
bool is_small(std::size_t bytes) {
    constexpr std::size_t longest = std::size_t{1} << 18;
    return bytes <= longest && bytes % sizeof(std::uint32_t) == 0;
}

/// Sorts the items into classes, each of those that are `alike` with its first.
template <class Item>
std::vector<std::vector<Item>> classes_of(const std::vector<Item>& items, const auto& alike) {
    std::vector<std::vector<Item>> classes;
    for (const Item& item : items) {
        const auto found = std::ranges::find_if(classes, [&](const auto& each) { return alike(each.front(), item); });
        (found != classes.end() ? *found : classes.emplace_back()).push_back(item);
    }
    return classes;
}

bool is_kernel(const Launch& launch) {
    return !launch.arguments.empty();
}

/// The work of a library, such as a Fourier transform. It has no gate, which is harmless: it only touches scratch.
bool is_opaque(const Launch& launch) {
    return !is_kernel(launch) && (launch.enqueue || launch.on_host);
}

bool have_one_form(const Layer& first, const Layer& second) {
    const Launch& a = *first.launch;
    const Launch& b = *second.launch;
    if (is_kernel(a) || is_kernel(b)) return is_kernel(a) && is_kernel(b) && may_stack(a, b);
    return !is_opaque(a) && !is_opaque(b) && a.parts.size() == b.parts.size() && a.is_fork == b.is_fork;
}

bool have_like_loops(const Recording& a, const Recording& b) {
    const auto has_flag = [](const Loop& loop) { return loop.flag.memory() != nullptr; };
    return std::ranges::equal(*a, *b, {}, has_flag, has_flag);
}

std::uint32_t* words_of(const Memory& memory) {
    return static_cast<std::uint32_t*>(memory.handle());
}

}  // namespace

Source merger_source() {
    return {"device/batch/merger.kernel.h", embedded::batch_kernels(), {{"DOUBLE_PRECISION", 1}}};
}

Merger::Merger(Device& device) : device_(device), program_(device.compile(merger_source())), table_(device) {}

void Merger::run(std::span<const std::vector<Order>> queues) {
    std::erase_if(recordings_, [](const auto& entry) {
        return std::ranges::any_of(entry.second.sources, [](const auto& source) { return source.expired(); });
    });
    if (recordings_.size() > most_recordings) recordings_.clear();
    table_.clear();
    collected_.clear();
    collected_bytes_ = 0;
    std::size_t rounds = 0;
    std::size_t read_bytes = 0;
    for (const std::vector<Order>& queue : queues) {
        rounds = std::max(rounds, queue.size());
        for (const Order& order : queue) {
            const Read* read = std::get_if<Read>(&order);
            if (read != nullptr && is_small(read->target.size())) read_bytes += read->target.size();
        }
    }
    if (!inbox_ || outbox_.size() < read_bytes) {
        device_.grow(outbox_, read_bytes);
        inbox_ = device_.allocate_pinned(std::max<std::size_t>(read_bytes, 1));
    }

    Steps steps;
    for (std::size_t round = 0; round < rounds; ++round) {
        std::vector<const Order*> orders;
        for (const std::vector<Order>& queue : queues) {
            if (round < queue.size()) orders.push_back(&queue[round]);
        }
        plan_round(orders, steps);
    }
    table_.upload();
    for (const auto& step : steps) step();
    device_.finish();

    if (collected_bytes_ > 0) outbox_.memory()->read(inbox_.get(), collected_bytes_);
    for (const std::byte* next = inbox_.get(); const std::span<std::byte> target : collected_) {
        std::memcpy(target.data(), next, target.size());
        next += target.size();
    }
}

void Merger::plan_round(std::span<const Order* const> orders, Steps& steps) {
    std::vector<kernels::WordCopy> copies;
    std::vector<Layer> layers;
    std::vector<Recording> recordings;
    for (const Order* order : orders) {
        if (const Launch* launch = std::get_if<Launch>(order)) {
            layers.push_back({launch, nullptr});
        } else if (const Recording* recording = std::get_if<Recording>(order)) {
            recordings.push_back(*recording);
        } else {
            plan_transfer(*order, copies, steps);
        }
    }

    Launch all = merge(layers, table_, false);
    if (!copies.empty()) {
        const auto* table = static_cast<const kernels::WordCopy*>(table_.add(std::as_bytes(std::span(copies))));
        all.parts.push_back(program_->bind(QUADREL_KERNEL(copy_words), {copies.size(), copying_threads}, table,
                                           static_cast<std::uint32_t>(copies.size())));
    }
    if (!all.parts.empty()) steps.emplace_back([this, all = std::move(all)] { device_.run(all); });
    for (const std::vector<Recording>& alike : classes_of(recordings, have_like_loops))
        steps.emplace_back([&queue = merged(alike).queue] { queue(); });
}

void Merger::plan_transfer(const Order& order, std::vector<kernels::WordCopy>& copies, Steps& steps) {
    constexpr std::size_t word = sizeof(std::uint32_t);
    if (const Write* write = std::get_if<Write>(&order)) {
        if (!is_small(write->bytes.size()))
            return steps.push_back([write] { write->target->write(write->bytes.data(), write->bytes.size()); });
        return copies.push_back({static_cast<const std::uint32_t*>(table_.add(write->bytes)), words_of(*write->target),
                                 write->bytes.size() / word});
    }
    const Read* read = &std::get<Read>(order);
    if (!is_small(read->target.size()))
        return steps.push_back([read] { read->source->read(read->target.data(), read->target.size()); });
    copies.push_back(
        {words_of(*read->source), words_of(*outbox_.memory()) + collected_bytes_ / word, read->target.size() / word});
    collected_.push_back(read->target);
    collected_bytes_ += read->target.size();
}

const Merger::MergedRecording& Merger::merged(const std::vector<Recording>& recordings) {
    std::vector<const void*> key(recordings.size());
    std::ranges::transform(recordings, key.begin(), &Recording::get);
    if (const auto found = recordings_.find(key); found != recordings_.end()) return found->second;

    MergedRecording whole{{recordings.begin(), recordings.end()}, std::make_unique<ArgumentTable>(device_)};
    ArgumentTable& table = *whole.table;
    std::vector<Loop> loops;
    for (std::size_t index = 0; index < recordings.front()->size(); ++index) {
        const Buffer<std::uint32_t> gates = device_.allocate<std::uint32_t>(recordings.size());
        std::vector<Layer> starts;
        std::vector<Layer> bodies;
        std::vector<const std::uint32_t*> flags;
        for (const Recording& recording : recordings) {
            const Loop& own = (*recording)[index];
            starts.push_back({&own.start, nullptr});
            bodies.push_back({&own.body, words_of(*gates.memory()) + bodies.size()});
            if (own.flag.memory()) flags.push_back(words_of(*own.flag.memory()));
        }
        Loop& loop = loops.emplace_back(Loop{merge(starts, table, true)});
        if (flags.empty()) continue;
        loop.flag = device_.allocate<std::uint32_t>(1);
        loop.body = merge(bodies, table, true);
        const auto* addresses = static_cast<const std::uint32_t* const*>(table.add(std::as_bytes(std::span(flags))));
        const Launch latch = program_->bind(QUADREL_KERNEL(latch_flags), {1, copying_threads}, addresses,
                                            static_cast<std::uint32_t>(flags.size()), gates, loop.flag);
        loop.start.parts.push_back(latch);
        loop.body.parts.push_back(latch);
    }
    table.upload();
    whole.queue = device_.record_loops(std::move(loops));
    return recordings_.emplace(std::move(key), std::move(whole)).first->second;
}

Launch Merger::merge(const std::vector<Layer>& layers, ArgumentTable& table, bool keeps_forks) {
    std::vector<std::vector<Launch>> by_class;
    for (const std::vector<Layer>& alike : classes_of(layers, have_one_form))
        by_class.push_back(merge_alike(alike, table, keeps_forks));

    // Members whose launches differ, as after a new plan, may each fill only a part of the device.
    const bool forks = keeps_forks && by_class.size() > 1;
    return in_sequence(join(std::move(by_class), forks));
}

std::vector<Launch> Merger::merge_alike(const std::vector<Layer>& alike, ArgumentTable& table, bool keeps_forks) {
    const Launch& model = *alike.front().launch;
    QUADREL_ASSERT(!model.host_callback);
    if (is_kernel(model)) return {device_.stack(alike, table)};
    if (is_opaque(model)) return {model};

    std::vector<std::vector<Launch>> branches;
    for (std::size_t part = 0; part < model.parts.size(); ++part) {
        std::vector<Layer> inner = alike;
        for (Layer& layer : inner) layer.launch = &layer.launch->parts[part];
        branches.push_back(merge(inner, table, keeps_forks).parts);
    }
    return join(std::move(branches), model.is_fork && keeps_forks);
}

std::vector<Launch> Merger::join(std::vector<std::vector<Launch>> branches, bool side_by_side) {
    if (side_by_side) return {device_.concurrently(std::move(branches))};
    std::vector<Launch> launches;
    for (std::vector<Launch>& branch : branches) std::ranges::move(branch, std::back_inserter(launches));
    return launches;
}

}  // namespace quadrel::device
