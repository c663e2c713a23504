#pragma once

#include <memory>
#include <numeric>
#include <vector>

#include "comm/communicator.hpp"
#include "device/device.hpp"

namespace quadrel::md {

/// Items that lie rank by rank. Those for this rank itself come last.
struct Bundle {
    std::vector<std::uint64_t> counts;  ///< by rank; zero for this one
    std::size_t own = 0;

    [[nodiscard]] std::size_t foreign() const { return std::reduce(counts.begin(), counts.end()); }
};

template <class Letter>
struct Mail {
    device::Buffer<Letter> outbox;
    device::Buffer<Letter> inbox;
    Bundle sent;
    Bundle received;  ///< a rank's letters to itself stay in the outbox
};

/// Carries device memory between ranks: as it lies if MPI can reach it, and else through pinned memory.
class Courier {
public:
    Courier(device::Device& device, ranks::Group& group);

    /// Runs a kernel with POST_PARAMETERS, which `bind` is given the arguments for, and delivers its letters.
    template <class Letter>
    void post(Mail<Letter>& mail, const auto& bind) {
        make_room(mail.outbox, 1);
        cursors_.write(std::vector<std::uint32_t>(cursors_.size()));
        device_.run(bind(cursors_, mail.outbox, 0));
        mail.sent = place_cursors();
        make_room(mail.outbox, mail.sent.foreign() + mail.sent.own);
        device_.run(bind(cursors_, mail.outbox, 1));

        mail.received = {group_.trade_counts(mail.sent.counts)};
        make_room(mail.inbox, mail.received.foreign());
        start({mail.outbox.memory().get(), mail.sent}, {mail.inbox.memory().get(), mail.received}, sizeof(Letter));
        finish();
    }

    struct Load {
        device::Memory* memory;
        const Bundle& bundle;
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
    class Stage {
    public:
        std::byte* reserve(device::Device& device, std::size_t bytes);
        [[nodiscard]] std::byte* data() const { return data_.get(); }

    private:
        std::shared_ptr<std::byte[]> data_;
        std::size_t bytes_ = 0;
    };

    /// Reads the counts, and sets each cursor to the first place of its rank.
    Bundle place_cursors();

    device::Device& device_;
    ranks::Group& group_;
    bool is_direct_;
    device::Buffer<std::uint32_t> cursors_;
    Stage outgoing_;
    Stage incoming_;
    device::Memory* target_ = nullptr;  ///< of `incoming_`
    std::size_t incoming_bytes_ = 0;
};

}  // namespace quadrel::md
