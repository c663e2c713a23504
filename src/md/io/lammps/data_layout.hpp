#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/text_file.hpp"
#include "base/vec3.hpp"
#include "md/io/common/structure.hpp"

// The frame of a LAMMPS data file: a title, a header, and sections with a known number of rows.

namespace quadrel::md {

/// Of each kind. Some programs give every term a type of its own.
inline constexpr std::int64_t max_term_types = 1'000'000;

struct DataHeader {
    std::size_t atoms = 0;
    std::size_t types = 0;
    Place types_place;
    std::map<std::string, std::size_t> term_counts;  ///< by their words: "bonds", "angle types" and so on
    Mat3 vectors{};                                  ///< in the file's units
    Vec3 corner;                                     ///< likewise
    Vec3 upper;                                      ///< xhi, yhi and zhi
    std::string units;                               ///< as `write_data` puts them in the title; empty if it has none
    bool lacks_z = false;     ///< as a file for two dimensions may; the box then runs from -0.5 to 0.5, as in LAMMPS
    bool is_general = false;  ///< with avec, bvec and cvec, which LAMMPS turns so that the first lies along x

    /// `ending` is "s" or " types".
    [[nodiscard]] std::size_t count_of(std::string_view kind, std::string_view ending) const;
    [[nodiscard]] bool has_terms() const;
};

/// Leaves the file at the heading of its first section.
DataHeader read_data_header(TextFile& file);

/// Walks through the rows of one section, and checks their number.
class DataSection {
public:
    /// The file stands at the section's heading.
    explicit DataSection(TextFile& file);

    [[nodiscard]] const std::string& heading() const { return heading_; }
    [[nodiscard]] const Place& place() const { return place_; }

    /// The first word of the heading's comment, where `write_data` puts the style. May be empty.
    [[nodiscard]] const std::string& hint() const { return hint_; }

    /// Moves the file to the next of `count` rows. After the last it moves to the next heading, or to the end of the
    /// file, where there are no words, and returns false.
    bool next_row(std::size_t count);

    /// Throws unless the row has so many words. `columns` lists them for the message.
    void require_width(std::size_t width, std::string_view columns) const;

    [[noreturn]] void fail_row(std::string_view cause) const;

private:
    TextFile& file_;
    std::string heading_;
    Place place_;
    std::string hint_;
    std::size_t row_ = 0;
    std::size_t count_ = 0;
};

/// The index of an atom type that is given by its number or its label; none if there is no such type.
std::optional<std::uint32_t> find_lammps_type(std::string_view word, const std::vector<Species>& types);

/// The same, but throws InputError if there is none.
std::uint32_t require_lammps_type(std::string_view word, const std::vector<Species>& types, const Place& place);

/// Indices of types from `first` up to, and not with, `end`.
struct TypeRange {
    std::uint32_t first;
    std::uint32_t end;
};

/// From a number, a label, or one of *, *n, n* and m*n, among `count` types. A label may have a * of its own.
TypeRange parse_type_range(std::string_view word, bool is_label, std::size_t count,
                           const std::function<std::uint32_t(std::string_view)>& index_of, const Place& place);

TypeRange parse_atom_types(std::string_view word, const std::vector<Species>& types, const Place& place);

/// Throws InputError if the word cannot be a type's label.
void require_label(std::string_view label, const Place& place);

/// Names a type by a label.
void label_lammps_type(std::uint32_t type, std::string_view label, std::vector<Species>& types, const Place& place);

/// Throws InputError unless the word is a positive number.
double parse_lammps_mass(std::string_view word, const Place& place);

}  // namespace quadrel::md
