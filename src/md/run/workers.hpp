#pragma once

#include <memory>
#include <optional>
#include <string>

#include "comm/communicator.hpp"
#include "device/choice.hpp"
#include "md/input/run_spec.hpp"

namespace quadrel::md {

/// The ranks within `on_all_ranks`, and otherwise this process alone. The functions below are for the first.
comm::Communicator& all_ranks();

enum class Reading {
    run_file,        ///< of a lattice, a rank may get only its share of the state
    whole_run_file,  ///< it never does
    bench_subject,
};

/// Has every rank read the same input.
RunSpec read_on_all_ranks(Reading reading, const std::string& subject, std::optional<std::uint64_t> drawn_seed = {});
RunSpec read_on_all_ranks(const Input& input, std::optional<std::uint64_t> drawn_seed = {});

/// What `options` ask for, with this rank's own GPU or share of the cores.
device::Choice choose_for_rank(Options options);

/// Starts an engine for the input that was read last. `options` are those that `choice` was made from.
std::unique_ptr<Engine> start_on_all_ranks(const RunSpec& spec, const device::Choice& choice, const Options& options);

}  // namespace quadrel::md
