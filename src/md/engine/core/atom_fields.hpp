// The registry of per-atom fields: what modules and force terms keep for each atom, beside the arrays of DeviceAtoms.
//
// An owner declares a field once, and then only reads and writes it in its kernels. Resizing, the sort, migration, a
// new plan and snapshots all loop over the registry, so none of them can forget a field.
#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "device/device.hpp"
#include "md/model/snapshot.hpp"

namespace quadrel::md {

class DeviceAtoms;

struct FieldSpec {
    enum class Index {
        local,  ///< like the atoms' own arrays, which suits a kernel that reads every atom or its neighbours
        id,     ///< no sort has to move the records. On several ranks it means `local`: none has room for all ids.
    };
    enum class Saved {
        no,
        with_state,         ///< in `Snapshot::fields`, which any engine may take over, and which users see
        for_exact_restart,  ///< in `ExactRestartState::fields`
    };

    std::string name;
    Index index = Index::local;

    /// Whether a record stays with its atom through sorts, migration and new plans; its ghosts then get it at each
    /// rebuild. Other fields are scratch, whose content lasts only until the next rebuild.
    bool is_carried = false;

    /// Only a carried field whose records have nothing but doubles can be saved.
    Saved saved = Saved::no;
};

/// One field. The engine moves its records as words of 64 bits, whatever they hold.
struct AtomField {
    FieldSpec spec;
    std::uint32_t width = 0;  ///< words in a record
    device::Buffer<std::uint64_t> words;

    /// The array for kernels. On several ranks a rebuild may replace it.
    template <class Record>
    [[nodiscard]] device::Buffer<Record> records() const {
        QUADREL_ASSERT(width * sizeof(std::uint64_t) % sizeof(Record) == 0);
        return {words.memory(), words.size() * sizeof(std::uint64_t) / sizeof(Record)};
    }

    /// The same array as plain numbers, record after record, as a PairLoop takes its payloads.
    [[nodiscard]] device::Buffer<double> numbers() const { return {words.memory(), words.size()}; }

    [[nodiscard]] bool is_by_id() const { return spec.index == FieldSpec::Index::id; }
    [[nodiscard]] bool is_sorted() const { return spec.is_carried && !is_by_id(); }
};

class AtomFields {
public:
    explicit AtomFields(const DeviceAtoms& atoms) : atoms_(atoms) {}

    /// Declares a field, with all its records zero. Call this before the first plan. The result lasts as long as the
    /// atoms. Each atom has `count` records in a row.
    template <class Record>
    const AtomField& add(FieldSpec spec, std::size_t count = 1) {
        static_assert(sizeof(Record) % sizeof(std::uint64_t) == 0);
        return add_words(std::move(spec), count * sizeof(Record) / sizeof(std::uint64_t));
    }

    [[nodiscard]] std::vector<const AtomField*> carried() const;

    /// The room in which the sort sets a field aside. It is large enough for the widest that `is_sorted`.
    [[nodiscard]] const device::Buffer<std::uint64_t>& spare() const { return spare_; }

    /// The device memory that all fields take.
    [[nodiscard]] double bytes() const;

    /// Grows the fields to the atoms' capacity. Those that grow lose their content.
    void reserve();

    // A field's records for this rank's share of the ids, from and to whichever ranks have those atoms. All ranks must
    // call these together.
    template <class Record>
    [[nodiscard]] std::vector<Record> read(const AtomField& field) const {
        const std::vector<std::uint64_t> words = read_words(field);
        std::vector<Record> records(words.size() * sizeof(std::uint64_t) / sizeof(Record));
        std::ranges::copy(std::as_bytes(std::span(words)), std::as_writable_bytes(std::span(records)).begin());
        return records;
    }
    template <class Record>
    void write(const AtomField& field, const std::vector<Record>& records) const {
        std::vector<std::uint64_t> words(records.size() * sizeof(Record) / sizeof(std::uint64_t));
        std::ranges::copy(std::as_bytes(std::span(records)), std::as_writable_bytes(std::span(words)).begin());
        write_words(field, words);
    }

    /// Runs `reorder`, which gives the atoms new local indices from the host, and takes the carried fields along.
    void carry_through(const std::function<void()>& reorder) const;

    /// Adds the saved fields to a snapshot that has an exact-restart state.
    void save(Snapshot& snapshot) const;

    /// Takes back the saved fields; without `is_exact`, only those of the state. One that is absent becomes zero.
    void restore(const Snapshot& snapshot, bool is_exact) const;

private:
    const AtomField& add_words(FieldSpec spec, std::uint32_t width);
    [[nodiscard]] std::vector<std::uint64_t> read_words(const AtomField& field) const;
    void write_words(const AtomField& field, const std::vector<std::uint64_t>& share) const;

    const DeviceAtoms& atoms_;
    std::deque<AtomField> fields_;
    device::Buffer<std::uint64_t> spare_;
};

}  // namespace quadrel::md
