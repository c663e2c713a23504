#pragma once

#include <array>

#include "md/io/tables/csv_writer.hpp"

namespace quadrel::md {

/// The mean of a series whose samples are correlated, with its standard error, in a fixed amount of memory.
///
/// The samples are summed in blocks. Whenever all blocks are full, they are joined in pairs, so a long series has 8 to
/// 16. Their means are nearly independent once a block outlasts the correlations, and their scatter gives the error.
/// This holds nothing but doubles, so that a checkpoint can keep it as they are.
class BlockedMean {
public:
    /// The mean is the sum of the `amount`s over the sum of the `weight`s.
    void add(double amount, double weight = 1);

    [[nodiscard]] double samples() const { return samples_; }

    /// NaN while the weights are zero.
    [[nodiscard]] double mean() const;

    /// NaN with fewer than four blocks.
    [[nodiscard]] double error() const;

    /// Appends the mean and the error.
    void add_cells(CsvRow& row) const;

private:
    static constexpr std::size_t most_blocks = 16;

    double samples_ = 0;
    double block_length_ = 1;
    std::array<double, most_blocks> amounts_{};
    std::array<double, most_blocks> weights_{};
};

/// Appends the names for `BlockedMean::add_cells`.
void add_names_with_error(const std::string& name, CsvRow& header);

}  // namespace quadrel::md
