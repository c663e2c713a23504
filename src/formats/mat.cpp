#include "formats/mat.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text_file.hpp"
#include "formats/hdf5.hpp"
#include "formats/mat_versions.hpp"

namespace quadrel {

std::string name_inside(const std::string& name, std::size_t item, double items, const char* field) {
    if (field == nullptr) return fmt::format("{}{{{}}}", name, item + 1);
    return items > 1 ? fmt::format("{}({}).{}", name, item + 1, field) : fmt::format("{}.{}", name, field);
}

void check_mat_nesting(const Place& file, const std::string& name, int depth, double items) {
    constexpr int most_depth = 16;
    constexpr double most_items = 1e6;
    if (depth <= most_depth && items <= most_items) return;
    file.fail(
        fmt::format("at {}, it is nested over {} deep or has over {:.0f} arrays", quote(name), most_depth, most_items));
}

bool is_mat_file(const std::filesystem::path& path) {
    return lower_case(path.extension().string()) == ".mat";
}

MatFile::MatFile(std::filesystem::path path) : path_(std::move(path)) {
    // The header is 116 bytes of text and 8 of an offset. Then come the version, and two letters for the byte order.
    using namespace std::string_view_literals;
    const std::string header = read_start(path_, 128);
    const bool is_hdf5 = header.ends_with("\x00\x02IM"sv) || header.starts_with("\x89HDF");
    if (!is_hdf5 && !header.ends_with("\x00\x01IM"sv) && !header.ends_with("\x01\x00MI"sv)) {
        Place{path_.string()}.fail(
            "this is not a MATLAB file of version 5 or later, or it is damaged. Save one of version 4 again, with -v7");
    }
    entries_ = is_hdf5 ? list_version_73(path_) : list_version_5(path_);
}

const MatFile::Entry* MatFile::find(std::string_view name) const {
    if (const std::size_t first = name.rfind("(1)."); first != std::string_view::npos) {
        if (const Entry* of_lone_struct = find(std::string(name).erase(first, 3))) return of_lone_struct;
    }
    auto found = std::ranges::find(entries_, name, &Entry::name);
    if (found == entries_.end())
        found = std::ranges::find(entries_, lower_case(name), [](const Entry& each) { return lower_case(each.name); });
    return found != entries_.end() ? &*found : nullptr;
}

std::string MatFile::contents() const {
    constexpr std::size_t most_shown = 30;
    std::vector<const Entry*> shown;
    shown.reserve(entries_.size());
    for (const Entry& entry : entries_) shown.push_back(&entry);
    std::ranges::stable_sort(shown, std::greater(), [](const Entry* entry) { return items_in(entry->size); });
    shown.resize(std::min(shown.size(), most_shown));

    std::vector<std::string> parts;
    parts.reserve(shown.size() + 1);
    for (const Entry* entry : shown) {
        parts.push_back(
            entry->value ? fmt::format("{} = {:g}", quote(entry->name), *entry->value)
                         : fmt::format("{} ({} {})", quote(entry->name), fmt::join(entry->size, " x "), entry->kind));
    }
    if (entries_.size() > most_shown) parts.push_back(fmt::format("and {} more", entries_.size() - most_shown));
    if (parts.empty()) parts.emplace_back("nothing");
    return fmt::format("{} holds {}", path_.filename().string(), fmt::join(parts, ", "));
}

StoredArray MatFile::open(const Entry& entry) const {
    if (entry.dataset.empty()) return StoredArray::holding(read_version_5(path_, entry.name), true);
    StoredArray stored = hdf5::Reader(path_).stored(entry.dataset);
    stored.is_reversed = true;
    return stored;
}

}  // namespace quadrel
