#include "md/io/amber/sections.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

#include "base/text_file.hpp"
#include "md/io/amber/fortran_columns.hpp"

namespace quadrel::md {
namespace {

constexpr std::size_t max_sections = 10000;
constexpr std::size_t fewest_pointers = 30;

/// Reads the lines of one section, given a %FORMAT such as (10I8), (5E16.8), (8(F9.5)), (20a4) or (a).
class SectionLines {
public:
    SectionLines(const TextFile& file, const AmberSection& section) : part_("the section " + section.name) {
        const std::string line = lower_case(file.line());
        const std::size_t letter = line.find_first_of("adefgi", line.find('('));
        const std::size_t end = line.find_first_of(".,)", letter);
        const bool is_text = line.find('a', letter) != std::string::npos;
        std::int64_t width = 0;
        if (end != std::string::npos) {
            const std::string_view digits = trimmed(std::string_view(line).substr(letter + 1, end - letter - 1));
            width = is_text && digits.empty() ? std::int64_t{max_line_bytes} : parse_integer(digits).value_or(0);
        }
        if (width < 1) {
            file.place().fail(fmt::format("the format of {} cannot be read: {}; the file is cut short or damaged",
                                          part_, quote(file.line())));
        }
        width_ = static_cast<std::size_t>(width);
        if (!is_text) columns_.emplace(width_);
    }

    void read_line(const TextFile& file, AmberSection& section) {
        if (columns_) return columns_->read_line(file, part_, section.numbers);
        const std::string_view line = trimmed_right(file.line());
        for (std::size_t at = 0; at < line.size(); at += width_) {
            section.texts.emplace_back(trimmed(line.substr(at, width_)));
        }
    }

private:
    std::string part_;
    std::size_t width_ = 0;
    std::optional<FortranColumns> columns_;  ///< none for text
};

void require_count(const AmberSection& section, std::size_t found, std::size_t count) {
    if (found == count) return;
    section.place.fail(fmt::format("the section {} has {} values, but should have {}; {}", section.name, found, count,
                                   found < count ? "the file is cut short or damaged" : "the file is damaged"));
}

}  // namespace

std::int64_t AmberSection::integer(std::size_t at, std::int64_t least, std::int64_t most) const {
    const double value = numbers[at];
    if (value != std::floor(value) || value < static_cast<double>(least) || value > static_cast<double>(most)) {
        place.fail(fmt::format("value {} of the section {} is {}, but must be a whole number from {} to {}", at + 1,
                               name, value, least, most));
    }
    return static_cast<std::int64_t>(value);
}

std::uint32_t AmberSection::index(std::size_t at, std::size_t count) const {
    return static_cast<std::uint32_t>(integer(at, 1, static_cast<std::int64_t>(count)) - 1);
}

std::size_t AmberSection::count(std::size_t at) const {
    return static_cast<std::size_t>(integer(at, 0, std::numeric_limits<std::int32_t>::max()));
}

bool AmberSection::is_all_zero() const {
    return std::ranges::all_of(numbers, [](double value) { return value == 0; });
}

AmberSections::AmberSections(const std::filesystem::path& path) {
    TextFile file(path);
    std::optional<SectionLines> lines;
    const auto require_format = [&] {
        if (lines) return;
        file.place().fail(
            fmt::format("the section {} has no %FORMAT; the file is cut short or damaged", sections_.back().name));
    };
    while (file.next_line()) {
        const std::string_view line = trimmed(file.line());
        const std::string mark = line.starts_with('%') ? lower_case(line) : "";
        if (mark.starts_with("%flag")) {
            add(trimmed(line.substr(std::string_view("%flag").size())), file.place());
            lines.reset();
        } else if (sections_.empty() || line.empty() || mark.starts_with("%comment")) {
            continue;
        } else if (mark.starts_with("%format")) {
            lines.emplace(file, sections_.back());
        } else {
            require_format();
            lines->read_line(file, sections_.back());
        }
    }
    if (sections_.empty()) {
        Place{path.string()}.refuse("a prmtop file with no %FLAG lines, as Amber 6 wrote it,", "ParmEd converts it");
    }
    require_format();

    const AmberSection& pointers = at("POINTERS");
    if (pointers.numbers.size() < fewest_pointers) require_count(pointers, pointers.numbers.size(), fewest_pointers);
}

void AmberSections::add(std::string_view name, const Place& place) {
    if (sections_.size() == max_sections) place.fail(fmt::format("there are over {} sections", max_sections));
    if (!index_of_.emplace(name, sections_.size()).second) {
        place.fail(fmt::format("the section {} comes a second time", quote(name)));
    }
    sections_.push_back({std::string(name), place, {}, {}});
}

const AmberSection* AmberSections::find(std::string_view name) const {
    const auto found = index_of_.find(name);
    return found == index_of_.end() ? nullptr : &sections_[found->second];
}

const AmberSection& AmberSections::at(std::string_view name) const {
    if (const AmberSection* section = find(name)) return *section;
    sections_.back().place.fail(fmt::format(
        "there is no section {}; the file ends in the section {}, and may be cut short", name, sections_.back().name));
}

const AmberSection& AmberSections::numbers(std::string_view name, std::size_t count) const {
    const AmberSection& section = at(name);
    require_count(section, section.numbers.size(), count);
    return section;
}

const AmberSection& AmberSections::texts(std::string_view name, std::size_t count) const {
    const AmberSection& section = at(name);
    require_count(section, section.texts.size(), count);
    return section;
}

std::size_t AmberSections::count(AmberCount which) const {
    return at("POINTERS").count(static_cast<std::size_t>(which));
}

}  // namespace quadrel::md
