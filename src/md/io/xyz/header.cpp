#include "md/io/xyz/header.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

#include "base/text_file.hpp"
#include "base/words.hpp"

namespace quadrel::md {
namespace {

using HeaderValues = std::map<std::string, std::string, std::less<>>;

constexpr std::string_view foreign_box_keys = "cell box boxsize box_size lxyz";

/// The length of the quoted string or bracketed array that starts `text`; zero if none does.
std::size_t enclosed_length(std::string_view text) {
    constexpr std::string_view openers = "\"'[{";
    constexpr std::string_view closers = "\"']}";
    const std::size_t kind = openers.find(text.front());
    if (kind == std::string_view::npos) return 0;
    int depth = 1;
    for (std::size_t i = 1; i < text.size(); ++i) {
        if (text[i] == '\\') {
            ++i;
        } else if (text[i] == closers[kind]) {
            if (--depth == 0) return i + 1;
        } else if (text[i] == openers[kind]) {
            ++depth;
        }
    }
    return text.size();
}

/// Removes one key or value from the front of `text`, with the blanks after it.
std::string_view take_item(std::string_view& text) {
    if (text.empty()) return {};
    const std::size_t enclosed = enclosed_length(text);
    const std::string_view item = text.substr(0, enclosed > 0 ? enclosed : text.find_first_of(" \t=", 1));
    text.remove_prefix(item.size());
    skip_blanks(text);
    return item;
}

std::string blank_out(std::string_view text, std::string_view characters) {
    std::string result(text);
    std::replace_if(
        result.begin(), result.end(), [&](char c) { return characters.find(c) != std::string_view::npos; }, ' ');
    return result;
}

/// The values, by key in lower case. Quotes, brackets and separators are blanked out, so that
/// every way to write an array splits into the same words.
HeaderValues find_values(std::string_view line, const Place& place) {
    HeaderValues values;
    skip_blanks(line);
    while (!line.empty()) {
        std::string key = lower_case(take_item(line));
        if (!line.starts_with('=')) continue;
        line.remove_prefix(1);
        skip_blanks(line);
        const std::string_view value = take_item(line);
        std::erase(key, '"');
        const bool is_new = values.emplace(key, blank_out(value, "\"'[]{},:")).second;
        if (!is_new && is_one_of(key, "lattice pbc properties")) place.fail(quote(key) + " is given twice");
    }
    return values;
}

/// Of the value of the first of these keys that is there; empty if none is.
std::string first_word_of(const HeaderValues& values, std::string_view keys) {
    for (const std::string_view key : split_words(keys)) {
        const auto found = values.find(key);
        if (found == values.end()) continue;
        if (const Words words = split_words(found->second); !words.empty()) return lower_case(words[0]);
    }
    return {};
}

Mat3 parse_lattice(std::string_view value, const Place& place) {
    const Words words = split_words(value);
    if (words.size() != 9 && words.size() != 3) {
        place.fail(fmt::format("Lattice needs 9 numbers in quotes, three for each vector, but has {}", words.size()));
    }
    Mat3 vectors{};
    for (std::size_t i = 0; i < words.size(); ++i) {
        const std::optional<double> number = parse_real(words[i]);
        if (!number) place.fail("Lattice must hold finite numbers, not " + quote(words[i]));
        vectors[words.size() == 3 ? i : i / 3][i % 3] = *number;  // three numbers are the diagonal
    }
    return vectors;
}

std::array<bool, 3> parse_periodicity(std::string_view value, const Place& place) {
    const Words words = split_words(value);
    if (words.size() != 3 && words.size() != 1) place.fail(R"(pbc needs a flag for each axis, as in pbc="T T F")");
    std::array<bool, 3> periodic{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const std::string_view word = words[axis % words.size()];
        const std::optional<bool> flag = parse_xyz_flag(word);
        if (!flag) place.fail("pbc takes T or F, not " + quote(word));
        periodic[axis] = *flag;
    }
    return periodic;
}

/// OVITO's key. Data sets use the same word for where a structure came from, so only a row of numbers counts.
Vec3 parse_origin(std::string_view value, const Place& place) {
    const Words words = split_words(value);
    if (words.size() < 2 || !parse_real(words[0])) return {};
    if (words.size() != 3 || !std::ranges::all_of(words, [](auto word) { return parse_real(word).has_value(); })) {
        place.fail(R"(Origin needs three finite numbers, as in Origin="0 0 -5", not )" + quote(trimmed(value)));
    }
    return {*parse_real(words[0]), *parse_real(words[1]), *parse_real(words[2])};
}

/// Such a box would be lost, and the atoms simulated in open space.
void refuse_foreign_box(std::string_view line, const HeaderValues& values, const Place& place) {
    constexpr std::string_view advice =
        R"(write it in Å as Lattice="ax ay az bx by bz cx cy cz", or add pbc="F F F" if there is to be no box)";
    for (const std::string_view key : split_words(foreign_box_keys)) {
        const std::string value = first_word_of(values, key);
        if (parse_real(value)) place.refuse(fmt::format("a box given as {}", quote(key)), advice);
    }
    for (const auto& [mark, program] : {std::pair{"CELL(abcABC)", "i-PI"},
                                        {"CELL{abcABC}", "i-PI"},
                                        {"CELL(H)", "i-PI"},
                                        {"cell_vec1 ", "PARCAS"},
                                        {"boxsize ", "PARCAS"},
                                        {"%PBC", "Open Babel"}}) {
        if (line.find(mark) != std::string_view::npos)
            place.refuse(fmt::format("a box as {} gives it", program), advice);
    }
}

std::vector<XyzProperty> parse_properties(std::string_view value, const Place& place) {
    const Words fields = split_words(value);
    if (fields.empty() || fields.size() % 3 != 0) {
        place.fail("Properties must be a list of name:type:columns, as in species:S:1:pos:R:3");
    }
    std::vector<XyzProperty> properties;
    std::size_t next_word = 0;
    for (std::size_t i = 0; i < fields.size(); i += 3) {
        const auto width = static_cast<std::size_t>(parse_integer(fields[i + 2]).value_or(0));
        if (!is_one_of(lower_case(fields[i + 1]), "s r i l") || width < 1 || width > max_line_bytes) {
            place.fail(fmt::format("the property {} needs a type (S, R, I or L) and a count of columns, not {} and {}",
                                   quote(fields[i]), quote(fields[i + 1]), quote(fields[i + 2])));
        }
        properties.push_back({lower_case(fields[i]), next_word, width});
        next_word += width;
    }
    return properties;
}

XyzColumns find_columns(std::vector<XyzProperty> properties, const Place& place) {
    XyzColumns columns;
    columns.count = properties.back().first_word + properties.back().width;

    // Of several names for one thing, the first in the list wins.
    std::string_view last_taken;
    const auto take = [&](std::string_view names, std::size_t width) -> std::optional<std::size_t> {
        for (const std::string_view name : split_words(names)) {
            const auto found = std::find_if(properties.begin(), properties.end(),
                                            [&](const XyzProperty& property) { return property.name == name; });
            if (found == properties.end()) continue;
            if (found->width != width) {
                place.fail(fmt::format("the property {} has {} columns, not {}", quote(name), found->width, width));
            }
            const std::size_t first_word = found->first_word;
            last_taken = name;
            properties.erase(found);
            return first_word;
        }
        return std::nullopt;
    };
    columns.species = take("species element symbols type atom_types z", 1);
    columns.position = take("pos positions position", 3);
    columns.velocity = take("velo vel velocities velocity", 3);
    if (columns.velocity) columns.velocity_name = last_taken;
    if (!columns.velocity) columns.momentum = take("momenta", 3);
    columns.spin = take("omega angular_velocity", 3);
    columns.mass = take("masses mass", 1);
    columns.charge = take("charges charge initial_charges q", 1);
    columns.diameter = take("diameter diameters", 1);
    if (!columns.diameter) columns.radius = take("radius radii", 1);
    if (!columns.species || !columns.position) place.fail("Properties must include species:S:1 and pos:R:3");

    for (const XyzProperty& property : properties) {
        if (is_one_of(property.name, "move_mask selective_dynamics fixed frozen")) {
            columns.masks.push_back(property);
        } else if (property.name == "id" && property.width == 1) {
            columns.id = property.first_word;
        } else {
            columns.unused.push_back(property.name);
        }
        if (is_one_of(property.name, "aspherical_shape dipoles mu bonds")) columns.unsupported.push_back(property);
    }
    return columns;
}

}  // namespace

std::optional<bool> parse_xyz_flag(std::string_view word) {
    const std::string flag = lower_case(word);
    if (flag == "t" || flag == "true" || flag == "1") return true;
    if (flag == "f" || flag == "false" || flag == "0") return false;
    return std::nullopt;
}

XyzHeader parse_xyz_header(std::string_view line, const Place& place) {
    const HeaderValues values = find_values(line, place);
    XyzHeader header;
    if (values.contains("lattice")) header.box = {parse_lattice(values.at("lattice"), place), {true, true, true}};
    if (values.contains("pbc")) header.box.periodic = parse_periodicity(values.at("pbc"), place);
    if (header.box.any_periodic() && !values.contains("lattice")) {
        place.fail(R"(pbc makes an axis periodic, but there is no Lattice; add one, or write pbc="F F F")");
    }
    if (!values.contains("lattice") && !values.contains("pbc")) refuse_foreign_box(line, values, place);
    for (const char* key : {"origin", "cell_origin"}) {
        if (values.contains("lattice") && values.contains(key)) header.origin = parse_origin(values.at(key), place);
    }

    const bool declared = values.contains("properties");
    const std::string properties = declared ? values.at("properties") : "species S 1 pos R 3";
    header.columns = find_columns(parse_properties(properties, place), place);
    header.columns.declared = declared;

    header.units = first_word_of(values, "length_unit length_units units unit");
    header.temperature = parse_real(first_word_of(values, "temperature temp")).value_or(0);
    header.is_from_lammps = trimmed(line).starts_with("Timestep=") && header.columns.velocity_name == "vel";
    return header;
}

}  // namespace quadrel::md
