#include "md/io/openmm/xml_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <pugixml.hpp>

#include "base/text_file.hpp"
#include "base/words.hpp"

namespace quadrel::md {

struct XmlSource {
    std::string file;
    std::string text;  ///< the parser works in it
    std::vector<std::ptrdiff_t> line_ends;
    pugi::xml_document document;

    [[nodiscard]] Place place_at(std::ptrdiff_t offset) const {
        return {file, std::ranges::lower_bound(line_ends, offset) - line_ends.begin() + 1};
    }
};

namespace {

constexpr int deepest_trail = 5;

/// The elements that lead to the last one that was parsed, as in "System" > "Forces" > "NonbondedForce".
std::string exact_restart(const pugi::xml_document& document) {
    std::string names;
    pugi::xml_node node = document.last_child();
    for (int depth = 0; depth < deepest_trail && node.type() == pugi::node_element; ++depth) {
        names += (depth == 0 ? " in " : " > ") + quote(node.attribute("type").as_string(node.name()));
        node = node.last_child();
    }
    return names;
}

}  // namespace

XmlFile::XmlFile(const std::filesystem::path& path) : source_(std::make_unique<XmlSource>()) {
    source_->file = path.string();
    std::string& text = source_->text = read_whole(path);
    for (std::size_t at = 0; (at = text.find('\n', at)) != std::string::npos; ++at) {
        source_->line_ends.push_back(static_cast<std::ptrdiff_t>(at));
    }
    const pugi::xml_parse_result result = source_->document.load_buffer_inplace(text.data(), text.size());
    if (!result) {
        source_->place_at(result.offset)
            .fail(fmt::format("the XML is cut short or damaged{} ({})", exact_restart(source_->document),
                              result.description()));
    }
}

XmlFile::~XmlFile() = default;

XmlElement XmlFile::root() const {
    return {*source_, source_->document.document_element().internal_object()};
}

std::string_view XmlElement::name() const {
    return pugi::xml_node(node_).name();
}

Place XmlElement::place() const {
    return source_->place_at(pugi::xml_node(node_).offset_debug());
}

std::vector<XmlElement> XmlElement::children() const {
    std::vector<XmlElement> elements;
    for (const pugi::xml_node& node : pugi::xml_node(node_).children()) {
        if (node.type() == pugi::node_element) elements.emplace_back(*source_, node.internal_object());
    }
    return elements;
}

bool XmlElement::has_child(const char* name) const {
    return !pugi::xml_node(node_).child(name).empty();
}

XmlElement XmlElement::child(const char* name) const {
    const pugi::xml_node node = pugi::xml_node(node_).child(name);
    if (node.empty()) place().fail(fmt::format("<{}> has no <{}>", this->name(), name));
    if (const pugi::xml_node again = node.next_sibling(name)) {
        source_->place_at(again.offset_debug()).fail(fmt::format("<{}> has a second <{}>", this->name(), name));
    }
    return {*source_, node.internal_object()};
}

std::vector<XmlElement> XmlElement::optional_items(const char* list) const {
    return has_child(list) ? items(list) : std::vector<XmlElement>{};
}

std::vector<const char*> XmlElement::keys() const {
    std::vector<const char*> names;
    for (const pugi::xml_attribute& attribute : pugi::xml_node(node_).attributes()) names.push_back(attribute.name());
    return names;
}

bool XmlElement::has(const char* key) const {
    return !pugi::xml_node(node_).attribute(key).empty();
}

std::string_view XmlElement::text(const char* key) const {
    const pugi::xml_attribute attribute = pugi::xml_node(node_).attribute(key);
    if (attribute.empty()) place().fail(fmt::format("<{}> lacks the attribute {}", name(), key));
    return trimmed(attribute.value());
}

double XmlElement::real(const char* key) const {
    if (const auto value = parse_real(text(key))) return *value;
    place().fail(fmt::format("{} of <{}> must be a finite number, not {}", key, name(), quote(text(key))));
}

std::int64_t XmlElement::integer(const char* key, std::int64_t least, std::int64_t most) const {
    if (const auto value = parse_integer(text(key)); value && *value >= least && *value <= most) return *value;
    place().fail(fmt::format("{} of <{}> must be a whole number from {} to {}, not {}", key, name(), least, most,
                             quote(text(key))));
}

std::uint32_t XmlElement::index(const char* key, std::size_t count) const {
    return static_cast<std::uint32_t>(integer(key, 0, static_cast<std::int64_t>(count) - 1));
}

}  // namespace quadrel::md
