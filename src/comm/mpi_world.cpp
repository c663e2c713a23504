#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <new>

#include "comm/open_mpi.hpp"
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
class MpiWorld final : public WorldCommunicator {
public:
    MpiWorld() {
        int granted = 0;
        mpi_.MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &granted);
        mpi_.MPI_Comm_rank(mpi_.world, &rank_);
        mpi_.MPI_Comm_size(mpi_.world, &size_);
        if (size_ != launched_ranks()) {
            throw InputError(fmt::format(
                "the launcher started {} ranks, and Open MPI sees {}. Use Open MPI's mpirun or srun --mpi=pmix; or {}",
                launched_ranks(), size_, how_to_run_apart));
        }
        if (is_first()) {
            mpi_.MPI_Irecv(&failure_, sizeof failure_, mpi_.byte, MPI_ANY_SOURCE, failure_tag, mpi_.world,
                           requests_.data());
        }
        node_share_ = find_node_share(*this);
    }

    ~MpiWorld() override {
        if (requests_.front() != mpi_.no_request) mpi_.MPI_Cancel(requests_.data());
        mpi_.MPI_Finalize();
    }

    [[noreturn]] void hand_over(const std::exception& error) override {
        const bool lacks_memory = dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
        failure_.is_input_error = lacks_memory || dynamic_cast<const InputError*>(&error) != nullptr;
        fmt::format_to_n(failure_.text.data(), failure_.text.size() - 1, "on rank {}: {}", rank_,
                         lacks_memory ? "out of memory" : error.what());
        mpi_.MPI_Send(&failure_, sizeof failure_, mpi_.byte, 0, failure_tag, mpi_.world);

        // Wait on a receive that nothing answers, so that MPI goes on delivering until the job is ended.
        mpi_.MPI_Irecv(nullptr, 0, mpi_.byte, 0, failure_tag, mpi_.world, new_request());
        wait();
        abort(1);
    }

    [[noreturn]] void abort(int status) override {
        mpi_.MPI_Abort(mpi_.world, status);
        std::_Exit(status);
    }

    /// The query alone is not enough: Open MPI 4 says yes if it was built with CUDA support, even if that support is
    /// switched off, as it is in conda's build.
    [[nodiscard]] bool takes_cuda_memory() const override {
        return mpi_.MPIX_Query_cuda_support() != 0 && *mpi_.library.find<const bool*>("opal_cuda_support");
    }

    void start(std::span<const Message> sends, std::span<const Message> receives) override {
        for (const Message& message : receives) {
            in_pieces(message.data, message.bytes, [&](void* data, int bytes) {
                mpi_.MPI_Irecv(data, bytes, mpi_.byte, message.peer, data_tag, mpi_.world, new_request());
            });
        }
        for (const Message& message : sends) {
            in_pieces(message.data, message.bytes, [&](void* data, int bytes) {
                mpi_.MPI_Isend(data, bytes, mpi_.byte, message.peer, data_tag, mpi_.world, new_request());
                traffic_.bytes += bytes;
                traffic_.messages += 1;
            });
        }
    }

    void wait() override {
        for (std::size_t left = requests_.size() - 1; left > 0; --left) {
            throw_if_failed();
            int done = 0;
            mpi_.MPI_Waitany(static_cast<int>(requests_.size()), requests_.data(), &done, MPI_STATUS_IGNORE);
        }
        throw_if_failed();
        requests_.resize(1);
    }

    void allreduce_sum(std::span<double> values) override { combine(values, mpi_.fp64, mpi_.sum); }
    void allreduce_sum(std::span<float> values) override { combine(values, mpi_.fp32, mpi_.sum); }
    void allreduce_sum(std::span<std::int64_t> values) override { combine(values, mpi_.int64, mpi_.sum); }
    void allreduce_min(std::span<std::int64_t> values) override { combine(values, mpi_.int64, mpi_.least); }

    std::vector<std::uint64_t> alltoall_counts(std::vector<std::uint64_t> counts) override {
        std::vector<std::uint64_t> taken(counts.size());
        mpi_.MPI_Ialltoall(counts.data(), 1, mpi_.int64, taken.data(), 1, mpi_.int64, mpi_.world, new_request());
        end_collective(std::span(counts).size_bytes());
        return taken;
    }

    void broadcast_bytes(std::span<std::byte> bytes) override {
        in_pieces(bytes.data(), bytes.size(), [&](void* data, int count) {
            mpi_.MPI_Ibcast(data, count, mpi_.byte, 0, mpi_.world, new_request());
        });
        end_collective(bytes.size());
    }

private:
    static void in_pieces(void* data, std::size_t bytes, const auto& use) {
        for (std::size_t done = 0; done < bytes; done += longest_piece)
            use(static_cast<std::byte*>(data) + done, static_cast<int>(std::min(longest_piece, bytes - done)));
    }

    template <class T>
    void combine(std::span<T> values, MPI_Datatype type, MPI_Op operation) {
        // The values are copied because, with MPI_IN_PLACE, Open MPI would pass whole arrays up and down a tree, and
        // not pieces round a ring.
        const std::vector<T> own(values.begin(), values.end());
        in_pieces(values.data(), values.size_bytes(), [&](void* data, int bytes) {
            mpi_.MPI_Iallreduce(own.data() + (static_cast<T*>(data) - values.data()), data,
                                bytes / static_cast<int>(sizeof(T)), type, operation, mpi_.world, new_request());
        });
        end_collective(values.size_bytes());
    }

    void end_collective(std::size_t bytes) {
        traffic_.collective_bytes += bytes;
        traffic_.collectives += 1;
        wait();
    }

    MPI_Request* new_request() {
        throw_if_failed();
        return &requests_.emplace_back();
    }

    void throw_if_failed() const {
        if (!is_first() || requests_.front() != mpi_.no_request) return;
        if (failure_.is_input_error) throw InputError(failure_.text.data());
        throw RunError(failure_.text.data());
    }

    OpenMpi mpi_;
    Failure failure_;
    std::vector<MPI_Request> requests_{mpi_.no_request};  ///< the first is rank 0's receive of a Failure
};

}  // namespace

std::unique_ptr<WorldCommunicator> start_world() {
    return std::make_unique<MpiWorld>();
}

}  // namespace quadrel::comm
