#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/place.hpp"

namespace quadrel::md {

/// What follows one %FLAG of a prmtop file: numbers or texts, as its %FORMAT says.
struct AmberSection {
    std::string name;
    Place place;
    std::vector<double> numbers;
    std::vector<std::string> texts;

    /// `numbers[at]`, which must be a whole number in this range.
    [[nodiscard]] std::int64_t integer(std::size_t at, std::int64_t least, std::int64_t most) const;

    /// `numbers[at]`, which names one of `count` things from 1, as an index from 0.
    [[nodiscard]] std::uint32_t index(std::size_t at, std::size_t count) const;

    /// `numbers[at]` as a count.
    [[nodiscard]] std::size_t count(std::size_t at) const;

    [[nodiscard]] bool is_all_zero() const;
};

/// The counts in the section POINTERS, by their places in it.
enum class AmberCount : std::size_t {
    atoms = 0,
    types = 1,
    hydrogen_bonds = 2,
    hydrogen_angles = 4,
    hydrogen_torsions = 6,
    copies = 9,
    exclusions = 10,
    residues = 11,
    heavy_bonds = 12,
    heavy_angles = 13,
    heavy_torsions = 14,
    bond_kinds = 15,
    angle_kinds = 16,
    torsion_kinds = 17,
    perturbation = 20,
    box = 27,
    cap = 29,
    beads = 31,  ///< most files end before it
};

/// A prmtop file, split up but not yet understood.
class AmberSections {
public:
    explicit AmberSections(const std::filesystem::path& path);

    /// Null if there is none.
    [[nodiscard]] const AmberSection* find(std::string_view name) const;

    /// These fail if the section is missing, or holds other than `count` values.
    [[nodiscard]] const AmberSection& at(std::string_view name) const;
    [[nodiscard]] const AmberSection& numbers(std::string_view name, std::size_t count) const;
    [[nodiscard]] const AmberSection& texts(std::string_view name, std::size_t count) const;

    [[nodiscard]] std::size_t count(AmberCount which) const;

    /// In the file's order. There is at least one.
    [[nodiscard]] const std::vector<AmberSection>& all() const { return sections_; }

private:
    void add(std::string_view name, const Place& place);

    std::vector<AmberSection> sections_;
    std::map<std::string, std::size_t, std::less<>> index_of_;
};

/// Amber's units in md's.
namespace amber_units {
inline constexpr double length = 0.1;
inline constexpr double energy = 4.184;
}  // namespace amber_units

}  // namespace quadrel::md
