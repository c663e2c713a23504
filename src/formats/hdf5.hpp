#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "base/vec3.hpp"
#include "formats/stored_array.hpp"

/// HDF5 files of numbers and text. A value of fixed size, or a text, is an attribute: "a/b" is the attribute b of the
/// group a. A vector is a dataset, with a row for each item.
namespace quadrel::hdf5 {

enum class Number { real, int32, int64, uint64 };

/// How a type lies in memory, as an array of one kind of number.
struct Layout {
    Number number;
    std::vector<std::uint64_t> shape{};

    [[nodiscard]] Layout times(std::uint64_t count) const;
    [[nodiscard]] std::size_t bytes() const;

    /// A row of `width` of these. A row of one has no axis of its own.
    [[nodiscard]] Layout row_of(std::uint64_t width) const { return width == 1 ? *this : times(width); }
};

inline Layout layout_of(const double* /*type*/) {
    return {Number::real};
}
inline Layout layout_of(const std::int32_t* /*type*/) {
    return {Number::int32};
}
inline Layout layout_of(const std::int64_t* /*type*/) {
    return {Number::int64};
}
inline Layout layout_of(const std::uint64_t* /*type*/) {
    return {Number::uint64};
}
inline Layout layout_of(const Vec3* /*type*/) {
    return {Number::real, {3}};
}
template <class T, std::size_t count>
Layout layout_of(const std::array<T, count>* /*type*/) {
    return layout_of(static_cast<const T*>(nullptr)).times(count);
}

/// One of the library's identifiers, which it gives up when it goes.
class Handle {
public:
    explicit Handle(std::int64_t id) : id_(id) {}
    Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, -1)) {}
    ~Handle();

    operator std::int64_t() const { return id_; }

private:
    std::int64_t id_;
};

class Output;

/// Puts checksums on everything, and no times, so the same values give the same bytes.
class Writer {
public:
    /// Has `fill` write a file, which then replaces `path` as in `replace_file`. Throws RunError.
    static void replace(const std::filesystem::path& path, const std::function<void(Writer&)>& fill);

    template <class T>
    void field(const std::string& name, const T& value) {
        put_attribute(name, layout_of(&value), &value);
    }
    template <class T>
    void field(const std::string& name, const std::vector<T>& items) {
        put_dataset(name, layout_of(items.data()), items.size(), items.data());
    }
    void field(const std::string& name, const std::string& text);

    /// A dataset with `width` numbers in a row, and with one axis if that is 1.
    void rows(const std::string& name, const std::vector<double>& numbers, std::size_t width);

    /// Puts `count` rows of a dataset, from the row `first` on, into `values`.
    using RowSource = std::function<void(std::size_t first, std::size_t count, void* values)>;

    /// A dataset of `count` rows, of which only one chunk is in memory at a time.
    void dataset(const std::string& name, const Layout& row, std::size_t count, const RowSource& source);

private:
    Writer(std::int64_t file, const Output& output) : file_(file), output_(output) {}

    /// Returns what a call of the library has returned, or throws RunError if the call or a write has failed.
    template <class Status>
    Status checked(Status status) const;

    void make_groups_for(const std::string& name) const;
    void put_attribute(const std::string& name, const Layout& layout, const void* values);
    void put_attribute(const std::string& name, std::int64_t type, std::int64_t space, const void* values);
    void put_dataset(const std::string& name, const Layout& row, std::size_t count, const void* values);

    std::int64_t file_;
    const Output& output_;
};

/// A dataset that is open for reading, some rows at a time. It outlives its Reader, and stays the same if another file
/// takes the place of its own.
class Dataset {
public:
    [[nodiscard]] std::size_t rows() const { return rows_; }

    /// Throws InputError, which names the file and the dataset, if these rows are damaged.
    void read(std::size_t first, std::size_t count, void* values) const;

private:
    friend class Reader;
    Dataset(Handle handle, Layout row, std::size_t rows, std::string place)
        : handle_(std::move(handle)), row_(std::move(row)), rows_(rows), place_(std::move(place)) {}

    Handle handle_;
    Layout row_;
    std::size_t rows_;
    std::string place_;  ///< for messages
};

/// Every fault is an InputError that names the file and the field.
class Reader {
public:
    explicit Reader(std::filesystem::path path);

    [[nodiscard]] bool has_member(const std::string& name) const;  ///< a group or a dataset
    [[nodiscard]] bool has_attribute(const std::string& name) const;

    /// The names in a group, in their order. "." is the root.
    [[nodiscard]] std::vector<std::string> members_of(const std::string& group) const;

    /// A dataset of any shape and any type of number. Types other than int16 and float32 become float64. One
    /// with the two members "real" and "imag" is complex.
    [[nodiscard]] Array array(const std::string& name) const;

    /// The same, to be read later, or a part at a time. It outlives this reader.
    [[nodiscard]] StoredArray stored(const std::string& name) const;

    /// What a member of the file is, without its numbers.
    struct Outline {
        enum class Kind { group, numbers, references, other };

        Kind kind = Kind::group;
        Extents shape{};
        Array::Type type = Array::Type::float64;
        bool is_complex = false;
    };
    [[nodiscard]] Outline outline(const std::string& name) const;

    /// What a dataset of references holds, and what it would hold to refer to a member.
    [[nodiscard]] std::vector<std::uint64_t> references_in(const std::string& name) const;
    [[nodiscard]] std::uint64_t reference_to(const std::string& name) const;

    template <class T>
    void field(const std::string& name, T& value) const {
        get_attribute(name, layout_of(&value), &value);
    }
    template <class T>
    void field(const std::string& name, std::vector<T>& items) const {
        const Dataset found = dataset(name, layout_of(items.data()));
        items.resize(found.rows());
        found.read(0, items.size(), items.data());
    }
    void field(const std::string& name, std::string& text) const;

    /// Opens a dataset whose rows must have this layout, and must not be more than the file is large enough to hold.
    [[nodiscard]] Dataset dataset(const std::string& name, const Layout& row) const;

    /// The numbers in a row of what `Writer::rows` has written.
    [[nodiscard]] std::size_t width_of(const std::string& name) const;

private:
    /// Of a dataset whose numbers can be read.
    [[nodiscard]] StoredArray checked_form(const std::string& name) const;
    [[nodiscard]] Array read_rows(const std::string& name, const StoredArray& form, std::size_t first,
                                  std::size_t count) const;

    void require(bool holds, const std::string& name, const char* fault) const;
    [[nodiscard]] Handle open_attribute(const std::string& name, const Layout& layout) const;
    void get_attribute(const std::string& name, const Layout& layout, void* values) const;

    std::filesystem::path path_;
    Handle file_;
};

}  // namespace quadrel::hdf5
