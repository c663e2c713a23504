#include "md/run/workers.hpp"

#include <fmt/format.h>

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
#include "quadrel/error.hpp"
#include "quadrel/ranks.hpp"

namespace quadrel::md {
namespace {

ranks::Group* present_crew = &ranks::Group::alone();

/// MPI may have mapped its memory, and undoes that when it ends.
std::shared_ptr<device::Device> device_in_use;

Precision precision_of(const device::Choice& choice) {
    return choice.is_double() ? Precision::full : Precision::mixed;
}

/// Gives every rank the first one's options.
Options share_options(const Options& options) {
    std::string device = options.device.value_or("");
    std::string precision = options.precision.value_or("");
    std::optional<int> threads = options.threads;
    ranks::broadcast(crew(), device);
    ranks::broadcast(crew(), precision);
    ranks::broadcast(crew(), threads);
    return {device, precision, threads, {}};
}

/// Every rank must call this. One whose text is not that of the first throws InputError, and the first hears of it.
void require_same(const char* what, const std::string& own) {
    std::string of_first = own;
    ranks::broadcast(crew(), of_first);
    if (own != of_first) {
        throw InputError(fmt::format("{} {}, but on rank 0 {}. All ranks share one simulation; {}", what, own, of_first,
                                     ranks::how_to_run_apart));
    }
    ranks::sum(crew(), 0);  // so that the first rank waits for any objection
}

/// Ranks that start in different folders, or have disks of their own, find different files by the same name.
void require_same_file(const std::filesystem::path& path) {
    Checksum checksum;
    const bool is_there = checksum.add_from_file(path);
    require_same("the input is", fmt::format("{} ({})", path.string(), is_there ? checksum.text() : "no such file"));
}

/// Even of run files with the same contents, each has its own results folder, and only the first would get results.
void require_same_run_file(const std::filesystem::path& path) {
    std::error_code ignored;
    const bool is_there = exists(path, ignored);  // the name of a benchmark is no file
    require_same_file(is_there ? weakly_canonical(absolute(path).parent_path(), ignored) / path.filename() : path);
}

/// MPI waits for all ranks with no limit, and cannot tell a slow one from one that will never come.
std::unique_ptr<ranks::World> start_world_or_say_why_not() {
    constexpr std::chrono::seconds patience{20};
    std::future<void> reminder;
    std::promise<void> started;  // it is destroyed first on the way out, which ends the reminder's wait
    reminder =
        std::async(std::launch::async, [patience, ranks = ranks::launched_ranks(), start = started.get_future()] {
            if (start.wait_for(patience) == std::future_status::ready) return;
            fmt::print(stderr,
                       "note: still waiting for all {} ranks to start. If not every task of the job runs Quadrel: {}\n",
                       ranks, ranks::how_to_run_apart);
        });
    return ranks::start_world();
}

void follow_orders() {
    // A queue system signals every rank. The first saves a checkpoint then, for which it needs the others.
    for (const int signal : {SIGTERM, SIGINT}) std::signal(signal, SIG_IGN);
    RunSpec spec;
    std::optional<JointEngine> engine;
    for (Order order = await_order(crew()); order.verb != Verb::quit; order = await_order(crew())) {
        if (order.verb == Verb::read_input) {
            engine.reset();
            spec = read_with_crew(Reading{}, {});
        } else if (order.verb == Verb::start_engine) {
            const device::Choice choice = choose_for_rank(share_options({}));
            engine.emplace(crew(), choice.device(), precision_of(choice), spec.system, spec.state);
            spec = {};
        } else {
            device::with_threads_kept(*device_in_use, [&] { engine->obey(order); });
        }
    }
}

}  // namespace

ranks::Group& crew() {
    return *present_crew;
}

RunSpec read_with_crew(Reading reading, const std::string& subject, std::optional<std::uint64_t> drawn_seed) {
    give(crew(), {Verb::read_input});
    std::string name = subject;
    ranks::broadcast(crew(), reading);
    ranks::broadcast(crew(), name);
    if (!crew().is_alone()) require_same_run_file(name);
    RunSpec spec = reading == Reading::bench_subject
                       ? read_bench_subject(name, crew())
                       : read_run_file(name, drawn_seed, {crew(), reading == Reading::run_file});
    if (crew().is_alone()) return spec;

    // The first rank gives their number, which may differ too if one of them names others.
    std::size_t count = spec.files.size();
    ranks::broadcast(crew(), count);
    for (std::size_t k = 1; k < count; ++k) require_same_file(k < spec.files.size() ? spec.files[k] : "");
    return spec;
}

RunSpec read_with_crew(const Input& input, std::optional<std::uint64_t> drawn_seed) {
    if (crew().is_alone()) return read_input(input, drawn_seed);
    if (input.text || input.atoms) throw InputError("on several ranks, the input must be in files");
    return read_with_crew(Reading::run_file, input.run_file, drawn_seed);
}

device::Choice choose_for_rank(Options options) {
    const ranks::Seat& seat = crew().seat();
    if (!options.threads && seat.threads > 0) options.threads = seat.threads;
    device::Choice choice(options, seat.local_rank);
    if (!crew().is_alone()) device_in_use = choice.device();
    return choice;
}

std::unique_ptr<Engine> start_with_crew(const RunSpec& spec, const device::Choice& choice, const Options& options) {
    if (crew().is_alone()) {
        return choice.is_reference()
                   ? make_reference_engine(spec.system, spec.state)
                   : make_device_engine(choice.device(), precision_of(choice), spec.system, spec.state);
    }
    if (choice.is_reference()) throw InputError("the reference runs on one rank only; choose another device");

    // All ranks take the same back end, so that they plan alike.
    const std::string name = choice.device_name();
    give(crew(), {Verb::start_engine});
    share_options({choice.device_was_named() ? *options.device : name.substr(0, name.find(':')),
                   choice.precision_name(),
                   options.threads,
                   {}});
    return std::make_unique<JointEngine>(crew(), choice.device(), precision_of(choice), spec.system, spec.state);
}

}  // namespace quadrel::md

int quadrel::on_all_ranks(const std::function<int()>& program, const std::vector<std::string>& arguments) {
    if (ranks::launched_ranks() == 1) return program();
    std::unique_ptr<ranks::World> world = md::start_world_or_say_why_not();
    md::present_crew = world.get();
    try {
        md::require_same("the arguments are", fmt::format("`{}`", fmt::join(arguments, " ")));
        if (!world->is_first()) {
            md::follow_orders();
        } else if (const int status = program(); status != 0) {
            world->abort(status);
        } else {
            md::give(*world, {md::Verb::quit});
        }
    } catch (const std::exception& error) {
        if (!world->is_first()) world->hand_over(error);
        fmt::print(stderr, "error: {}\n", error.what());
        world->abort(dynamic_cast<const InputError*>(&error) != nullptr ? 2 : 1);
    }
    md::present_crew = &ranks::Group::alone();
    world.reset();
    md::device_in_use.reset();
    return 0;
}
