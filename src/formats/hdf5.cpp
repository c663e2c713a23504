#include "formats/hdf5.hpp"

#include <fmt/core.h>
#include <hdf5.h>

#include <algorithm>
#include <cstring>
#include <numeric>
#include <utility>

#include "formats/hdf5_output.hpp"
#include "quadrel/error.hpp"

namespace quadrel::hdf5 {

namespace {

constexpr std::size_t rows_in_chunk = 1 << 14;

hid_t type_of(Number number) {
    return std::array{H5T_NATIVE_DOUBLE, H5T_NATIVE_INT32, H5T_NATIVE_INT64,
                      H5T_NATIVE_UINT64}[static_cast<int>(number)];
}

std::vector<hsize_t> extents_of(const Layout& layout) {
    return {layout.shape.begin(), layout.shape.end()};
}

Handle space_of(const Layout& layout) {
    return Handle(H5Screate_simple(static_cast<int>(layout.shape.size()), extents_of(layout).data(), nullptr));
}

std::vector<hsize_t> extents_in(hid_t space) {
    std::vector<hsize_t> extents(std::max(0, H5Sget_simple_extent_ndims(space)));
    H5Sget_simple_extent_dims(space, extents.data(), nullptr);
    return extents;
}

std::string group_of(const std::string& name) {
    const std::size_t slash = name.rfind('/');
    return slash == std::string::npos ? "." : name.substr(0, slash);
}

const char* leaf_of(const std::string& name) {
    return name.c_str() + (name.rfind('/') + 1);
}

/// Each thread has to be told.
void silence_library() {
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

/// The space of a dataset, with only `count` rows from `first` on selected.
Handle rows_in(hid_t dataset, std::size_t first, std::size_t count) {
    Handle space(H5Dget_space(dataset));
    std::vector<hsize_t> extents = extents_in(space);
    std::vector<hsize_t> start(extents.size());
    start.front() = first;
    extents.front() = count;
    H5Sselect_hyperslab(space, H5S_SELECT_SET, start.data(), nullptr, extents.data(), nullptr);
    return space;
}

/// Properties for the access to a dataset whose chunks are each met once, so that a cache would only take memory.
Handle uncached() {
    Handle access(H5Pcreate(H5P_DATASET_ACCESS));
    H5Pset_chunk_cache(access, 0, 0, H5D_CHUNK_CACHE_W0_DEFAULT);
    return access;
}

Handle timeless(hid_t property_class) {
    const hid_t properties = H5Pcreate(property_class);
    H5Pset_obj_track_times(properties, false);
    return Handle(properties);
}

hid_t open_to_read(const std::filesystem::path& path) {
    silence_library();
    const Handle access(H5Pcreate(H5P_FILE_ACCESS));
    H5Pset_file_locking(access, false, true);  // some clusters' file systems have no locks
    std::error_code ignored;
    const hid_t file = is_regular_file(path, ignored) ? H5Fopen(path.c_str(), H5F_ACC_RDONLY, access) : -1;
    if (file < 0) throw InputError(fmt::format("{}: the file is empty, cut short, or not HDF5", path.string()));
    return file;
}

}  // namespace

Layout Layout::times(std::uint64_t count) const {
    Layout more = *this;
    more.shape.insert(more.shape.begin(), count);
    return more;
}

std::size_t Layout::bytes() const {
    const std::size_t of_one = number == Number::int32 ? sizeof(std::int32_t) : sizeof(std::int64_t);
    return std::reduce(shape.begin(), shape.end(), of_one, std::multiplies());
}

Handle::~Handle() {
    if (id_ >= 0) H5Idec_ref(id_);
}

template <class Status>
Status Writer::checked(Status status) const {
    output_.check();
    if (status < 0) throw RunError("there is not enough memory to put an HDF5 file together");
    return status;
}

void Writer::replace(const std::filesystem::path& path, const std::function<void(Writer&)>& fill) {
    silence_library();
    replace_file(path, [&](OutputFile& draft) {
        Output output(draft);
        {
            const Handle access(H5Pcreate(H5P_FILE_ACCESS));
            output.serve(access);
            H5Pset_libver_bounds(access, H5F_LIBVER_V110, H5F_LIBVER_V110);  // the first with checksums on all indices
            const Handle file(H5Fcreate(draft.path().c_str(), H5F_ACC_TRUNC, timeless(H5P_FILE_CREATE), access));
            Writer writer(file, output);
            writer.checked<hid_t>(file);
            fill(writer);
            writer.checked(H5Fflush(file, H5F_SCOPE_LOCAL));
        }
        output.check();  // closing the file writes to it too
    });
}

void Writer::make_groups_for(const std::string& name) const {
    const std::string group = group_of(name);
    if (group == "." || H5Lexists(file_, group.c_str(), H5P_DEFAULT) > 0) return;
    make_groups_for(group);
    const Handle made(H5Gcreate2(file_, group.c_str(), H5P_DEFAULT, timeless(H5P_GROUP_CREATE), H5P_DEFAULT));
    checked<hid_t>(made);
}

void Writer::field(const std::string& name, const std::string& text) {
    const Handle type(H5Tcopy(H5T_C_S1));
    H5Tset_size(type, text.size() + 1);
    H5Tset_cset(type, H5T_CSET_UTF8);
    put_attribute(name, type, space_of({}), text.c_str());
}

void Writer::put_attribute(const std::string& name, const Layout& layout, const void* values) {
    put_attribute(name, type_of(layout.number), space_of(layout), values);
}

void Writer::put_attribute(const std::string& name, hid_t type, hid_t space, const void* values) {
    make_groups_for(name);
    const Handle attribute(H5Acreate_by_name(file_, group_of(name).c_str(), leaf_of(name), type, space, H5P_DEFAULT,
                                             H5P_DEFAULT, H5P_DEFAULT));
    checked<hid_t>(attribute);
    checked(H5Awrite(attribute, type, values));
}

void Writer::rows(const std::string& name, const std::vector<double>& numbers, std::size_t width) {
    put_dataset(name, Layout{Number::real}.row_of(width), numbers.size() / width, numbers.data());
}

void Writer::put_dataset(const std::string& name, const Layout& row, std::size_t count, const void* values) {
    dataset(name, row, count, [&](std::size_t first, std::size_t some, void* chunk) {
        std::memcpy(chunk, static_cast<const std::byte*>(values) + first * row.bytes(), some * row.bytes());
    });
}

void Writer::dataset(const std::string& name, const Layout& row, std::size_t count, const RowSource& source) {
    make_groups_for(name);
    const Handle creation = timeless(H5P_DATASET_CREATE);
    const std::vector<hsize_t> chunk = extents_of(row.times(std::min(count, rows_in_chunk)));
    if (chunk.front() > 0) {
        H5Pset_chunk(creation, static_cast<int>(chunk.size()), chunk.data());
        H5Pset_fletcher32(creation);
    }
    const hid_t type = type_of(row.number);
    const Handle made(
        H5Dcreate2(file_, name.c_str(), type, space_of(row.times(count)), H5P_DEFAULT, creation, uncached()));
    checked<hid_t>(made);
    std::vector<std::byte> values(chunk.front() * row.bytes());
    for (std::size_t first = 0; first < count; first += rows_in_chunk) {
        const std::size_t some = std::min(rows_in_chunk, count - first);
        source(first, some, values.data());
        checked(
            H5Dwrite(made, type, space_of(row.times(some)), rows_in(made, first, some), H5P_DEFAULT, values.data()));
    }
}

void Dataset::read(std::size_t first, std::size_t count, void* values) const {
    if (count == 0) return;
    silence_library();
    const herr_t status = H5Dread(handle_, type_of(row_.number), space_of(row_.times(count)),
                                  rows_in(handle_, first, count), H5P_DEFAULT, values);
    if (status < 0) throw InputError(place_ + " is damaged");
}

Reader::Reader(std::filesystem::path path) : path_(std::move(path)), file_(open_to_read(path_)) {}

bool Reader::has_attribute(const std::string& name) const {
    const htri_t found = H5Aexists_by_name(file_, group_of(name).c_str(), leaf_of(name), H5P_DEFAULT);
    require(found >= 0, name, "is damaged");
    return found > 0;
}

bool Reader::has_member(const std::string& name) const {
    if (const std::string group = group_of(name); group != "." && !has_member(group)) return false;
    return H5Lexists(file_, name.c_str(), H5P_DEFAULT) > 0;
}

std::vector<std::string> Reader::members_of(const std::string& group) const {
    std::vector<std::string> names;
    const auto note = [](hid_t, const char* name, const H5L_info_t*, void* list) -> herr_t {
        static_cast<std::vector<std::string>*>(list)->emplace_back(name);
        return 0;
    };
    const herr_t status =
        H5Literate_by_name(file_, group.c_str(), H5_INDEX_NAME, H5_ITER_INC, nullptr, note, &names, H5P_DEFAULT);
    require(status >= 0, group, "is missing or damaged");
    return names;
}

std::size_t Reader::width_of(const std::string& name) const {
    const Handle dataset(H5Dopen2(file_, name.c_str(), H5P_DEFAULT));
    require(dataset >= 0, name, "is missing or damaged");
    const std::vector<hsize_t> extents = extents_in(Handle(H5Dget_space(dataset)));
    const std::size_t width = extents.size() > 1 ? extents[1] : 1;
    require(width > 0 && width <= file_size(path_), name, "has the wrong shape");
    return width;
}

void Reader::require(bool holds, const std::string& name, const char* fault) const {
    if (!holds) throw InputError(fmt::format("{}: {} {}", path_.string(), name, fault));
}

Handle Reader::open_attribute(const std::string& name, const Layout& layout) const {
    Handle attribute(H5Aopen_by_name(file_, group_of(name).c_str(), leaf_of(name), H5P_DEFAULT, H5P_DEFAULT));
    require(attribute >= 0, name, "is missing or damaged");
    const Handle space(H5Aget_space(attribute));
    const hssize_t count = H5Sget_simple_extent_npoints(space);
    const bool fits = layout.shape.empty() ? count == 1 : count > 0 && extents_in(space) == extents_of(layout);
    require(fits, name, "has the wrong shape");
    return attribute;
}

void Reader::get_attribute(const std::string& name, const Layout& layout, void* values) const {
    require(H5Aread(open_attribute(name, layout), type_of(layout.number), values) >= 0, name, "is not a number");
}

void Reader::field(const std::string& name, std::string& text) const {
    const Handle attribute = open_attribute(name, {});
    const Handle type(H5Aget_type(attribute));
    require(H5Tget_class(type) == H5T_STRING, name, "is not text");
    if (H5Tis_variable_str(type) > 0) {
        char* letters = nullptr;
        require(H5Aread(attribute, type, static_cast<void*>(&letters)) >= 0 && letters != nullptr, name, "is damaged");
        text = letters;
        H5free_memory(letters);
        return;
    }
    text.resize(H5Tget_size(type));
    require(H5Aread(attribute, type, text.data()) >= 0, name, "is damaged");
    text.resize(std::min(text.size(), text.find('\0')));
}

Dataset Reader::dataset(const std::string& name, const Layout& row) const {
    Handle found(H5Dopen2(file_, name.c_str(), uncached()));
    require(found >= 0, name, "is missing or damaged");
    const std::vector<hsize_t> extents = extents_in(Handle(H5Dget_space(found)));
    require(!extents.empty() && extents == extents_of(row.times(extents.front())), name, "has the wrong shape");
    require(extents.front() <= file_size(path_) / row.bytes(), name, "claims more data than the file holds");
    return {std::move(found), row, extents.front(), fmt::format("{}: {}", path_.string(), name)};
}

}  // namespace quadrel::hdf5
