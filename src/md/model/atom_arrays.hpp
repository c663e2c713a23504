#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "base/assertion.hpp"

namespace quadrel::md {

/// The host's copy of a per-atom field: `width` numbers for each atom, by id.
struct AtomArray {
    std::size_t width = 1;
    std::vector<double> numbers;

    /// `Record` is a double, or has nothing but doubles.
    template <class Record>
    static AtomArray of(const std::vector<Record>& records) {
        const auto* first = reinterpret_cast<const double*>(records.data());
        return {width_of<Record>, {first, first + width_of<Record> * records.size()}};
    }

    template <class Record>
    [[nodiscard]] std::vector<Record> records() const {
        QUADREL_ASSERT(width == width_of<Record>);
        const auto* first = reinterpret_cast<const Record*>(numbers.data());
        return {first, first + atoms()};
    }

    [[nodiscard]] std::size_t atoms() const { return numbers.size() / width; }

    template <class Record>
    static constexpr std::size_t width_of = sizeof(Record) / sizeof(double);
};

/// Per-atom fields by name. Snapshots, ranks, checkpoints and the API pass them on without knowing what they mean.
using AtomArrays = std::map<std::string, AtomArray>;

/// The records of a field; none if it is absent.
template <class Record>
std::vector<Record> records_of(const AtomArrays& fields, const std::string& name) {
    const auto found = fields.find(name);
    return found == fields.end() ? std::vector<Record>{} : found->second.records<Record>();
}

}  // namespace quadrel::md
