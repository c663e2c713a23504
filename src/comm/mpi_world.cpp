#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdlib>
#include <map>
#include <new>
#include <thread>
#include <type_traits>

#include "comm/mpi_library.hpp"
#include "comm/world.hpp"
#include "quadrel/error.hpp"

namespace quadrel::comm {
namespace {

enum Tag { data_tag, failure_tag };

/// MPI's counts are ints, so a longer message goes in pieces of this many bytes.
constexpr std::size_t longest_piece = std::size_t{1} << 30;

/// An error on its way from another rank to the first.
struct Failure {
    bool is_input_error = false;
    std::array<char, 4000> text{};
};

/// The communicator over MPI_COMM_WORLD. Its messages and collectives use MPI's non-blocking calls, and block only in
/// `wait`, where the first rank also listens for a failure. So one rank's error never leaves the others waiting. Errors
/// of MPI itself end the job, which is MPI's default.
template <class Family>
class MpiWorld final : public WorldCommunicator {
public:
    explicit MpiWorld(const SharedLibrary& library) : mpi_(library) {
        int granted = 0;
        mpi_.MPI_Init_thread(nullptr, nullptr, mpi_.thread_funneled, &granted);
        mpi_.MPI_Comm_rank(mpi_.world, &rank_);
        mpi_.MPI_Comm_size(mpi_.world, &size_);
        if (size_ != launched_ranks()) {
            throw InputError(
                fmt::format("the launcher started {} ranks, and {} sees {}. Use that library's own launcher, or name "
                            "the launcher's family with QUADREL_MPI=openmpi or mpich; or {}",
                            launched_ranks(), Family::name, size_, how_to_run_apart));
        }
        if (is_first()) {
            mpi_.MPI_Irecv(&failure_, sizeof failure_, mpi_.byte, Family::any_source, failure_tag, mpi_.world,
                           &failure_request_);
        }
        node_share_ = find_node_share(*this);
    }

    ~MpiWorld() override {
        if (is_first() && !has_failure()) {
            mpi_.MPI_Cancel(&failure_request_);
            has_failure();  // frees the request
        }
        if constexpr (std::is_same_v<Family, Mpich>) let_connections_settle();
        mpi_.MPI_Finalize();
    }

    [[noreturn]] void hand_over(const std::exception& error) override {
        const bool lacks_memory = dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
        failure_.is_input_error = lacks_memory || dynamic_cast<const InputError*>(&error) != nullptr;
        fmt::format_to_n(failure_.text.data(), failure_.text.size() - 1, "on rank {}: {}", rank_,
                         lacks_memory ? "out of memory" : error.what());
        const Ticket ticket = new_ticket();
        mpi_.MPI_Isend(&failure_, sizeof failure_, mpi_.byte, 0, failure_tag, mpi_.world, new_request(ticket));

        // Wait on a receive that nothing answers, so that MPI goes on delivering until the job is ended.
        mpi_.MPI_Irecv(nullptr, 0, mpi_.byte, 0, failure_tag, mpi_.world, new_request(ticket));
        wait(ticket);
        abort(1);
    }

    [[noreturn]] void abort(int status) override {
        // MPICH's launcher drops the output that it has not yet passed on when it hears of an abort.
        std::this_thread::sleep_for(std::chrono::milliseconds(100));
        mpi_.MPI_Abort(mpi_.world, status);
        std::_Exit(status);
    }

    [[nodiscard]] const char* library_name() const override { return Family::name; }
    [[nodiscard]] bool takes_cuda_memory() const override { return mpi_.takes_cuda_memory(); }

    Ticket start(std::span<const Message> sends, std::span<const Message> receives) override {
        const Ticket ticket = new_ticket();
        for (const Message& message : receives) {
            in_pieces(message.data, message.bytes, [&](void* data, int bytes) {
                mpi_.MPI_Irecv(data, bytes, mpi_.byte, message.peer, data_tag, mpi_.world, new_request(ticket));
            });
        }
        for (const Message& message : sends) {
            in_pieces(message.data, message.bytes, [&](void* data, int bytes) {
                mpi_.MPI_Isend(data, bytes, mpi_.byte, message.peer, data_tag, mpi_.world, new_request(ticket));
                if (message.peer == rank_) return;
                traffic_.bytes += bytes;
                traffic_.messages += 1;
            });
        }
        return ticket;
    }

    /// This polls, where MPI_Wait would do, so that it can give way to other ranks on the same core. MPICH's own wait
    /// does not, and each message would then take a time slice of the scheduler.
    void wait(Ticket ticket) override {
        constexpr int polls_between_yields = 16;
        for (Handle& request : requests_[ticket]) {
            for (int polls = 1; !is_done(request); ++polls) {
                if (polls % polls_between_yields != 0) continue;
                throw_if_failed();
                std::this_thread::yield();
            }
        }
        requests_.erase(ticket);
    }

    Ticket start_minima(std::span<const std::int64_t> own, std::span<std::int64_t> minima) override {
        return start_allreduce(own, minima, mpi_.int64, mpi_.least);
    }

    void allreduce_sum(std::span<double> values) override { combine(values, mpi_.fp64, mpi_.sum); }
    void allreduce_sum(std::span<std::int64_t> values) override { combine(values, mpi_.int64, mpi_.sum); }
    void allreduce_min(std::span<std::int64_t> values) override { combine(values, mpi_.int64, mpi_.least); }

    std::vector<std::uint64_t> alltoall_counts(std::vector<std::uint64_t> counts) override {
        std::vector<std::uint64_t> taken(counts.size());
        const Ticket ticket = new_collective(std::span(counts).size_bytes());
        mpi_.MPI_Ialltoall(counts.data(), 1, mpi_.int64, taken.data(), 1, mpi_.int64, mpi_.world, new_request(ticket));
        wait(ticket);
        return taken;
    }

    void broadcast_bytes(std::span<std::byte> bytes) override {
        const Ticket ticket = new_collective(bytes.size());
        in_pieces(bytes.data(), bytes.size(), [&](void* data, int count) {
            mpi_.MPI_Ibcast(data, count, mpi_.byte, 0, mpi_.world, new_request(ticket));
        });
        wait(ticket);
    }

private:
    using Handle = typename Family::Handle;

    static void in_pieces(void* data, std::size_t bytes, const auto& use) {
        for (std::size_t done = 0; done < bytes; done += longest_piece)
            use(static_cast<std::byte*>(data) + done, static_cast<int>(std::min(longest_piece, bytes - done)));
    }

    template <class T>
    Ticket start_allreduce(std::span<const T> own, std::span<T> results, Handle type, Handle operation) {
        const Ticket ticket = new_collective(results.size_bytes());
        in_pieces(results.data(), results.size_bytes(), [&](void* data, int bytes) {
            mpi_.MPI_Iallreduce(own.data() + (static_cast<T*>(data) - results.data()), data,
                                bytes / static_cast<int>(sizeof(T)), type, operation, mpi_.world, new_request(ticket));
        });
        return ticket;
    }

    template <class T>
    void combine(std::span<T> values, Handle type, Handle operation) {
        // The values are copied because, with MPI_IN_PLACE, Open MPI would pass whole arrays up and down a tree, and
        // not pieces round a ring.
        const std::vector<T> own(values.begin(), values.end());
        wait(start_allreduce<T>(own, values, type, operation));
    }

    /// MPICH 4.0 over UCX and TCP can hang in MPI_Finalize: a rank that has gone on to the launcher's barrier no longer
    /// answers one that is still closing its connections. That is avoided if all ranks begin at the same moment, with
    /// no message under way. So they meet here, and pause.
    void let_connections_settle() noexcept {
        const std::int64_t nothing = 0;
        std::int64_t result = 0;
        Handle request{};
        mpi_.MPI_Iallreduce(&nothing, &result, 1, mpi_.int64, mpi_.least, mpi_.world, &request);
        while (!is_done(request)) std::this_thread::yield();
        std::this_thread::sleep_for(std::chrono::milliseconds(100));
    }

    Ticket new_ticket() {
        if (has_failed_) throw_if_failed();
        return ++tickets_;
    }

    Ticket new_collective(std::size_t bytes) {
        traffic_.collective_bytes += bytes;
        traffic_.collectives += 1;
        return new_ticket();
    }

    Handle* new_request(Ticket ticket) { return &requests_[ticket].emplace_back(); }

    bool is_done(Handle& request) const {
        int done = 0;
        mpi_.MPI_Test(&request, &done, mpi_.ignored_status);
        return done != 0;
    }

    bool has_failure() { return has_failed_ = has_failed_ || is_done(failure_request_); }

    void throw_if_failed() {
        if (!is_first() || !has_failure()) return;
        if (failure_.is_input_error) throw InputError(failure_.text.data());
        throw RunError(failure_.text.data());
    }

    Mpi<Family> mpi_;
    Failure failure_;
    Handle failure_request_{};  ///< the first rank's receive of `failure_`
    bool has_failed_ = false;   ///< whether that has arrived
    Ticket tickets_ = 0;
    std::map<Ticket, std::vector<Handle>> requests_;  ///< of the operations that are under way
};

}  // namespace

std::unique_ptr<WorldCommunicator> start_world() {
    const Families families = launcher_families();
    const std::string open_mpi = "libmpi.so.40";
    std::vector<std::string> names;
    if (families.open_mpi) names.push_back(open_mpi);
    if (families.mpich) names.insert(names.end(), {"libmpi.so.12", "libmpich.so.12", "libmpi_cray.so.12"});
    const SharedLibrary library(
        names,
        fmt::format("add the folder of the launcher's {} to LD_LIBRARY_PATH; or {}",
                    families.open_mpi ? (families.mpich ? "MPI" : OpenMpi::name) : Mpich::name, how_to_run_apart));
    if (library.name() == open_mpi) return std::make_unique<MpiWorld<OpenMpi>>(library);
    return std::make_unique<MpiWorld<Mpich>>(library);
}

}  // namespace quadrel::comm
