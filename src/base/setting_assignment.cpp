// Setting::assign, which is behind --set.

#include <fmt/core.h>

#include <algorithm>

#include "base/setting.hpp"
#include "base/words.hpp"
#include "quadrel/error.hpp"

namespace quadrel {
namespace {

constexpr int most_keys_in_path = 16;

/// Takes `key`, and the dot after it, off the front of `path`. Returns false, and takes nothing, if it is not there.
bool take_key(std::string_view& path, std::string_view key) {
    if (!path.starts_with(key) || (path.size() > key.size() && path[key.size()] != '.')) return false;
    path.remove_prefix(std::min(path.size(), key.size() + 1));
    return true;
}

/// Empty for anything but a table with a `name`.
std::string name_in(const Setting& item) {
    const Setting* name = item.is_table() ? item.find("name") : nullptr;
    return name != nullptr ? name->text() : "";
}

/// A shell takes the quotes off a text, so what is not TOML is text. What opens a bracket or a quote is meant as TOML.
Setting parse_value(std::string_view text, const Place& place) {
    const auto parse = [&](std::string_view value) {
        return Setting::parse(fmt::format("value = {}", value), place.file).at("value");
    };
    if (text.find_first_of("\r\n") != std::string_view::npos) place.fail("the value must be on one line");
    if (text.find_first_of("{[\"'") == 0) return parse(text);
    try {
        return parse(text);
    } catch (const InputError&) {
        return parse(toml_string(std::string(text)));
    }
}

}  // namespace

void Setting::assign(std::string_view assignment) {
    const std::size_t sign = assignment.find('=');
    std::string_view path = trimmed(assignment.substr(0, sign));
    const Place place{"--set " + quote(assignment)};
    if (sign == std::string_view::npos || path.empty() || path.ends_with('.'))
        place.fail("this must be KEY=VALUE, such as stage.heat.steps=1000");
    Setting value = parse_value(trimmed(assignment.substr(sign + 1)), place);
    value.place_ = place;
    assign(path, std::move(value));
}

void Setting::assign(std::string_view path, Setting value) {
    const Place place = value.place_;
    if (std::ranges::count(path, '.') >= most_keys_in_path)
        place.fail(fmt::format("a path may have at most {} keys", most_keys_in_path));
    Setting* target = this;
    while (!path.empty()) target = &target->step_into(path, place);
    value.rename(target->key_, target->name_, place);
    *target = std::move(value);
}

/// The entry or the item that `path` starts with, which is taken off it.
Setting& Setting::step_into(std::string_view& path, const Place& place) {
    const std::string key(path.substr(0, path.find('.')));
    if (is_array()) {
        // A name may have dots, so the longest that fits is the one that is meant.
        std::vector<std::string> labels;
        for (const Setting& item : children_)
            labels.push_back(name_in(item).empty() ? std::to_string(labels.size() + 1) : name_in(item));
        const auto fitting_length = [path](const std::string& label) {
            std::string_view rest = path;
            return take_key(rest, label) ? label.size() : 0;
        };
        const auto named = std::ranges::max_element(labels, {}, fitting_length);
        if (named != labels.end() && take_key(path, *named)) return children_[named - labels.begin()];

        const std::int64_t number = parse_integer(key).value_or(0);
        if (number < 1 || number > std::ssize(children_)) {
            place.fail(fmt::format("there is no {} {}; put one of {} after `{}.`", name_, quote(key),
                                   quote_list(Words(labels.begin(), labels.end()), "or"), name_));
        }
        take_key(path, key);
        return children_[number - 1];
    }

    value_ = Shape::table;  // in place of a plain value, such as `barostat = false`
    take_key(path, key);
    const auto found = std::ranges::find(children_, key, &Setting::key_);
    if (found != children_.end()) return *found;
    Setting& entry = children_.emplace_back();
    entry.value_ = Shape::table;
    entry.rename(key, name_.empty() ? key : name_ + '.' + key, place);
    return entry;
}

void Setting::rename(const std::string& key, const std::string& name, const Place& place) {
    key_ = key;
    name_ = name;
    place_ = place;
    for (Setting& child : children_) {
        const std::string own_key = child.key_;
        is_array() ? child.rename(key, name, place) : child.rename(own_key, fmt::format("{}.{}", name, own_key), place);
    }
}

}  // namespace quadrel
