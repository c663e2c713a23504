// Running on several MPI ranks. Only rank 0 runs the user's program. The other ranks are workers: they wait in a loop
// for rank 0's commands to read the input, to start an engine, and to do their share of each of the engine's
// operations.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "comm/communicator.hpp"
#include "device/choice.hpp"
#include "md/input/run_spec.hpp"

namespace quadrel::md {

/// The communicator of all ranks within `on_all_ranks`, and otherwise of this process alone. The program on rank 0
/// calls the functions below, and the workers join in on its command.
comm::Communicator& all_ranks();

/// While this lives, each rank has simulations of its own, and `all_ranks` is that rank alone.
class RanksApart {
public:
    RanksApart();
    RanksApart(const RanksApart&) = delete;
    RanksApart& operator=(const RanksApart&) = delete;
    ~RanksApart();

    [[nodiscard]] comm::Communicator& ranks() const { return ranks_; }

private:
    comm::Communicator& ranks_;
};

/// `options`, which `choice` was made from, with nothing left to choose but a rank's own GPU. So all ranks take the
/// same back end, and plan alike.
Options options_for_all_ranks(const device::Choice& choice, Options options);

/// Gives every rank the options of rank 0, but for the log.
Options share_options(const Options& options);

/// What the `subject` of `read_on_all_ranks` names, and how much of the state a rank needs.
enum class Reading {
    run_file,        ///< a run file; of a lattice, a rank may get only its share of the state
    whole_run_file,  ///< a run file, of which every rank gets the whole state
    bench_subject,
};

/// Has every rank read the input for itself. Throws InputError if the ranks find different files.
RunSpec read_on_all_ranks(Reading reading, const std::string& subject, const Amendments& amendments);
RunSpec read_on_all_ranks(const Input& input, const Amendments& amendments);

/// The device that `options` ask for, with this rank's own GPU or share of the node's cores.
device::Choice choose_for_rank(Options options);

/// Starts an engine for the input that was read last. `options` are those that `choice` was made from.
std::unique_ptr<Engine> start_on_all_ranks(const RunSpec& spec, const device::Choice& choice, const Options& options);

}  // namespace quadrel::md
