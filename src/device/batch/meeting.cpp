#include "device/batch/meeting.hpp"

#include <algorithm>
#include <utility>

#include "quadrel/error.hpp"

namespace quadrel::device {

class Meeting::MemberMemory final : public Memory {
public:
    MemberMemory(Meeting& meeting, std::size_t member, std::shared_ptr<Memory> memory)
        : meeting_(meeting), member_(member), memory_(std::move(memory)) {}

    void write(const void* source, std::size_t bytes) override {
        const auto* first = static_cast<const std::byte*>(source);
        meeting_.queues_[member_].emplace_back(Write{memory_, {first, first + bytes}});
    }

    void read(void* target, std::size_t bytes) const override {
        meeting_.queues_[member_].emplace_back(Read{memory_, {static_cast<std::byte*>(target), bytes}});
        meeting_.wait(member_);
    }

    void read_aside(void* target, std::size_t bytes) const override { memory_->read_aside(target, bytes); }
    [[nodiscard]] void* handle() const override { return memory_->handle(); }

private:
    Meeting& meeting_;
    std::size_t member_;
    std::shared_ptr<Memory> memory_;
};

class Meeting::MemberDevice final : public Device {
public:
    MemberDevice(Meeting& meeting, std::size_t member, Traits traits)
        : Device(std::move(traits)), meeting_(meeting), member_(member) {}

    [[nodiscard]] std::size_t free_bytes() const override { return meeting_.free_bytes_; }
    [[nodiscard]] bool runs_loops() const override { return meeting_.runs_loops_; }
    std::shared_ptr<Program> compile(const Source& source) override { return meeting_.compile(source); }
    std::unique_ptr<Timer> make_timer() override { throw RunError("a member of a batch has no timer of its own"); }

    Fourier plan_fourier(const FourierJob& job) override {
        const std::scoped_lock lock(meeting_.compiling_);
        return meeting_.device_->plan_fourier(job);
    }

    Launch concurrently(std::vector<std::vector<Launch>> branches) override {
        Launch fork = Device::concurrently(std::move(branches));
        fork.is_fork = true;
        return fork;
    }

    void run(const Launch& launch) override { meeting_.queues_[member_].emplace_back(launch); }

    std::function<void()> record(std::vector<Launch> launches) override {
        return record_loops({{in_sequence(std::move(launches))}});
    }

    std::function<void()> record_loops(std::vector<Loop> loops) override {
        return [this, recording = std::make_shared<const std::vector<Loop>>(std::move(loops))] {
            meeting_.queues_[member_].emplace_back(recording);
        };
    }

    void finish() override { meeting_.wait(member_); }
    void agree_on(std::span<double> guesses) override { meeting_.wait(member_, guesses); }

protected:
    std::shared_ptr<Memory> allocate_bytes(std::size_t bytes) override {
        return std::make_shared<MemberMemory>(meeting_, member_, meeting_.device_->allocate<std::byte>(bytes).memory());
    }

private:
    Meeting& meeting_;
    std::size_t member_;
};

Meeting::Meeting(std::shared_ptr<Device> device, std::size_t members)
    : device_(std::move(device)),
      runs_loops_(device_->runs_loops()),
      free_bytes_(device_->free_bytes()),
      merger_(*device_),
      queues_(members),
      seats_(members) {}

std::shared_ptr<Device> Meeting::make_device(std::size_t member) {
    Traits traits = device_->traits();
    traits.compute_units = std::max<std::size_t>(1, traits.compute_units / seats_.size());
    traits.stacks_launches = false;
    traits.layers = seats_.size();
    return std::make_shared<MemberDevice>(*this, member, std::move(traits));
}

/// Members share their programs, so that their launches have the same functions.
std::shared_ptr<Program> Meeting::compile(Source source) {
    std::vector<const char*> names;  // a source may give a file another name
    names.reserve(source.files.size());
    for (const SourceFile& file : source.files) names.push_back(file.name.data());
    source.is_stacked = true;
    const std::scoped_lock lock(compiling_);
    std::shared_ptr<Program>& program = programs_[{source.main, source.defines, std::move(names)}];
    if (!program) program = device_->compile(source);
    return program;
}

void Meeting::open() {
    const std::scoped_lock lock(mutex_);
    busy_ = seats_.size();
}

void Meeting::leave() {
    const std::scoped_lock lock(mutex_);
    if (--busy_ == 0) serve();
}

void Meeting::wait(std::size_t member, std::span<double> guesses) {
    Seat& seat = seats_[member];
    {
        const std::scoped_lock lock(mutex_);
        const bool is_open = busy_ > 0;
        seat.is_waiting = true;
        seat.guesses = guesses;
        if (!is_open || --busy_ == 0) serve();
        if (!is_open) busy_ = 0;
    }
    seat.bell.acquire();
    if (seat.failure) std::rethrow_exception(std::exchange(seat.failure, nullptr));
}

/// Those that wait for their orders come first. They may be on their way to agree too, as after an overflow.
void Meeting::serve() {
    std::vector<Seat*> served;
    for (Seat& seat : seats_) {
        if (seat.is_waiting && seat.guesses.empty()) served.push_back(&seat);
    }
    if (!served.empty()) {
        run_orders();
    } else {
        for (Seat& seat : seats_) {
            if (seat.is_waiting) served.push_back(&seat);
        }
        for (std::size_t k = 0; !served.empty() && k < served.front()->guesses.size(); ++k) {
            double sum = 0;
            for (const Seat* seat : served) sum += seat->guesses[k];
            for (const Seat* seat : served) seat->guesses[k] = sum / static_cast<double>(served.size());
        }
    }
    busy_ = served.size();
    for (Seat* seat : served) {
        seat->is_waiting = false;
        seat->bell.release();
    }
}

void Meeting::run_orders() {
    try {
        merger_.run(queues_);
    } catch (...) {
        for (Seat& seat : seats_) seat.failure = std::current_exception();
    }
    for (std::vector<Order>& queue : queues_) queue.clear();
}

}  // namespace quadrel::device
