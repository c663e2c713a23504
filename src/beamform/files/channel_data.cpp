#include "beamform/files/channel_data.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/words.hpp"
#include "formats/npy.hpp"
#include "quadrel/error.hpp"

namespace quadrel::ultrasound {

namespace {

using Names = std::vector<std::string>;

constexpr std::string_view axis_names = "frame transmit element sample iq";

Names stated_axes(const Setting& axes, const Array& data) {
    Names names;
    for (const Setting& item : axes.items()) {
        std::string name = item.choice(axis_names);
        if (std::ranges::count(names, name) > 0) item.fail(fmt::format("has {} twice", quote(name)));
        names.push_back(std::move(name));
    }
    if (names.size() != data.shape.size()) {
        axes.fail(
            fmt::format("has {} names, and the data have the shape {}", names.size(), describe_shape(data.shape)));
    }
    for (const std::string needed : {"element", "sample"}) {
        if (std::ranges::count(names, needed) == 0) axes.fail("needs " + quote(needed));
    }
    return names;
}

Names usual_axes(const Array& data, std::size_t transmits, const Place& file) {
    if (data.shape.size() == 2) return {"element", "sample"};
    if (data.shape.size() == 3) return {transmits == 1 ? "frame" : "transmit", "element", "sample"};
    if (data.shape.size() == 4) return {"frame", "transmit", "element", "sample"};
    file.fail(fmt::format("its shape is {}, and channel data have two to four axes, or else need `axes`",
                          describe_shape(data.shape)));
}

}  // namespace

void require_finite(const Array& array, const std::string& name) {
    if (const std::optional<Extents> indices = array.find_non_finite()) {
        throw InputError(fmt::format("{}: the value at [{}] is not finite", name, fmt::join(*indices, ", ")));
    }
}

void read_channel_data(const std::filesystem::path& path, const Setting* axes, Study& study) {
    const Place file{path.string()};
    Array data = read_npy(path);
    const Names names =
        axes != nullptr ? stated_axes(*axes, data) : usual_axes(data, study.scan.transmits.size(), file);
    const std::string described =
        fmt::format("{}: its shape is {}, as [{}]", file.file, describe_shape(data.shape), fmt::join(names, ", "));
    require_finite(data, described);

    Extents order;
    Extents shape;
    for (const std::string_view name : split_words(axis_names)) {
        const std::size_t axis = std::ranges::find(names, name) - names.begin();
        if (axis < names.size()) order.push_back(axis);
        shape.push_back(axis < names.size() ? data.shape[axis] : 1);
    }
    if (std::ranges::count(names, "iq") > 0 && (shape.back() != 2 || data.is_complex)) {
        throw InputError(described + R"(; an "iq" axis has two real numbers)");
    }
    data.transpose(order);
    data.is_complex |= shape.back() == 2;
    data.shape.assign(shape.begin(), shape.end() - 1);
    study.has_frame_axis = std::ranges::count(names, "frame") > 0;
    adopt_channel_data(std::move(data), described, study);
}

void adopt_channel_data(Array data, const std::string& described, Study& study) {
    Scan& scan = study.scan;
    if (data.shape[1] != scan.transmits.size() || data.shape[2] != scan.probe.elements.size()) {
        throw InputError(fmt::format("{}; but the transmits and the probe call for ({}, {}, samples) in each frame",
                                     described, scan.transmits.size(), scan.probe.elements.size()));
    }
    if (data.bytes.empty()) throw InputError(described + ", so it holds nothing");
    if (std::ranges::all_of(data.bytes, [](std::byte byte) { return byte == std::byte{0}; }))
        study.notes.push_back(described + ", and every sample is 0");  // as HDF5 reads what was never written
    scan.recording.number = data.type == Array::Type::int16     ? Recording::Number::int16
                            : data.type == Array::Type::float32 ? Recording::Number::float32
                                                                : Recording::Number::float64;
    scan.recording.is_iq = data.is_complex;
    scan.recording.samples = data.shape[3];
    study.data = std::move(data);
}

}  // namespace quadrel::ultrasound
