#include "md/io/tables/pair_table_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/text_file.hpp"
#include "md/io/foreign_formats.hpp"
#include "md/io/tables/table_units.hpp"

namespace quadrel::md {
namespace {

std::string_view unwrapped(std::string_view field) {
    constexpr std::string_view wrapping = " \t\"";
    field.remove_prefix(std::min(field.size(), field.find_first_not_of(wrapping)));
    return field.substr(0, field.find_last_not_of(wrapping) + 1);
}

/// Semicolons part the fields if there are any, else commas, else blanks. So a decimal comma stays in its field, and
/// is refused. Empty fields at the end are dropped.
Words split_fields(std::string_view line) {
    const char separator = line.find(';') != std::string_view::npos ? ';' : ',';
    Words fields;
    if (line.find(separator) == std::string_view::npos) {
        split_words(line, fields);
    } else {
        for (std::size_t start = 0, end = 0; end != std::string_view::npos; start = end + 1) {
            end = line.find(separator, start);
            fields.push_back(line.substr(start, end - start));
        }
    }
    std::ranges::transform(fields, fields.begin(), unwrapped);
    while (!fields.empty() && fields.back().empty()) fields.pop_back();
    return fields;
}

/// The cell of a row, if any, in which a spreadsheet has written an error for a number. Most of these start with #, and
/// would pass for a comment. They are translated (#VALUE! is #WERT! in German), so one is also known by its form if it
/// stands beside a number; and so is the ##### of a column that was too narrow.
std::optional<std::string_view> find_error_cell(std::string_view line) {
    const Words cells = split_fields(line);
    const auto is_number = [](std::string_view cell) { return parse_real(cell.substr(0, cell.find(','))).has_value(); };
    const auto cell = std::ranges::find_if_not(cells, is_number);
    if (cell == cells.end()) return std::nullopt;
    const std::string name = lower_case(*cell);
    const bool is_known = is_one_of(name, "#div/0! #value! #num! #ref! #name? #null! #n/a #spill! #calc! #error!") ||
                          (name.starts_with("err:") && parse_integer(name.substr(4)));
    const bool has_the_form = name.size() > 2 && name[0] == '#' && name.find(' ') == std::string::npos &&
                              (name.ends_with('!') || name.ends_with('?') || is_one_of(name, "#nv #n/d #n/b") ||
                               name.find_first_not_of('#') == std::string::npos);
    const auto is_like_it = [&](std::string_view other) { return is_number(other) || other == *cell; };
    const bool is_in_a_row = std::ranges::any_of(cells, is_number) && std::ranges::all_of(cells, is_like_it) &&
                             (name.back() != '#' || cell + 1 != cells.end() || cells.size() <= 3);
    return is_known || (has_the_form && is_in_a_row && cells.size() <= 4) ? std::optional(*cell) : std::nullopt;
}

/// What a unit in the last digit of a number is worth. One with no decimal point is taken to be exact.
double last_digit_of(std::string_view number) {
    const std::size_t point = number.find('.');
    if (point == std::string_view::npos) return 0;
    const std::size_t end = std::min(number.size(), number.find_first_of("eEdD"));
    const std::int64_t exponent = end < number.size() ? parse_integer(number.substr(end + 1)).value_or(0) : 0;
    return std::pow(10.0, static_cast<double>(exponent) - static_cast<double>(end - point - 1));
}

/// The line "N 500 R 0.5 2.5" of a LAMMPS table. Its rows start with their number.
struct LammpsSection {
    Place place;
    std::size_t rows = 0;
    int power = 0;  ///< 1 or 2 if r or r^2 is evenly spaced from `low` to `high`, whatever the rows say
    double low = 0;
    double high = 0;

    LammpsSection(const Words& words, Place line) : place(std::move(line)) {
        rows = static_cast<std::size_t>(std::max<std::int64_t>(0, parse_integer(words[1]).value_or(0)));
        if (rows < 2) place.fail("N must be a whole number, and at least 2");
        for (std::size_t word = 2; word < words.size(); word += 3) {
            if (words[word] == "BITMAP") place.refuse("a BITMAP table");
            if (is_one_of(words[word], "EQ NOF DEGREES RADIANS")) place.refuse("a table of bonds or angles");
            const bool has_numbers =
                word + 2 < words.size() && parse_real(words[word + 1]) && parse_real(words[word + 2]);
            if (!is_one_of(words[word], "R RSQ FPRIME FP") || !has_numbers) {
                place.fail("after N and its number may come only R, RSQ or FPRIME, with two numbers");
            }
            if (words[word].starts_with('F')) continue;
            power = words[word] == "R" ? 1 : 2;
            low = *parse_real(words[word + 1]);
            high = *parse_real(words[word + 2]);
        }
    }

    [[nodiscard]] double distance(std::size_t row, double written) const {
        if (power == 0) return written;
        const double share = static_cast<double>(row) / static_cast<double>(rows - 1);
        return power == 1 ? std::lerp(low, high, share) : std::sqrt(std::lerp(low * low, high * high, share));
    }
};

class PairTableReader {
public:
    PairTableReader(const std::filesystem::path& path, const Units& units) : file_(path), run_units_(units) {}

    /// Moves past the line that opens a section, of which then no more than its own rows are read. False if there is
    /// none.
    bool find_section(const std::string& keyword, TableUnits given) {
        units_ = std::move(given);
        may_have_more_sections_ = true;
        while (file_.next_line()) {
            const Words words = split_words(file_.line());
            if (file_.place().line == 1 && std::ranges::count(words, "UNITS:") > 0)
                units_.read(file_.line(), run_units_, file_.place());
            if (!words.empty() && words[0] == keyword) return true;
        }
        return false;
    }

    SampledPotential read(std::vector<std::string>& notes) && {
        const auto is_complete = [&] { return may_have_more_sections_ && section_ && rows_seen_ == section_->rows; };
        while (!is_complete() && file_.next_line()) read_line();
        if (section_ && rows_seen_ != section_->rows) {
            section_->place.fail(fmt::format("N is {}, but {} rows follow", section_->rows, rows_seen_));
        }
        if (distances_.size() < 2) {
            Place{file_.place().file}.fail("a table needs at least two rows of distance, energy and perhaps force");
        }
        if (units_.stated_at) {
            notes.push_back(units_.stated_at->say(
                fmt::format("the table is converted from its units, of {:.6g} nm and {:.6g} kJ/mol", units_.length,
                            units_.energy)));
        } else if (section_ && run_units_ == md_units) {
            notes.push_back(section_->place.say(R"(this LAMMPS table states no units, and is taken to be in nm and )"
                                                R"(kJ/mol; a first line "# UNITS: real" or "metal" converts it)"));
        }
        std::vector<bool> jumps = find_jumps(distances_, energies_);
        for (std::size_t row = 1; row < forces_.size(); ++row) {
            if (!jumps[row - 1]) check_forces_up_to(row);
        }
        std::vector<double> roundings(origins_.size());
        std::ranges::transform(origins_, roundings.begin(), &Origin::energy_digit);
        return {std::move(distances_), std::move(energies_), forces_, roundings, std::move(jumps)};
    }

private:
    void read_line() {
        if (const std::optional<std::string_view> cell = find_error_cell(file_.line())) {
            place_of(*cell).fail(
                fmt::format("a spreadsheet has written the error {} in place of a number; mend that "
                            "cell, or delete its row",
                            quote(*cell)));
        }
        fields_ = split_fields(file_.line().substr(0, file_.line().find('#')));
        const bool is_before_rows = rows_seen_ == 0;
        if (is_before_rows && fields_.size() > 1 && fields_[0] == "N" && looks_numeric(1)) {
            section_.emplace(fields_, file_.place());
        } else if (is_before_rows && !looks_like_a_row()) {
            check_heading();
            units_.read(file_.line(), run_units_, file_.place());
        } else if (section_ && rows_seen_ == section_->rows && !fields_.empty()) {
            file_.place().fail(
                fmt::format("the table has ended after its N = {} rows; keep one section in a file", section_->rows));
        } else if (!fields_.empty()) {
            read_row();
        }
    }

    /// A row with one faulty cell must be refused, and not taken for a title. But "Table 1" is a title.
    [[nodiscard]] bool looks_like_a_row() const {
        if (looks_numeric(0)) return true;
        if (!looks_numeric(1)) return false;
        return fields_.size() == 2 ? !parse_integer(fields_[1]) || fields_[0].size() < 2 : looks_numeric(2);
    }

    /// With a decimal comma too, so that such a row is refused and not taken for a heading.
    [[nodiscard]] bool looks_numeric(std::size_t field) const {
        return field < fields_.size() && parse_real(fields_[field].substr(0, fields_[field].find(',')));
    }

    [[nodiscard]] Place place_of(std::string_view cell) const {
        return {file_.place().file, file_.place().line, cell.data() - file_.line().data() + 1};
    }

    [[nodiscard]] double real(std::size_t field, std::string_view meaning) const {
        if (const auto value = parse_real(fields_[field])) return *value;
        const bool is_run_together = fields_[field].find_first_of(", \t") != std::string_view::npos;
        place_of(fields_[field])
            .fail(fmt::format("{} must be a finite number, not {}{}", meaning, quote(fields_[field]),
                              is_run_together ? "; write a decimal point, and one kind of separator" : ""));
    }

    /// Columns go by their order. A heading that says otherwise must not be passed over.
    void check_heading() {
        const std::vector<ColumnTitle> titles = parse_heading(file_.line());
        const auto names = [&](std::size_t column, std::string_view words) {
            return column < titles.size() && is_one_of(titles[column].name, words);
        };
        const bool is_out_of_order = names(0, "r^2 rsq") || names(1, "f force r distance") || names(2, "r distance");
        if (titles.empty()) return;
        faulty_heading_.reset();
        if (is_out_of_order && titles.size() <= 3) faulty_heading_ = {titles.size(), file_.place()};
    }

    void read_row() {
        const std::size_t first = section_ ? 1 : 0;
        if (rows_seen_ == 0) columns_ = section_ ? 4 : std::clamp<std::size_t>(fields_.size(), 2, 3);
        if (faulty_heading_ && faulty_heading_->value == columns_) {
            faulty_heading_->place.fail("the columns must be distance, energy and perhaps force, in that order");
        }
        if (rows_seen_ == 0 && fields_.size() == 7) {
            file_.place().refuse("a GROMACS table, with its seven columns,",
                                 "combine them into one energy and one force");
        }
        if (fields_.size() != columns_) {
            file_.place().fail(fmt::format("this row has {} columns, but needs {}: {}distance, energy{}",
                                           fields_.size(), columns_, section_ ? "number, " : "",
                                           columns_ > 2 ? ", force" : ""));
        }
        const std::size_t row = rows_seen_++;
        if (row == max_table_rows) file_.place().fail(fmt::format("a table may have at most {} rows", max_table_rows));

        const double written = real(first, "the distance");
        const double r = units_.length * (section_ ? section_->distance(row, written) : written);
        if (r < 0) place_of(fields_[first]).fail(fmt::format("the distance {} is negative", r));
        if (!distances_.empty() && r <= distances_.back()) {
            place_of(fields_[first]).fail(fmt::format("distances must rise, but {} follows {}", r, distances_.back()));
        }
        // A script that starts at r = 0 writes these where the potential is singular.
        const auto is_singular = [](std::string_view field) {
            return is_one_of(lower_case(field), "inf -inf nan -nan");
        };
        if (distances_.empty() && std::ranges::any_of(fields_, is_singular)) return;

        distances_.push_back(r);
        energies_.push_back(units_.energy * real(first + 1, "the energy"));
        if (columns_ == 2) return;
        const double force_unit = units_.energy / units_.length;
        forces_.push_back(force_unit * real(first + 2, "the force"));
        origins_.push_back({file_.place().line, units_.energy * last_digit_of(fields_[first + 1]),
                            force_unit * last_digit_of(fields_[first + 2])});
    }

    /// The mean force between two rows lies between the forces at them, unless the force turns there. The slack is for
    /// such a turn, and for the digits that were not written.
    void check_forces_up_to(std::size_t row) const {
        const double step = distances_[row] - distances_[row - 1];
        const double mean = (energies_[row - 1] - energies_[row]) / step;
        const auto [least, most] = std::minmax(forces_[row - 1], forces_[row]);
        const Origin& before = origins_[row - 1];
        const Origin& here = origins_[row];

        const double change_before = row < 2 ? 0 : forces_[row - 1] - forces_[row - 2];
        const double change_after = row + 1 == forces_.size() ? 0 : forces_[row + 1] - forces_[row];
        const double turn = change_before * change_after > 0 ? 0 : std::abs(change_after - change_before) / 2;
        const double slack = 0.02 * std::abs(mean) + turn + std::max(before.force_digit, here.force_digit) +
                             (before.energy_digit + here.energy_digit) / step;
        if (mean >= least - slack && mean <= most + slack) return;
        Place{file_.place().file, here.line}.fail(
            fmt::format("the forces contradict the energies: from r = {:.6g} to {:.6g} they are {:.6g} and {:.6g}, but "
                        "the energies give {:.6g}. The third column must be -dU/dr, or be left out",
                        distances_[row - 1], distances_[row], forces_[row - 1], forces_[row], mean));
    }

    /// How a row with a force was written.
    struct Origin {
        std::int64_t line;
        double energy_digit;
        double force_digit;
    };

    TextFile file_;
    Units run_units_;
    TableUnits units_;
    Words fields_;
    std::optional<Stated<std::size_t>> faulty_heading_;  ///< its columns; with others than the rows', it is mere text
    std::optional<LammpsSection> section_;
    bool may_have_more_sections_ = false;
    std::size_t rows_seen_ = 0;
    std::size_t columns_ = 0;
    std::vector<double> distances_;
    std::vector<double> energies_;
    std::vector<double> forces_;
    std::vector<Origin> origins_;
};

}  // namespace

SampledPotential read_pair_table(const std::filesystem::path& path, const Units& units,
                                 std::vector<std::string>& notes) {
    refuse_binary_file(path);
    return PairTableReader(path, units).read(notes);
}

SampledPotential read_pair_table_section(const std::filesystem::path& path, const std::string& keyword,
                                         TableUnits given, const Units& units, const Place& named_at) {
    refuse_binary_file(path);
    PairTableReader reader(path, units);
    if (!reader.find_section(keyword, std::move(given)))
        named_at.fail(fmt::format("{} has no section {}", path.filename().string(), quote(keyword)));
    std::vector<std::string> notes_on_units;  // which the input has settled
    return std::move(reader).read(notes_on_units);
}

StatedCurve curve_of_table(const SampledPotential& samples, std::string_view name, const Place& place) {
    return {
        .place = place,
        .kind = "table " + quote(name),
        .energy = [shared = std::make_shared<const SampledPotential>(samples)](double r) { return shared->energy(r); },
        .first = samples.distances().front(),
        .last = samples.distances().back(),
        .rows = samples.distances().size()};
}

}  // namespace quadrel::md
