// MATLAB files of version 5, which MATLAB also calls 6 and 7, through matio.

#include <fmt/format.h>
#include <matio.h>

#include <algorithm>
#include <cstring>
#include <memory>
#include <utility>

#include "base/words.hpp"
#include "formats/mat_versions.hpp"

namespace quadrel {

namespace {

using MatVariable = std::unique_ptr<matvar_t, decltype(&Mat_VarFree)>;

/// matio tells of most damage only through its log, and goes on with whatever it has read.
thread_local std::string first_complaint;

/// An open file.
class MatHandle {
public:
    explicit MatHandle(const std::filesystem::path& path) : place_{path.string()} {
        Mat_LogInitFunc("quadrel", [](int /*level*/, char* message) {
            if (first_complaint.empty()) first_complaint = trimmed(message);
        });
        first_complaint.clear();
        file_.reset(Mat_Open(path.c_str(), MAT_ACC_RDONLY));
        if (!file_) place_.fail("this is not a MATLAB file, or it is damaged");
    }

    [[nodiscard]] mat_t* get() const { return file_.get(); }
    [[nodiscard]] const Place& place() const { return place_; }

    /// Call this after each read.
    void check(bool has_succeeded = true) const {
        const std::string complaint = std::exchange(first_complaint, {});
        if (has_succeeded && complaint.empty()) return;
        place_.fail("the file is damaged or cut short" + (complaint.empty() ? "" : "; matio says " + quote(complaint)));
    }

    [[nodiscard]] MatVariable variable(const std::string& name) const {
        MatVariable found(Mat_VarRead(get(), name.c_str()), Mat_VarFree);
        check(found != nullptr);
        return found;
    }

private:
    Place place_;
    std::unique_ptr<mat_t, decltype(&Mat_Close)> file_{nullptr, Mat_Close};
};

/// Copies `count` numbers to every `stride`-th place of `to`.
template <class Stored, class Kept>
void spread_numbers(const void* from, std::size_t count, std::size_t stride, std::byte* to) {
    for (std::size_t k = 0; k < count; ++k) {
        // NOLINTNEXTLINE(bugprone-signed-char-misuse): int8 is a number
        const auto number = static_cast<Kept>(static_cast<const Stored*>(from)[k]);
        std::memcpy(to + k * stride * sizeof number, &number, sizeof number);
    }
}

struct MatClass {
    matio_classes id;
    const char* name;
    Array::Type type;
    decltype(&spread_numbers<double, double>) spread;
};

constexpr std::array<MatClass, 10> numeric_classes{{
    {MAT_C_DOUBLE, "double", Array::Type::float64, spread_numbers<double, double>},
    {MAT_C_SINGLE, "single", Array::Type::float32, spread_numbers<float, float>},
    {MAT_C_INT16, "int16", Array::Type::int16, spread_numbers<std::int16_t, std::int16_t>},
    {MAT_C_INT8, "int8", Array::Type::int16, spread_numbers<std::int8_t, std::int16_t>},
    {MAT_C_UINT8, "uint8", Array::Type::int16, spread_numbers<std::uint8_t, std::int16_t>},
    {MAT_C_UINT16, "uint16", Array::Type::float32, spread_numbers<std::uint16_t, float>},
    {MAT_C_INT32, "int32", Array::Type::float64, spread_numbers<std::int32_t, double>},
    {MAT_C_UINT32, "uint32", Array::Type::float64, spread_numbers<std::uint32_t, double>},
    {MAT_C_INT64, "int64", Array::Type::float64, spread_numbers<std::int64_t, double>},
    {MAT_C_UINT64, "uint64", Array::Type::float64, spread_numbers<std::uint64_t, double>},
}};

const MatClass* numeric_class_of(const matvar_t& variable) {
    const auto* const found = std::ranges::find(numeric_classes, variable.class_type, &MatClass::id);
    return found != numeric_classes.end() ? found : nullptr;
}

Extents size_of(const matvar_t& variable) {
    return variable.dims != nullptr ? Extents(variable.dims, variable.dims + variable.rank) : Extents{0, 0};
}

/// `data` is as matio has it: the numbers or, if they are complex, a pair of pointers to their two parts.
void fill_from(const void* data, const MatClass& numbers, Array& array) {
    const std::size_t count = array.bytes.size() / array.item_bytes();
    if (!array.is_complex) return numbers.spread(data, count, 1, array.bytes.data());
    const auto* parts = static_cast<const mat_complex_split_t*>(data);
    numbers.spread(parts->Re, count, 2, array.bytes.data());
    numbers.spread(parts->Im, count, 2, array.bytes.data() + array.number_bytes());
}

/// Of a numeric variable that has been read. Its axes are MATLAB's, the other way round.
Array array_of(const matvar_t& variable, const MatHandle& file) {
    const MatClass& numbers = *numeric_class_of(variable);
    const Extents size = size_of(variable);
    const double bytes = items_in(size) * static_cast<double>(Mat_SizeOfClass(numbers.id));
    file.check(bytes == 0 || (variable.data != nullptr && bytes == static_cast<double>(variable.nbytes)));
    Array array = Array::zeros(numbers.type, variable.isComplex != 0, {size.rbegin(), size.rend()}, file.place().file);
    if (bytes > 0) fill_from(variable.data, numbers, array);
    return array;
}

/// Calls `visit` for the variable or, if it is a struct or a cell array, for all that it holds.
void walk_into(matvar_t& variable, const std::string& name, int depth, const Place& place,
               const std::function<void(const std::string&, const matvar_t&)>& visit) {
    const bool is_struct = variable.class_type == MAT_C_STRUCT;
    if (!is_struct && variable.class_type != MAT_C_CELL) return visit(name, variable);
    const double items = items_in(size_of(variable));
    check_mat_nesting(place, name, depth, items);
    const std::size_t fields = is_struct ? Mat_VarGetNumberOfFields(&variable) : 1;
    for (int item = 0; variable.data != nullptr && item < items; ++item) {
        for (std::size_t field = 0; field < fields; ++field) {
            matvar_t* inner =
                is_struct ? Mat_VarGetStructFieldByIndex(&variable, field, item) : Mat_VarGetCell(&variable, item);
            if (inner == nullptr) continue;
            const char* field_name = is_struct ? Mat_VarGetStructFieldnames(&variable)[field] : nullptr;
            walk_into(*inner, name_inside(name, item, items, field_name), depth + 1, place, visit);
        }
    }
}

MatFile::Entry entry_for(const std::string& name, const matvar_t& variable, const MatHandle& file) {
    const MatClass* numbers = numeric_class_of(variable);
    if (numbers == nullptr) {
        const bool is_text = variable.class_type == MAT_C_CHAR;
        return {name, is_text ? "char" : variable.class_type == MAT_C_SPARSE ? "sparse" : "object", size_of(variable)};
    }
    const bool is_complex = variable.isComplex != 0;
    MatFile::Entry entry{name, fmt::format("{}{}", is_complex ? "complex " : "", numbers->name), size_of(variable),
                         true};
    if (items_in(entry.size) == 1 && !is_complex && variable.data != nullptr)
        entry.value = array_of(variable, file).number(0);
    return entry;
}

}  // namespace

std::vector<MatFile::Entry> list_version_5(const std::filesystem::path& path) {
    check_version_5(path);
    const MatHandle file(path);
    std::vector<MatVariable> variables;
    while (matvar_t* next = Mat_VarReadNextInfo(file.get())) variables.emplace_back(next, Mat_VarFree);
    file.check();

    std::vector<MatFile::Entry> entries;
    for (MatVariable& variable : variables) {
        if (variable->name == nullptr || *variable->name == '\0') continue;  // where MATLAB keeps its objects

        // Settings are small, and their values belong in messages. The channel data stay in the file.
        constexpr double few = 1e6;
        double items = 0;
        walk_into(*variable, variable->name, 0, file.place(), [&](const std::string& /*name*/, const matvar_t& each) {
            items += numeric_class_of(each) != nullptr ? items_in(size_of(each)) : 0;
        });
        if (items > 0 && items < few) variable = file.variable(variable->name);
        walk_into(*variable, variable->name, 0, file.place(), [&](const std::string& name, const matvar_t& each) {
            entries.push_back(entry_for(name, each, file));
            check_mat_nesting(file.place(), name, 0, static_cast<double>(entries.size()));
        });
    }
    return entries;
}

Array read_version_5(const std::filesystem::path& path, const std::string& wanted) {
    const MatHandle file(path);
    const std::string outermost = wanted.substr(0, wanted.find_first_of(".({"));
    std::optional<Array> array;
    walk_into(*file.variable(outermost), outermost, 0, file.place(),
              [&](const std::string& name, const matvar_t& each) {
                  if (name == wanted && numeric_class_of(each) != nullptr) array = array_of(each, file);
              });
    file.check(array.has_value());
    return std::move(array).value();
}

}  // namespace quadrel
