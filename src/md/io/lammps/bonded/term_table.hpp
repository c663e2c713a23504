#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "md/io/lammps/bonded/term_styles.hpp"
#include "md/io/lammps/data_layout.hpp"

namespace quadrel::md {

struct TermRow {
    std::uint32_t type = 0;
    AtomIds<4> atoms{};  ///< as many as the kind has
};

/// All that a LAMMPS input and its data file say about one kind of term: its style, its types and its rows.
class TermTable {
public:
    using Arguments = std::span<const std::string_view>;

    explicit TermTable(const TermKind& kind) : kind_(kind) {}

    [[nodiscard]] const TermKind& kind() const { return kind_; }
    [[nodiscard]] const std::vector<TermRow>& rows() const { return rows_; }
    [[nodiscard]] std::vector<TermRow>& rows() { return rows_; }
    [[nodiscard]] bool has_style() const { return !style_.empty(); }

    /// From the words after bond_style and the like. As in LAMMPS, it clears the coefficients.
    void set_style(Arguments words, const Place& place);

    void set_type_count(std::size_t count) { type_count_ = count; }
    void set_label(std::string_view type, std::string_view label, const Place& place);

    /// The index of a type that is given by its number or its label. Throws InputError if there is none.
    [[nodiscard]] std::uint32_t require_type(std::string_view word, const Place& place) const;

    /// From a type, or a range of them, and its coefficients.
    void set_coefficients(Arguments words, const LammpsUnits& units, const Place& place);

    /// Reads a section such as Bonds. `ids` are those of the atoms.
    void read_rows(const TextFile& file, DataSection& section, std::size_t count, const std::vector<std::int64_t>& ids);

    /// Reads a section such as Bond Coeffs. With no style so far, its heading must name one.
    void read_coefficients(const TextFile& file, DataSection& section, const LammpsUnits& units,
                           std::vector<std::string>& notes);

    /// Throws InputError if the row's type has no coefficients. Needs a style.
    [[nodiscard]] const TermType& type_of(const TermRow& row) const;

private:
    [[nodiscard]] TermType parse_type(Arguments numbers, const LammpsUnits& units, const Place& place) const;

    TermKind kind_;
    std::string style_;  ///< may be "hybrid"
    Place style_place_;
    std::shared_ptr<const TermType> blank_;  ///< of every type, under a style that takes no coefficients
    std::size_t type_count_ = 0;
    std::map<std::string, std::uint32_t, std::less<>> labels_;
    std::vector<std::shared_ptr<const TermType>> types_;
    std::vector<TermRow> rows_;
};

}  // namespace quadrel::md
