#include "md/io/amber/fortran_columns.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace quadrel::md {

bool FortranColumns::split_into_fields(std::string_view line) {
    words_.clear();
    if (line.size() % width_ != 0) return false;
    for (; !line.empty(); line.remove_prefix(width_)) {
        std::string_view field = line.substr(0, width_);
        skip_blanks(field);
        if (field.empty() || std::ranges::any_of(field, is_blank)) return false;
        words_.push_back(field);
    }
    return true;
}

void FortranColumns::read_line(const TextFile& file, std::string_view part, std::vector<double>& numbers) {
    if (!split_into_fields(trimmed_right(file.line()))) {
        if (has_kept_to_fields_ && !file.line_has_end()) {
            file.place().fail(fmt::format("the file is cut short within a number of {}", part));
        }
        has_kept_to_fields_ = false;
        split_words(file.line(), words_);
    }
    for (const std::string_view word : words_) {
        const std::optional<double> number = parse_real(word);
        if (!number) {
            Place place = file.place();
            place.column = word.data() - file.line().data() + 1;
            place.fail(fmt::format("{} in {} is not a finite number{}", quote(word), part,
                                   word.starts_with('*') ? "; the value was too large for its columns" : ""));
        }
        numbers.push_back(*number);
    }
}

}  // namespace quadrel::md
