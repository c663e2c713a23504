#pragma once

#include <memory>
#include <string>
#include <vector>

#include "md/input/run_spec.hpp"
#include "md/model/atom_arrays.hpp"
#include "md/protocol/stepper.hpp"

namespace quadrel::md {

/// A table of means over the samples of a run, with their errors, such as S(k). Sampling never changes the trajectory.
class Average {
public:
    Average() = default;
    Average(const Average&) = delete;
    Average& operator=(const Average&) = delete;
    virtual ~Average() = default;

    /// Adds the present state. Samples must be equally many steps apart.
    virtual void sample(Stepper& stepper) = 0;

    [[nodiscard]] virtual std::string to_csv() const = 0;

    /// Adds all that it has gathered to a checkpoint's arrays, under names of its own.
    virtual void save(AtomArrays& arrays) const = 0;

    /// Returns false if the arrays lack what `save` adds, or have it in another size.
    [[nodiscard]] virtual bool restore(const AtomArrays& arrays) = 0;
};

/// One of the averages that a run file asks for.
struct AskedAverage {
    const char* file;
    std::int64_t every;
    std::unique_ptr<Average> average;  ///< with no samples yet
};

/// `spec` must outlive them, and so must the engine of any stepper that they sample.
std::vector<AskedAverage> make_averages(const RunSpec& spec);

/// For `Average::restore`. Fills `records`, unless the array is missing or has other records. With `is_sized`, it must
/// also have as many as `records` has.
template <class Record>
bool restore_records(const AtomArrays& arrays, const std::string& name, std::vector<Record>& records, bool is_sized) {
    const auto found = arrays.find(name);
    if (found == arrays.end()) return records.empty();  // a checkpoint leaves out an empty array
    if (found->second.width != AtomArray::width_of<Record>) return false;
    if (is_sized && found->second.atoms() != records.size()) return false;
    records = found->second.records<Record>();
    return true;
}

/// The components of a mixture that get columns of their own; none if all atoms count as one.
struct ListedComponent {
    std::size_t index;  ///< in `Components`
    std::string name;
    double atoms;
};

std::vector<ListedComponent> listed_components(const System& system);

}  // namespace quadrel::md
