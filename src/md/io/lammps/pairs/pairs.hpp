#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>

#include "md/io/lammps/building/system.hpp"
#include "md/io/lammps/pairs/part.hpp"
#include "md/io/lammps/script.hpp"

namespace quadrel::md {

/// The commands of a LAMMPS input that set up pair forces. Each takes the words after the command's name.
class LammpsPairs {
public:
    using Arguments = std::span<const std::string_view>;

    LammpsPairs(LammpsScript& script, LammpsSystem& system) : script_(script), system_(system) {}

    [[nodiscard]] bool has_style() const { return !style_name_.empty(); }
    [[nodiscard]] bool is_charmm() const;

    /// Whether a data file's hint, as in "Pair Coeffs # lj/cut", may be that of the present style.
    [[nodiscard]] bool fits_hint(std::string_view hint) const {
        return is_hybrid_ || parts_.empty() || hint.starts_with(parts_[0].style.name);
    }

    /// As in LAMMPS, another style starts afresh, and the same one again resets only the cutoffs. To LAMMPS, lj/cut/opt
    /// is another style than lj/cut.
    void set_style(Arguments words);

    void set_coefficients(Arguments words);

    /// For a row of a data file.
    void set_row(TypePair types, Arguments words, const Place& place);

    void modify(Arguments words);
    void set_kspace_style(Arguments words);

    /// Gives the structure its pair forces, its EAM potential or its grains.
    void finish();

private:
    void add_part(Arguments words);
    void start_part(PairPart& part, Arguments settings);

    /// Takes the style's name, and its number if it is there twice, off the front of `words`. Null for `none`.
    PairPart* choose_part(Arguments& words, const Place& place);

    void assign(std::vector<TypePair> pairs, Arguments words, const Place& place);
    void read_table(PairPart& part, std::span<const TypePair> pairs, Arguments words, const Place& place);

    /// Returns those of the `pairs` that the potential acts on.
    std::vector<TypePair> read_eam(PairPart& part, std::vector<TypePair> pairs, Arguments words, const Place& place);

    void settle_kspace();

    LammpsScript& script_;
    LammpsSystem& system_;
    std::string style_name_;  ///< with its accelerator's suffix
    bool is_hybrid_ = false;
    bool is_overlay_ = false;
    std::vector<PairPart> parts_;
    std::set<TypePair> switched_off_;
    std::optional<Stated<double>> kspace_accuracy_;
};

}  // namespace quadrel::md
