#include "md/averages/blocked_mean.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace quadrel::md {

void BlockedMean::add(double amount, double weight) {
    if (samples_ >= most_blocks * block_length_) {
        for (auto* sums : {&amounts_, &weights_}) {
            for (std::size_t block = 0; block < most_blocks; ++block)
                (*sums)[block] = 2 * block < most_blocks ? (*sums)[2 * block] + (*sums)[2 * block + 1] : 0;
        }
        block_length_ *= 2;
    }
    const auto block = static_cast<std::size_t>(std::fmin(std::fmax(samples_++ / block_length_, 0), most_blocks - 1));
    amounts_[block] += amount;
    weights_[block] += weight;
}

double BlockedMean::mean() const {
    const double weight = std::reduce(weights_.begin(), weights_.end());
    return weight > 0 ? std::reduce(amounts_.begin(), amounts_.end()) / weight : NAN;
}

/// The error of a ratio of sums, to first order. It also serves for a last block that is not yet full.
double BlockedMean::error() const {
    constexpr double fewest_blocks = 4;
    const auto blocks = static_cast<double>(std::ranges::count_if(weights_, [](double weight) { return weight > 0; }));
    if (blocks < fewest_blocks) return NAN;
    double squares = 0;
    for (std::size_t block = 0; block < most_blocks; ++block)
        squares += std::pow(amounts_[block] - mean() * weights_[block], 2);
    return std::sqrt(squares * blocks / (blocks - 1)) / std::reduce(weights_.begin(), weights_.end());
}

void BlockedMean::add_cells(CsvRow& row) const {
    for (const double value : {mean(), error()}) row.push_back(std::isnan(value) ? "" : fmt::to_string(value));
}

void add_names_with_error(const std::string& name, CsvRow& header) {
    header.insert(header.end(), {name, name + "_error"});
}

}  // namespace quadrel::md
