#include "md/io/lammps/data_layout.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <functional>

namespace quadrel::md {
namespace {

bool starts_with_letter(std::string_view word) {
    return (word[0] >= 'A' && word[0] <= 'Z') || (word[0] >= 'a' && word[0] <= 'z');
}

/// A row may start or end with a type's label, but never both.
bool is_heading(const Words& words) {
    return starts_with_letter(words.front()) && starts_with_letter(words.back());
}

std::string join(std::span<const std::string_view> words) {
    std::string text;
    for (const std::string_view word : words) text.append(text.empty() ? "" : " ").append(word);
    return text;
}

/// `write_data` puts "units = real" there, and people write "units: real" or "(units real)".
std::string units_in_title(std::string_view title) {
    std::string text = lower_case(title);
    std::ranges::replace_if(
        text, [](char c) { return c < 'a' || c > 'z'; }, ' ');
    const Words words = split_words(text);
    for (std::size_t i = 0; i + 1 < words.size(); ++i) {
        if (words[i] == "units" && is_one_of(words[i + 1], "lj real metal si cgs electron micro nano"))
            return std::string(words[i + 1]);
    }
    return {};
}

class HeaderReader {
public:
    explicit HeaderReader(TextFile& file) : file_(file) {}

    DataHeader read() && {
        if (file_.next_line()) header_.units = units_in_title(file_.line());
        while (file_.next_words() && !is_heading(file_.words())) read_line();

        const Place whole_file{file_.place().file};
        if (header_.atoms == 0) {
            whole_file.fail(R"(the header has no line "N atoms"; the first line of a data file is always a title)");
        }
        if (header_.types == 0) whole_file.fail(R"(the header has no line "N atom types")");
        set_box(whole_file);
        return std::move(header_);
    }

private:
    /// Each line is some numbers and then a keyword.
    void read_line() {
        const Words& words = file_.words();
        const auto first_letter = std::find_if(words.rbegin(), words.rend(), std::not_fn(starts_with_letter)).base();
        const auto numbers = static_cast<std::size_t>(first_letter - words.begin());
        const std::string keyword = lower_case(join({first_letter, words.end()}));

        if (numbers == 1) {
            read_count(keyword);
        } else if (numbers == 2 && (keyword == "xlo xhi" || keyword == "ylo yhi" || keyword == "zlo zhi")) {
            const double length = file_.real(1, "a bound of the box") - file_.real(0, "a bound of the box");
            if (length <= 0) file_.place().fail("the upper bound of the box must lie above the lower one");
            const auto axis = static_cast<std::size_t>(keyword[0] - 'x');
            Vec3 edge{};
            edge[axis] = length;
            set_edge(axis, edge);
            header_.corner[axis] = file_.real(0, "a bound of the box");
            header_.upper[axis] = file_.real(1, "a bound of the box");
        } else if (numbers == 3 && is_one_of(keyword, "avec bvec cvec")) {
            header_.is_general = true;
            set_edge(static_cast<std::size_t>(keyword[0] - 'a'), file_.vector(0, "an edge of the box"));
        } else if (numbers == 3 && keyword == "xy xz yz") {
            tilt_ = file_.vector(0, "a tilt");
        } else if (numbers == 3 && keyword == "abc origin") {
            header_.corner = file_.vector(0, "the origin of the box");
        } else {
            fail_unknown();
        }
    }

    void read_count(const std::string& keyword) {
        const std::int64_t count = file_.integer(0, "a count");
        if (keyword == "atoms") {
            if (count < 1) file_.place().fail(fmt::format("there must be at least 1 atom, not {}", count));
            require_room_for(static_cast<double>(count), file_.place());
            header_.atoms = static_cast<std::size_t>(count);
        } else if (keyword == "atom types") {
            if (count < 1 || static_cast<std::size_t>(count) > max_types) {
                file_.place().fail(fmt::format("there must be from 1 to {} atom types, not {}", max_types, count));
            }
            header_.types = static_cast<std::size_t>(count);
            header_.types_place = file_.place();
        } else if (is_one_of(keyword, "bonds angles dihedrals impropers") || keyword.ends_with(" types")) {
            if (count < 0) file_.place().fail(fmt::format("the number of {} cannot be {}", keyword, count));
            if (keyword.ends_with(" types") && count > max_term_types) {
                file_.place().fail(fmt::format("there may be at most {} {}, not {}", max_term_types, keyword, count));
            }
            header_.term_counts[keyword] = static_cast<std::size_t>(count);
        } else if (is_one_of(keyword, "crossterms ellipsoids lines triangles bodies")) {
            if (count != 0) file_.place().refuse("a system with " + keyword);
        } else if (!keyword.ends_with(" per atom")) {
            fail_unknown();
        }
    }

    [[noreturn]] void fail_unknown() const {
        file_.place().fail("this is no header line of a LAMMPS data file: " + quote(file_.line()));
    }

    void set_edge(std::size_t axis, Vec3 edge) {
        if (edges_[axis]) file_.place().fail("this edge of the box is given twice");
        edges_[axis] = edge;
    }

    void set_box(const Place& place) {
        if (header_.is_general && norm(tilt_) > 0) place.fail(R"(a box has "avec" or "xy xz yz", but not both)");
        header_.lacks_z = !edges_[2];
        if (header_.lacks_z) {
            edges_[2] = Vec3{0, 0, 1};
            header_.corner.z = -0.5;
            header_.upper.z = 0.5;
        }
        for (std::size_t axis = 0; axis < 3; ++axis) {
            if (!edges_[axis]) place.fail(fmt::format(R"(the header has no line "{0}lo {0}hi")", "xyz"[axis]));
            header_.vectors[axis] = *edges_[axis];
        }
        header_.vectors[1].x += tilt_[0];
        header_.vectors[2].x += tilt_[1];
        header_.vectors[2].y += tilt_[2];
        if (!spans_volume(header_.vectors)) place.fail("the box has no volume: its three edges must be independent");
    }

    TextFile& file_;
    DataHeader header_;
    std::array<std::optional<Vec3>, 3> edges_;
    Vec3 tilt_;  ///< xy, xz, yz
};

}  // namespace

std::size_t DataHeader::count_of(std::string_view kind, std::string_view ending) const {
    const auto found = term_counts.find(fmt::format("{}{}", kind, ending));
    return found == term_counts.end() ? 0 : found->second;
}

bool DataHeader::has_terms() const {
    return std::ranges::any_of(term_counts,
                               [](const auto& entry) { return entry.second > 0 && !entry.first.ends_with(" types"); });
}

DataHeader read_data_header(TextFile& file) {
    return HeaderReader(file).read();
}

DataSection::DataSection(TextFile& file) : file_(file), heading_(join(file.words())), place_(file.place()) {
    const Words comment = split_words(file.comment());
    if (!comment.empty()) hint_ = comment[0];
}

bool DataSection::next_row(std::size_t count) {
    count_ = count;
    const bool has_words = file_.next_words();
    const bool is_row = has_words && !is_heading(file_.words());
    if (is_row && row_ == count) {
        file_.place().fail(
            fmt::format("the section {} has more than the {} rows that the header implies", heading_, count));
    }
    if (!is_row && row_ < count) {
        file_.place().fail(fmt::format("the section {} ends after {} of {} rows; {}the header's count is wrong",
                                       heading_, row_, count,
                                       has_words ? "rows are missing, or " : "the file is cut short, or "));
    }
    ++row_;
    return is_row;
}

void DataSection::require_width(std::size_t width, std::string_view columns) const {
    if (file_.words().size() == width) return;
    fail_row(fmt::format("has {} columns, but needs {} ({})", file_.words().size(), width, columns));
}

void DataSection::fail_row(std::string_view cause) const {
    file_.place().fail(fmt::format("row {} of {} in the section {} {}", row_, count_, heading_, cause));
}

std::optional<std::uint32_t> find_lammps_type(std::string_view word, const std::vector<Species>& types) {
    std::int64_t index = std::max<std::int64_t>(parse_integer(word).value_or(0), 0) - 1;
    if (index == -1) {
        index = std::find_if(types.begin(), types.end(), [&](const Species& type) { return type.name == word; }) -
                types.begin();
    }
    if (index >= std::ssize(types)) return std::nullopt;
    return static_cast<std::uint32_t>(index);
}

std::uint32_t require_lammps_type(std::string_view word, const std::vector<Species>& types, const Place& place) {
    if (const auto type = find_lammps_type(word, types)) return *type;
    place.fail(fmt::format("there is no atom type {}; the system has types 1 to {}", quote(word), types.size()));
}

TypeRange parse_type_range(std::string_view word, bool is_label, std::size_t count,
                           const std::function<std::uint32_t(std::string_view)>& index_of, const Place& place) {
    const std::size_t star = word.find('*');
    if (star == std::string_view::npos || is_label) return {index_of(word), index_of(word) + 1};
    const TypeRange range{star == 0 ? 0 : index_of(word.substr(0, star)), star + 1 == word.size()
                                                                              ? static_cast<std::uint32_t>(count)
                                                                              : index_of(word.substr(star + 1)) + 1};
    if (range.first >= range.end) place.fail(fmt::format("the range of types {} is empty", quote(word)));
    return range;
}

TypeRange parse_atom_types(std::string_view word, const std::vector<Species>& types, const Place& place) {
    const auto index_of = [&](std::string_view part) { return require_lammps_type(part, types, place); };
    return parse_type_range(word, find_lammps_type(word, types).has_value(), types.size(), index_of, place);
}

void require_label(std::string_view label, const Place& place) {
    if (label.empty() || parse_real(label))
        place.fail(fmt::format("the type label {} must not be a number", quote(label)));
}

void label_lammps_type(std::uint32_t type, std::string_view label, std::vector<Species>& types, const Place& place) {
    require_label(label, place);
    if (find_lammps_type(label, types).value_or(type) != type) place.fail("two types have the label " + quote(label));
    types[type].name = label;
}

double parse_lammps_mass(std::string_view word, const Place& place) {
    const double mass = parse_real(word).value_or(0);
    if (mass <= 0) place.fail("a mass must be a positive number, not " + quote(word));
    return mass;
}

}  // namespace quadrel::md
