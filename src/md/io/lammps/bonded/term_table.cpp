#include "md/io/lammps/bonded/term_table.hpp"

#include <fmt/core.h>

#include "md/io/lammps/atoms.hpp"

namespace quadrel::md {

void TermTable::set_style(Arguments words, const Place& place) {
    const std::string name = lower_case(words[0]);
    const bool has_no_coefficients = name == "none" || (name == "zero" && words.back() == "nocoeff");
    style_place_ = place;
    types_.clear();
    blank_.reset();
    if (has_no_coefficients) {
        style_ = "zero";
        blank_ = std::make_shared<TermType>(parse_term_type(kind_, style_, {}, {}, place));
    } else if (without_accelerator(name) == "hybrid") {
        style_ = "hybrid";
        for (const std::string_view part : words.subspan(1)) find_term_style(kind_, part, place);
    } else {
        style_ = find_term_style(kind_, name, place);
        if (words.size() > 1) place.fail(fmt::format("the {} style {} takes no arguments", kind_.name, style_));
    }
}

void TermTable::set_label(std::string_view type, std::string_view label, const Place& place) {
    require_label(label, place);
    const std::uint32_t index = require_type(type, place);
    if (labels_.try_emplace(std::string(label), index).first->second != index) {
        place.fail(fmt::format("two {} types have the label {}", kind_.name, quote(label)));
    }
}

std::uint32_t TermTable::require_type(std::string_view word, const Place& place) const {
    if (const auto labelled = labels_.find(word); labelled != labels_.end()) return labelled->second;
    const std::int64_t number = parse_integer(word).value_or(0);
    if (number >= 1 && number <= static_cast<std::int64_t>(type_count_)) return static_cast<std::uint32_t>(number - 1);
    place.fail(fmt::format("there is no {} type {}; the data file has {}", kind_.name, quote(word), type_count_));
}

TermType TermTable::parse_type(Arguments numbers, const LammpsUnits& units, const Place& place) const {
    if (style_ != "hybrid") return parse_term_type(kind_, style_, numbers, units, place);
    if (numbers.empty() || parse_real(numbers[0])) {
        place.fail(fmt::format("under the {} style hybrid, a style must follow the type", kind_.name));
    }
    return parse_term_type(kind_, numbers[0] == "none" ? "zero" : numbers[0], numbers.subspan(1), units, place);
}

void TermTable::set_coefficients(Arguments words, const LammpsUnits& units, const Place& place) {
    if (!has_style()) place.fail(fmt::format("{0}_coeff must come after {0}_style", kind_.name));
    const auto index_of = [&](std::string_view word) { return require_type(word, place); };
    const TypeRange range = parse_type_range(words[0], labels_.contains(words[0]), type_count_, index_of, place);
    if (blank_) return;
    const auto type = std::make_shared<const TermType>(parse_type(words.subspan(1), units, place));
    if (types_.size() < range.end) types_.resize(range.end);
    std::fill(types_.begin() + range.first, types_.begin() + range.end, type);
}

void TermTable::read_rows(const TextFile& file, DataSection& section, std::size_t count,
                          const std::vector<std::int64_t>& ids) {
    const std::string columns = fmt::format("id, type and {} atoms", kind_.atoms);
    while (section.next_row(count)) {
        section.require_width(2 + kind_.atoms, columns);
        TermRow row{require_type(file.words()[1], file.place())};
        for (std::size_t k = 0; k < kind_.atoms; ++k) {
            row.atoms[k] = atom_in_row(file, section, 2 + k, ids);
            if (std::count(row.atoms.begin(), row.atoms.begin() + k, row.atoms[k]) > 0) {
                section.fail_row("names an atom twice");
            }
        }
        rows_.push_back(row);
    }
}

void TermTable::read_coefficients(const TextFile& file, DataSection& section, const LammpsUnits& units,
                                  std::vector<std::string>& notes) {
    const std::string& hint = section.hint();
    if (!has_style()) {
        if (hint.empty()) {
            section.place().fail(fmt::format(
                R"(the style of these coefficients is not known; write it as in "{} # harmonic", or put a {}_style )"
                "before read_data in a LAMMPS input",
                section.heading(), kind_.name));
        }
        set_style(Words{hint}, section.place());
    } else if (!hint.empty() && !blank_ && without_accelerator(lower_case(hint)) != style_) {
        notes.push_back(section.place().say(
            fmt::format("marked {}, but read for the input's {} style {}", quote(hint), kind_.name, style_)));
    }
    while (section.next_row(type_count_)) {
        const std::uint32_t type = require_type(file.words()[0], file.place());
        if (type < types_.size() && types_[type]) section.fail_row("repeats a type");
        set_coefficients(file.words(), units, file.place());
    }
}

const TermType& TermTable::type_of(const TermRow& row) const {
    if (blank_) return *blank_;
    if (row.type < types_.size() && types_[row.type]) return *types_[row.type];
    style_place_.fail(fmt::format("{0} type {1} has no coefficients; add a {0}_coeff", kind_.name, row.type + 1));
}

}  // namespace quadrel::md
