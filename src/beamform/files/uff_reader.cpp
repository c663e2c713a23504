#include "beamform/files/uff_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "beamform/files/channel_data.hpp"
#include "beamform/model/geometry.hpp"

namespace quadrel::ultrasound {

std::string UffReader::class_of(const std::string& group) const {
    std::string name;
    if (has(group) && file_.has_attribute(group + "/class")) file_.field(group + "/class", name);
    return name;
}

// The items of a list "a" are "a_0001", "a_0002" and so on. No property of any class ends in a digit.
std::vector<std::string> UffReader::items_of(const std::string& group) const {
    if (!has(group)) return {};
    std::vector<std::string> items = file_.members_of(group);
    const auto is_numbered = [](const std::string& name) { return name.back() >= '0' && name.back() <= '9'; };
    if (std::ranges::none_of(items, is_numbered)) return {group};
    std::ranges::sort(items, {},
                      [](const std::string& name) { return std::pair(name.size(), std::string_view(name)); });
    for (std::string& item : items) item.insert(0, group + '/');
    return items;
}

std::vector<double> UffReader::numbers(const std::string& name) const {
    const Array values = array(name);
    require_finite(values, place_.say(name));
    return values.as_doubles();
}

double UffReader::number(const std::string& name) const {
    const std::vector<double> values = numbers(name);
    if (values.size() != 1) place_.fail(fmt::format("{} must be one number, not {}", name, values.size()));
    return values.front();
}

double UffReader::number_or(const std::string& name, double otherwise) const {
    return has(name) ? number(name) : otherwise;
}

double UffReader::positive(const std::string& name) const {
    if (number(name) <= 0) place_.fail(fmt::format("{} must be positive, not {}", name, number(name)));
    return number(name);
}

Transmit UffReader::wave_towards(const std::string& point) const {
    return {.angle = number_or(point + "/azimuth", 0), .elevation = number_or(point + "/elevation", 0)};
}

Point UffReader::position_of(const std::string& point) const {
    return has(point) ? as_point(number(point + "/distance") * direction_of(wave_towards(point))) : Point{};
}

std::vector<Point> UffReader::pixels_of(const std::string& scan) const {
    const std::vector<double> x = numbers(scan + "/x");
    std::vector<double> y = has(scan + "/y") ? numbers(scan + "/y") : std::vector{0.0};
    const std::vector<double> z = numbers(scan + "/z");
    if (y.size() == 1) y = std::vector(x.size(), y.front());
    if (y.size() != x.size() || z.size() != x.size()) place_.fail(scan + " has x, y and z of different lengths");
    std::vector<Point> points(x.size());
    for (std::size_t k = 0; k < points.size(); ++k) points[k] = {x[k], y[k], z[k]};
    return points;
}

// The rows of the geometry are x, y, z, azimuth, elevation, width and height.
Probe UffReader::probe(const std::string& group) const {
    const Array geometry = array(group + "/geometry");
    if (geometry.shape.size() != 2 || geometry.shape[0] != 7) {
        place_.fail(fmt::format("{}/geometry must have the shape (7, elements), not {}", group,
                                describe_shape(geometry.shape)));
    }
    require_finite(geometry, place_.say(group + "/geometry"));

    // The azimuths that USTB stores for a curved matrix are not its normals: half of them point backwards.
    const bool is_curved_matrix = class_of(group) == "uff.curvilinear_matrix_array";
    const double radius = is_curved_matrix ? positive(group + "/radius_x") : 0;
    Probe probe;
    for (std::size_t count = geometry.shape[1], k = 0; k < count; ++k) {
        const auto row = [&](std::size_t index) { return geometry.number(index * count + k); };
        if (std::abs(row(4)) > round_off) place_.refuse("an element that is tilted in elevation");
        probe.elements.push_back({row(0), row(1), row(2)});
        probe.angles.push_back(is_curved_matrix ? std::atan2(row(0), row(2) + radius) : row(3));
    }
    return probe;
}

}  // namespace quadrel::ultrasound
