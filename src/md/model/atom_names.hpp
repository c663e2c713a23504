#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "md/model/labels.hpp"

namespace quadrel::md {

/// As much of some Labels as a message needs, in a seventh of their memory, for whatever must keep its own copy.
class AtomNames {
public:
    AtomNames() = default;
    explicit AtomNames(const Labels& labels);

    /// As `Labels::describe`.
    [[nodiscard]] std::string describe(std::uint32_t id) const;

private:
    using Names = std::pair<std::string, std::string>;  ///< of an atom and of its residue

    std::vector<Names> distinct_;
    std::vector<std::uint32_t> names_;     ///< by id, an index into `distinct_`
    std::vector<std::uint32_t> residues_;  ///< by id, an index into `residue_numbers_`
    std::vector<std::int64_t> residue_numbers_;
};

}  // namespace quadrel::md
