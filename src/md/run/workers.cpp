#include "md/run/workers.hpp"

#include <fmt/format.h>
#include <malloc.h>

#include <chrono>
#include <csignal>
#include <future>

#include "comm/world.hpp"
#include "device/cpu/threads.hpp"
#include "md/engine/driver/device_engine.hpp"
#include "md/engine/driver/distributed_engine.hpp"
#include "md/input/bench_cases.hpp"
#include "md/output/checksum.hpp"
#include "md/reference/reference_engine.hpp"
#include "md/run/replicas/set_runner.hpp"
#include "quadrel/error.hpp"
#include "quadrel/ranks.hpp"

namespace quadrel::md {
namespace {

comm::Communicator* world_ranks = &comm::Communicator::alone();
comm::Communicator* present_ranks = world_ranks;  ///< the same, unless they work apart

/// Keeps the device alive until MPI has ended: MPI may have mapped the device's memory, and undoes that at its end.
std::shared_ptr<device::Device> device_in_use;

Precision precision_of(const device::Choice& choice) {
    return choice.is_double() ? Precision::fp64 : Precision::mixed;
}

/// Every rank must call this. A rank whose text differs from rank 0's throws InputError, which is handed to rank 0.
void require_same(const char* what, const std::string& own) {
    std::string of_first = own;
    comm::broadcast(all_ranks(), of_first);
    if (own != of_first) {
        throw InputError(fmt::format("{} {}, but on rank 0 {}. All ranks share one simulation; {}", what, own, of_first,
                                     comm::how_to_run_apart));
    }
    comm::sum(all_ranks(), 0);  // the allreduce makes rank 0 wait for any objection
}

/// Ranks that start in different folders, or have disks of their own, find different files by the same name.
void require_same_file(const std::filesystem::path& path) {
    Checksum checksum;
    const bool is_there = checksum.add_from_file(path);
    require_same("the input is", fmt::format("{} ({})", path.string(), is_there ? checksum.text() : "no such file"));
}

/// Compares the run file's full path as well as its contents. Two run files with the same contents each have their own
/// results folder, and only rank 0's would get results.
void require_same_run_file(const std::filesystem::path& path) {
    std::error_code ignored;
    const bool is_there = exists(path, ignored);  // the name of a benchmark is no file
    require_same_file(is_there ? weakly_canonical(absolute(path).parent_path(), ignored) / path.filename() : path);
}

/// Starts MPI, and prints a note if that takes long. MPI waits for all ranks with no limit, and cannot tell a slow rank
/// from one that will never come.
std::unique_ptr<comm::WorldCommunicator> start_world_or_say_why_not() {
    constexpr std::chrono::seconds patience{20};
    std::future<void> reminder;
    std::promise<void> started;  // it is destroyed first on the way out, which ends the reminder's wait
    reminder = std::async(std::launch::async, [patience, ranks = comm::launched_ranks(), start = started.get_future()] {
        if (start.wait_for(patience) == std::future_status::ready) return;
        fmt::print(stderr,
                   "note: still waiting for all {} ranks to start. If not every task of the job runs Quadrel: {}\n",
                   ranks, comm::how_to_run_apart);
    });
    return comm::start_world();
}

/// What every rank but rank 0 does: it carries out rank 0's commands until it is told to quit.
void worker_loop() {
    // A queue system signals every rank. Rank 0 then saves a checkpoint, for which it needs the workers alive.
    for (const int signal : {SIGTERM, SIGINT}) std::signal(signal, SIG_IGN);
    RunSpec spec;
    std::optional<DistributedEngine> engine;
    for (Command command = await_command(all_ranks()); command.operation != Operation::quit;
         command = await_command(all_ranks())) {
        if (command.operation == Operation::read_input) {
            engine.reset();
            spec = read_on_all_ranks(Reading{}, {}, {});
        } else if (command.operation == Operation::start_engine) {
            const device::Choice choice = choose_for_rank(share_options({}));
            engine.emplace(all_ranks(), choice.device(), precision_of(choice), spec.system, spec.state);
            spec = {};
            malloc_trim(0);  // the whole input lay in many small blocks, which the allocator would keep
        } else if (command.operation == Operation::run_replicas) {
            run_share_of_replicas();
        } else {
            device::with_threads_kept(*device_in_use, [&] { engine->dispatch(command); });
        }
    }
}

}  // namespace

comm::Communicator& all_ranks() {
    return *present_ranks;
}

Options share_options(const Options& options) {
    std::string device = options.device.value_or("");
    std::string precision = options.precision.value_or("");
    std::optional<int> threads = options.threads;
    comm::broadcast(all_ranks(), device);
    comm::broadcast(all_ranks(), precision);
    comm::broadcast(all_ranks(), threads);
    std::size_t count = options.assignments.size();
    comm::broadcast(all_ranks(), count);
    Options shared{device, precision, threads, options.log, options.assignments};
    shared.assignments.resize(count);
    for (std::string& assignment : shared.assignments) comm::broadcast(all_ranks(), assignment);
    return shared;
}

Options options_for_all_ranks(const device::Choice& choice, Options options) {
    const std::string name = choice.device_name();
    if (!choice.device_was_named()) options.device = name.substr(0, name.find(':'));
    options.precision = choice.precision_asked_for();
    return options;
}

RanksApart::RanksApart() : ranks_(*std::exchange(present_ranks, &comm::Communicator::alone())) {}

RanksApart::~RanksApart() {
    present_ranks = &ranks_;
}

RunSpec read_on_all_ranks(Reading reading, const std::string& subject, const Amendments& amendments) {
    broadcast_command(all_ranks(), {Operation::read_input});
    std::string name = subject;
    comm::broadcast(all_ranks(), reading);
    comm::broadcast(all_ranks(), name);
    Amendments shared = amendments;
    std::size_t assignments = shared.assignments.size();
    comm::broadcast(all_ranks(), assignments);
    shared.assignments.resize(assignments);
    for (std::string& assignment : shared.assignments) comm::broadcast(all_ranks(), assignment);
    if (!all_ranks().is_alone()) require_same_run_file(name);
    RunSpec spec = reading == Reading::bench_subject
                       ? read_bench_subject(name, shared, all_ranks())
                       : read_run_file(name, shared, {all_ranks(), reading == Reading::run_file});
    if (all_ranks().is_alone()) return spec;

    // The other input files must match too. Rank 0 gives their number, which may itself differ between ranks if one
    // file names others.
    std::size_t count = spec.files.size();
    comm::broadcast(all_ranks(), count);
    for (std::size_t k = 1; k < count; ++k) require_same_file(k < spec.files.size() ? spec.files[k] : "");
    return spec;
}

RunSpec read_on_all_ranks(const Input& input, const Amendments& amendments) {
    if (all_ranks().is_alone()) return read_input(input, amendments);
    if (input.text || input.atoms || input.force) throw InputError("on several ranks, the input must be in files");
    return read_on_all_ranks(Reading::run_file, input.run_file, amendments);
}

device::Choice choose_for_rank(Options options) {
    const comm::NodeShare& node_share = world_ranks->node_share();
    if (!options.threads && node_share.threads > 0) options.threads = node_share.threads;
    device::Choice choice(options, node_share.local_rank);
    if (!all_ranks().is_alone()) device_in_use = choice.device();
    return choice;
}

std::unique_ptr<Engine> start_on_all_ranks(const RunSpec& spec, const device::Choice& choice, const Options& options) {
    if (all_ranks().is_alone()) {
        return choice.is_reference()
                   ? make_reference_engine(spec.system, spec.state)
                   : make_device_engine(choice.device(), precision_of(choice), spec.system, spec.state);
    }
    if (choice.is_reference()) throw InputError("the reference runs on one rank only; choose another device");

    broadcast_command(all_ranks(), {Operation::start_engine});
    Options shared = options_for_all_ranks(choice, options);
    shared.precision = choice.precision_name();
    share_options(shared);
    return std::make_unique<DistributedEngine>(all_ranks(), choice.device(), precision_of(choice), spec.system,
                                               spec.state);
}

}  // namespace quadrel::md

int quadrel::on_all_ranks(const std::function<int()>& program, const std::vector<std::string>& arguments) {
    if (comm::launched_ranks() == 1) return program();
    std::unique_ptr<comm::WorldCommunicator> world = md::start_world_or_say_why_not();
    md::present_ranks = md::world_ranks = world.get();

    // A rank's large arrays come and go with its atoms. With a mapping for each, what is freed or never touched takes
    // no memory. That saves a tenth of a rank's in dhfr27.
    constexpr int least_mapped_bytes = 1 << 20;
    mallopt(M_MMAP_THRESHOLD, least_mapped_bytes);
    mallopt(M_TRIM_THRESHOLD, 8 * least_mapped_bytes);
    try {
        md::require_same("the arguments are", fmt::format("`{}`", fmt::join(arguments, " ")));
        if (!world->is_first()) {
            md::worker_loop();
        } else if (const int status = program(); status != 0) {
            world->abort(status);
        } else {
            md::broadcast_command(*world, {md::Operation::quit});
        }
    } catch (const std::exception& error) {
        if (!world->is_first()) world->hand_over(error);
        fmt::print(stderr, "error: {}\n", error.what());
        world->abort(dynamic_cast<const InputError*>(&error) != nullptr ? 2 : 1);
    }
    md::present_ranks = md::world_ranks = &comm::Communicator::alone();
    world.reset();
    md::device_in_use.reset();
    return 0;
}
