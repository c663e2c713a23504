#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/output_file.hpp"

namespace quadrel::md {

/// The state that `state` may exchange with in this round, counted from 1. Rounds take the pairs 0-1, 2-3 ... and 1-2,
/// 3-4 ... in turn, which carries walkers through the set faster than a choice at random (Lingenheil et al., Chem.
/// Phys. Lett. 478, 80). Two replicas alone are partners in every round.
std::optional<std::size_t> neighbour_in_round(std::size_t round, std::size_t state, std::size_t count);

/// What the exchanges of a set of replicas have done so far. A *state* is a replica's place in the set, with its
/// temperature and its folder. A *walker* is a configuration that moves from state to state, and has the number of the
/// one that it started in.
struct ExchangeRecord {
    ExchangeRecord() = default;
    explicit ExchangeRecord(std::size_t replicas);

    /// Counts an attempt between the states `lower` and `lower` + 1.
    void count(std::size_t lower, bool is_accepted);

    /// The share of the attempts of each pair of neighbours; zero for a pair that has had none.
    [[nodiscard]] std::vector<double> acceptance() const;

    std::vector<std::size_t> walkers;  ///< by state
    std::vector<std::int64_t> attempts;
    std::vector<std::int64_t> accepted;

    /// By walker, how often it has reached an end of the set in turn, counted from its first time in the lowest state.
    /// So 3 is its first round trip.
    std::vector<std::int64_t> turns;

    [[nodiscard]] std::vector<std::int64_t> round_trips() const;
};

/// exchange.json: the record at the last step for which every replica has a checkpoint.
struct ExchangeCheckpoint {
    std::int64_t step = -1;  ///< -1 before the first
    std::int64_t earlier_step = -1;
    FileMark rows{};  ///< of exchange.csv
    ExchangeRecord record;

    [[nodiscard]] std::string to_text() const;

    /// Throws InputError, naming `source`, unless `text` is what `to_text` gives for so many replicas.
    static ExchangeCheckpoint from_text(const std::string& text, std::size_t replicas,
                                        const std::filesystem::path& source);
};

}  // namespace quadrel::md
