#pragma once

#include <array>
#include <vector>

#include "md/engine/decomposition/home_table.hpp"
#include "md/engine/forces/bonded/term_table.hpp"

namespace quadrel::md {

/// The terms that start with a rank's residents. Only the atoms that they name have rows of slots.
struct ResidentTerms : TermList {
    std::vector<std::uint32_t> member_rows;
    std::vector<std::uint32_t> row_ids;
};

/// A system's bonded terms on several ranks, each at the home of its first atom.
class SharedTerms {
public:
    SharedTerms(comm::Communicator& communicator, std::size_t id_count, const TermList& whole);

    /// The terms keep their order, so no sum depends on which other atoms are residents. All ranks must call this
    /// together.
    [[nodiscard]] ResidentTerms fetch(const std::vector<std::uint32_t>& residents) const;

private:
    struct Record {
        kernels::Term term;
        std::array<std::uint32_t, kernels::MOST_TERM_MEMBERS> ids;
        std::uint32_t index;  ///< in the whole list
    };

    std::size_t id_count_;
    std::uint32_t near_terms_;
    std::uint32_t far_terms_;
    HomeTable<Record> records_;
};

}  // namespace quadrel::md
