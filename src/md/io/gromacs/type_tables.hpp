// The force field of a GROMACS topology: the sections from [ defaults ] to [ cmaptypes ], and grompp's rules for
// looking parameters up in them. Every function here throws LineFault.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/words.hpp"
#include "md/io/common/pair_coefficients.hpp"
#include "md/io/gromacs/functions.hpp"

namespace quadrel::md::gromacs {

struct AtomType {
    std::string name;
    std::uint32_t bonded_type = 0;  ///< by which bonded terms are looked up; OPLS has far fewer of these
    std::optional<int> atomic_number;
    double mass = 0;
    double charge = 0;
    bool is_shell = false;
    std::array<double, 2> lennard_jones{};  ///< C6 and C12 under combination rule 1, and otherwise sigma and epsilon
};

class TypeTables {
public:
    void read_defaults(const Words& words);
    void read_atom_type(const Words& words);
    void read_nonbonded_pair(const Words& words);
    void read_map(const Words& words);

    /// A line of [ bondtypes ] and the like, for the interactions of `section`.
    void read_type(const Section& section, const Words& words);

    [[nodiscard]] std::uint32_t index_of(std::string_view atom_type) const;
    [[nodiscard]] const AtomType& atom_type(std::uint32_t index) const { return atom_types_[index]; }

    /// The factor on the Coulomb energy of 1-4 pairs.
    [[nodiscard]] double fudge_qq() const { return fudge_qq_; }

    /// From the two numbers that a line gives, whose meaning the combination rule sets.
    [[nodiscard]] PairCoefficients coefficients(double first, double second) const;

    // Between two atom types: the usual forces, and those of a 1-4 pair that states none.
    [[nodiscard]] PairCoefficients nonbonded(std::uint32_t a, std::uint32_t b) const;
    [[nodiscard]] PairCoefficients one_four(std::uint32_t a, std::uint32_t b) const;

    /// The parameters for atoms of these types. Only function type 9 gets more than one set.
    [[nodiscard]] std::span<const Parameters> look_up(const Function& function,
                                                      std::span<const std::uint32_t> types) const;

    /// An index into `maps`.
    [[nodiscard]] std::uint32_t look_up_map(std::span<const std::uint32_t> types) const;
    [[nodiscard]] const std::vector<CorrectionMap>& maps() const { return maps_; }

    /// Whether the last line that was read gave other parameters for types that had some.
    [[nodiscard]] bool has_just_redefined() const { return has_just_redefined_; }

private:
    /// A form and bonded types. Of the two directions, it has the one that sorts first.
    using Key = std::pair<Form, std::vector<std::uint32_t>>;

    struct Entry {
        std::vector<Parameters> sets;
        std::size_t order = 0;  ///< of its first line
    };

    static Key key_of(Form form, std::vector<std::uint32_t> bonded_types);
    std::uint32_t bonded_type_named(std::string_view name);
    [[nodiscard]] std::vector<std::uint32_t> bonded_types_of(std::span<const std::uint32_t> types) const;
    [[noreturn]] void fail_to_find(std::string_view what, std::span<const std::uint32_t> types) const;
    void read_pair(const Words& words, std::map<TypePair, PairCoefficients>& table);

    int combination_rule_ = 0;  ///< zero until [ defaults ]
    bool generates_pairs_ = false;
    double fudge_lj_ = 1;
    double fudge_qq_ = 1;

    std::vector<AtomType> atom_types_;
    std::unordered_map<std::string, std::uint32_t> atom_type_indices_;
    std::vector<std::string> bonded_names_{"X"};  ///< the first is the wildcard of dihedrals
    std::unordered_map<std::string, std::uint32_t> bonded_indices_{{"X", 0}};

    std::map<TypePair, PairCoefficients> nonbonded_;
    std::map<TypePair, PairCoefficients> one_four_;
    std::map<Key, Entry> entries_;
    Key last_run_;  ///< of the line before, if that had function type 9
    std::map<std::vector<std::uint32_t>, std::uint32_t> map_indices_;
    std::vector<CorrectionMap> maps_;
    bool has_just_redefined_ = false;
};

}  // namespace quadrel::md::gromacs
