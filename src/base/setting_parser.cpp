// The only file that includes toml++, which is slow to compile.

#include <fmt/core.h>
#include <toml++/toml.h>

#include <algorithm>
#include <sstream>
#include <tuple>
#include <utility>

#include "base/setting.hpp"

namespace quadrel {
namespace {

constexpr int max_depth = 8;

Place place_at(const std::string& file, const toml::source_region& source) {
    return {file, source.begin.line, source.begin.column};
}

/// toml++ bounds the nesting of brackets, but follows a dotted key as deep as it goes, until its stack overflows.
/// So this counts the dots that a quote follows, or a word and another dot. Few are in anything but such a key.
void check_dotted_keys(std::string_view text, const std::string& file) {
    constexpr int max_inner_dots = 5000;
    constexpr std::string_view bare_key = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_- \t";
    int inner_dots = 0;
    for (std::size_t dot = text.find('.'); dot != std::string_view::npos; dot = text.find('.', dot + 1)) {
        const std::size_t end = text.find_first_not_of(bare_key, dot + 1);
        if (end == std::string_view::npos) return;
        const bool has_word = end != text.find_first_not_of(" \t", dot + 1);
        const bool is_inner = has_word ? text[end] == '.' : text[end] == '"' || text[end] == '\'';
        if (is_inner && ++inner_dots > max_inner_dots) {
            Place{file, 1 + std::ranges::count(text.substr(0, dot), '\n')}.fail(
                fmt::format("tables and arrays are nested over {} deep", max_depth));
        }
    }
}

}  // namespace

/// Copies toml++'s tree into Settings.
struct SettingBuilder {
    static Setting build(const toml::node& node, const std::string& key, const std::string& name, const Place& place,
                         int depth) {
        if (depth > max_depth) place.fail(fmt::format("tables and arrays are nested over {} deep", max_depth));
        Setting setting;
        setting.key_ = key;
        setting.name_ = name;
        setting.place_ = place;
        setting.value_ = value_of(node);

        std::vector<Setting>& children = setting.children_;
        if (const toml::array* array = node.as_array()) {
            for (const toml::node& item : *array) {
                children.push_back(build(item, key, name, place_at(place.file, item.source()), depth + 1));
            }
        } else if (const toml::table* table = node.as_table()) {
            for (const auto& [entry_key, entry] : *table) {
                const std::string word(entry_key.str());
                children.push_back(build(entry, word, name.empty() ? word : fmt::format("{}.{}", name, word),
                                         place_at(place.file, entry_key.source()), depth + 1));
            }
            // toml++ sorts by key, but faults are best met in the order of the file.
            std::sort(children.begin(), children.end(), [](const Setting& a, const Setting& b) {
                return std::tie(a.place_.line, a.place_.column) < std::tie(b.place_.line, b.place_.column);
            });
        }
        return setting;
    }

    static decltype(Setting::value_) value_of(const toml::node& node) {
        if (const auto* flag = node.as_boolean()) return flag->get();
        if (const auto* integer = node.as_integer()) return integer->get();
        if (const auto* real = node.as_floating_point()) return real->get();
        if (const auto* text = node.as_string()) return text->get();
        if (node.is_table()) return Setting::Shape::table;
        return node.is_array() ? Setting::Shape::array : Setting::Shape::date;
    }
};

Setting Setting::parse(std::string_view text, const std::string& file) {
    check_dotted_keys(text, file);
    try {
        return SettingBuilder::build(toml::parse(text), "", "", Place{file}, 0);
    } catch (const toml::parse_error& error) {
        place_at(file, error.source()).fail(fmt::format("this is not valid TOML: {}", error.description()));
    }
}

std::string toml_string(const std::string& text) {
    std::ostringstream written;
    written << toml::toml_formatter(toml::value(text), toml::format_flags::allow_unicode_strings);
    return written.str();
}

}  // namespace quadrel
