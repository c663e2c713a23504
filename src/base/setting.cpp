#include "base/setting.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/text_file.hpp"
#include "base/words.hpp"

namespace quadrel {

void Setting::fail(std::string_view complaint) const {
    place_.fail(fmt::format("{} {}", name_.empty() ? "the file" : name_, complaint));
}

bool Setting::is(Shape shape) const {
    const auto* own = std::get_if<Shape>(&value_);
    return own != nullptr && *own == shape;
}

void Setting::must_be(std::string_view wanted) const {
    std::string found = is(Shape::table) ? "a table" : "a date or time";
    if (is(Shape::array)) found = fmt::format("an array of {}", children_.size());
    if (const auto* flag = std::get_if<bool>(&value_)) found = fmt::format("{}", *flag);
    if (const auto* integer = std::get_if<std::int64_t>(&value_)) found = fmt::format("{}", *integer);
    if (const auto* real = std::get_if<double>(&value_)) found = fmt::format("{}", *real);
    if (const auto* text = std::get_if<std::string>(&value_)) found = quote(*text);
    fail(fmt::format("must be {}, not {}", wanted, found));
}

double Setting::real() const {
    if (const auto* integer = std::get_if<std::int64_t>(&value_)) return static_cast<double>(*integer);
    const auto* real = std::get_if<double>(&value_);
    if (real == nullptr) must_be("a number");
    if (!std::isfinite(*real)) must_be("finite");
    return *real;
}

double Setting::positive() const {
    if (real() <= 0) must_be("positive");
    return real();
}

double Setting::non_negative() const {
    if (real() < 0) must_be("zero or positive");
    return real();
}

bool Setting::is_infinite() const {
    const auto* real = std::get_if<double>(&value_);
    return real != nullptr && *real == std::numeric_limits<double>::infinity();
}

std::int64_t Setting::whole(std::int64_t least, std::int64_t most) const {
    std::int64_t value = 0;
    if (const auto* integer = std::get_if<std::int64_t>(&value_)) {
        value = *integer;
    } else if (real() != std::floor(real())) {
        must_be("a whole number");
    } else if (std::abs(real()) >= 0x1p63) {
        must_be(fmt::format("from {} to {}", least, most));
    } else {
        value = static_cast<std::int64_t>(real());
    }
    if (value < least) must_be(fmt::format("at least {}", least));
    if (value > most) must_be(fmt::format("at most {}", most));
    return value;
}

bool Setting::flag() const {
    if (!std::holds_alternative<bool>(value_)) must_be("true or false");
    return std::get<bool>(value_);
}

bool Setting::is_false() const {
    return std::holds_alternative<bool>(value_) && !flag();
}

const std::string& Setting::text() const {
    if (!std::holds_alternative<std::string>(value_)) must_be("text in quotes");
    return std::get<std::string>(value_);
}

std::string Setting::as_word() const {
    if (const auto* whole = std::get_if<std::int64_t>(&value_)) return fmt::to_string(*whole);
    if (std::holds_alternative<double>(value_)) return fmt::to_string(real());
    if (!std::holds_alternative<std::string>(value_)) must_be("a number or a text");
    return text();
}

std::string Setting::choice(std::string_view choices, std::string_view unsupported) const {
    const auto* text = std::get_if<std::string>(&value_);
    std::string chosen = text == nullptr ? "" : lower_case(*text);
    if (is_one_of(chosen, choices)) return chosen;

    const std::string list = quote_list(split_words(choices), "or");
    if (is_one_of(chosen, unsupported)) place_.refuse(fmt::format("{} = {}", name_, quote(chosen)), "it takes " + list);
    must_be(list);
}

std::span<const Setting> Setting::items(std::size_t count) const {
    if (!is(Shape::array) || children_.size() != count) must_be(fmt::format("an array of {}", count));
    return children_;
}

std::span<const Setting> Setting::items() const {
    if (!is_array()) must_be("an array");
    return children_;
}

std::span<const Setting> Setting::entries() const {
    if (!is(Shape::table)) must_be("a table");
    return children_;
}

const Setting* Setting::find(std::string_view key) const {
    for (const Setting& entry : entries()) {
        if (entry.key_ == key) return &entry;
    }
    return nullptr;
}

const Setting& Setting::at(std::string_view key) const {
    const Setting* entry = find(key);
    if (entry == nullptr) fail("needs the key " + quote(key));
    return *entry;
}

std::span<const Setting> Setting::tables(std::string_view key) const {
    const Setting* entry = find(key);
    if (entry == nullptr) return {};
    if (!entry->is(Shape::array)) entry->fail(fmt::format("must be written [[{}]], with double brackets", key));
    return entry->children_;
}

std::map<std::string, std::string> Setting::flattened() const {
    std::map<std::string, std::string> values;
    if (is_table()) {
        for (const Setting& entry : entries()) entry.flatten_into(values, entry.key_);
    } else {
        flatten_into(values, "");  // a plain value has no path
    }
    return values;
}

void Setting::flatten_into(std::map<std::string, std::string>& values, const std::string& path) const {
    if (const auto* flag = std::get_if<bool>(&value_)) values[path] = fmt::format("{}", *flag);
    if (const auto* integer = std::get_if<std::int64_t>(&value_)) values[path] = fmt::format("{}", *integer);
    if (const auto* real = std::get_if<double>(&value_)) values[path] = fmt::format("{}", *real);
    if (const auto* text = std::get_if<std::string>(&value_)) values[path] = fmt::format("{:?}", *text);
    for (std::size_t k = 0; const Setting& child : children_) {
        child.flatten_into(
            values, is(Shape::table) ? fmt::format("{}.{}", path, child.key_) : fmt::format("{}[{}]", path, ++k));
    }
}

void Setting::refuse(std::string_view key, std::string_view feature) const {
    if (const Setting* entry = find(key)) entry->place_.refuse(fmt::format("{} ({})", entry->name_, feature));
}

void Setting::ensure_table(const std::string& key) {
    if (find(key) != nullptr) return;
    Setting& table = children_.emplace_back();
    table.key_ = table.name_ = key;
    table.place_ = place_;
    table.value_ = Shape::table;
}

void Setting::forget_lines() {
    place_ = {place_.file};
    for (Setting& child : children_) child.forget_lines();
}

std::string read_settings_text(const std::filesystem::path& path) {
    constexpr std::size_t max_bytes = std::size_t{16} << 20;
    TextFile file(path);
    std::string text;
    while (file.next_line()) {
        text.append(file.line_as_written()).push_back('\n');
        if (text.size() > max_bytes)
            file.place().fail(fmt::format("a TOML file may hold at most {} MiB", max_bytes >> 20));
    }
    return text;
}

std::filesystem::path find_file(const Setting& name, const std::filesystem::path& folder) {
    return existing_file(folder / name.text(), name.place());
}

}  // namespace quadrel
