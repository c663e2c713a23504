#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string_view>
#include <vector>

#include "base/place.hpp"

namespace pugi {
struct xml_node_struct;
}

namespace quadrel::md {

struct XmlSource;

/// An element of an XmlFile, which must outlive it. What is missing or malformed is an InputError with its line.
class XmlElement {
public:
    XmlElement(const XmlSource& source, pugi::xml_node_struct* node) : source_(&source), node_(node) {}

    [[nodiscard]] std::string_view name() const;
    [[nodiscard]] Place place() const;

    [[nodiscard]] std::vector<XmlElement> children() const;
    [[nodiscard]] bool has_child(const char* name) const;
    [[nodiscard]] XmlElement child(const char* name) const;

    /// The children of the child `list`.
    [[nodiscard]] std::vector<XmlElement> items(const char* list) const { return child(list).children(); }

    /// The same, for a list that older files lack.
    [[nodiscard]] std::vector<XmlElement> optional_items(const char* list) const;

    // Attributes.
    [[nodiscard]] std::vector<const char*> keys() const;
    [[nodiscard]] bool has(const char* key) const;
    [[nodiscard]] std::string_view text(const char* key) const;
    [[nodiscard]] double real(const char* key) const;
    [[nodiscard]] std::int64_t integer(const char* key, std::int64_t least, std::int64_t most) const;

    /// One of `count` things, from 0.
    [[nodiscard]] std::uint32_t index(const char* key, std::size_t count) const;

    /// 0 or 1. False if it is missing.
    [[nodiscard]] bool flag(const char* key) const { return has(key) && integer(key, 0, 1) == 1; }

private:
    const XmlSource* source_;
    pugi::xml_node_struct* node_;
};

/// An XML file, gzipped or not.
class XmlFile {
public:
    explicit XmlFile(const std::filesystem::path& path);
    XmlFile(const XmlFile&) = delete;
    XmlFile& operator=(const XmlFile&) = delete;
    ~XmlFile();

    [[nodiscard]] XmlElement root() const;

private:
    std::unique_ptr<XmlSource> source_;
};

}  // namespace quadrel::md
