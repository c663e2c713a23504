// uff.scan and the classes that derive from it, with their uff.transform.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/words.hpp"
#include "beamform/files/uff_reader.hpp"
#include "beamform/model/geometry.hpp"
#include "beamform/model/scan_check.hpp"

namespace quadrel::ultrasound {

namespace {

/// Turns, and then shifts.
struct RigidMotion {
    Mat3 images{Vec3{1, 0, 0}, Vec3{0, 1, 0}, Vec3{0, 0, 1}};  ///< of the three axes
    Vec3 shift;

    [[nodiscard]] bool turns() const { return images != RigidMotion{}.images; }
    [[nodiscard]] Vec3 applied_to(Vec3 point) const { return combine(images, point) + shift; }

    /// Follows this motion by a right-handed turn about x, y or z.
    void turn(std::size_t axis, double angle) {
        const std::size_t from = (axis + 1) % 3;
        const std::size_t to = (axis + 2) % 3;
        for (Vec3* vector : {&images[0], &images[1], &images[2], &shift}) {
            const Vec3 old = *vector;
            (*vector)[from] = std::cos(angle) * old[from] - std::sin(angle) * old[to];
            (*vector)[to] = std::sin(angle) * old[from] + std::cos(angle) * old[to];
        }
    }
};

/// The letters of yaw, pitch and roll, as their matrices stand in the product: the last acts first.
std::string read_rotation_order(const UffReader& file, const std::string& name) {
    if (!file.has(name)) return "ypr";
    std::string order;
    for (const double code : file.numbers(name)) order += code >= 'a' && code <= 'z' ? static_cast<char>(code) : '?';
    if (!std::ranges::is_permutation(order, std::string_view("ypr")))
        file.place().fail(fmt::format("{} must be an order of y, p and r, not {}", name, quote(order)));
    return order == "yrp" ? "ypr" : order;  // as USTB takes it, so that the pixels are USTB's
}

RigidMotion read_transforms(const UffReader& file, const std::string& group) {
    constexpr std::array turns{"/roll", "/pitch", "/yaw"};  // about x, y and z
    RigidMotion motion;
    for (const std::string& transform : file.items_of(group)) {
        std::string order = read_rotation_order(file, transform + "/rotation_order");
        std::ranges::reverse(order);
        for (const char letter : order) {
            const std::size_t axis = std::string_view("rpy").find(letter);
            motion.turn(axis, file.number_or(transform + turns[axis], 0));
        }
        motion.shift += as_vector(file.position_of(transform + "/origo"));
    }
    return motion;
}

/// The three axes of a scan, with depth last. One that is left out is 0.
Grid read_axes(const UffReader& file, const std::string& group, Grid::Kind kind, std::string_view names) {
    Grid grid{kind};
    for (const std::string_view axis : split_words(names)) {
        const std::string name = fmt::format("{}/{}_axis", group, axis);
        grid.axes.push_back(file.has(name) ? file.numbers(name) : Grid::Axis{0});
    }
    try {
        check_grid_size(grid.shape());
    } catch (const InputError& error) {
        file.place().fail(fmt::format("{}: {}", group, error.what()));
    }
    return grid;
}

/// An image has no axis for one value of y, or of the elevation.
Grid without_single_plane(Grid grid) {
    if (grid.axes[1].size() == 1) grid.axes.erase(grid.axes.begin() + 1);
    return grid;
}

void adopt_linear_scan(Grid axes, const RigidMotion& motion, Study& study) {
    Grid& grid = study.scan.grid;
    if (motion.turns()) {
        grid = {Grid::Kind::points};
        for (std::size_t k = 0; k < axes.size(); ++k)
            grid.points.push_back(as_point(motion.applied_to(as_vector(axes.point(k)))));
        study.layout = without_single_plane(std::move(axes));
        return;
    }
    for (std::size_t axis = 0; axis < 3; ++axis) {
        for (double& value : axes.axes[axis]) value += motion.shift[axis];
    }
    const bool is_at_zero = axes.axes[1] == Grid::Axis{0};
    if (!is_at_zero) study.layout = without_single_plane(axes);
    grid = is_at_zero ? without_single_plane(std::move(axes)) : std::move(axes);
}

/// `origins` has one for all lines or one for each, with the azimuth running fastest. The elevation tilts the whole
/// plane of a sector about x; that is not how the elevation of a uff.point is meant.
void adopt_sector_scan(Grid axes, const std::vector<Vec3>& origins, const RigidMotion& motion, Study& study) {
    const Grid::Axis& azimuths = axes.axes[0];
    const Grid::Axis& elevations = axes.axes[1];
    Grid& grid = study.scan.grid;
    if (origins.size() == 1 && elevations == Grid::Axis{0} && !motion.turns()) {
        grid = without_single_plane(std::move(axes));
        grid.apex = as_point(motion.applied_to(origins.front()));
        return;
    }
    grid = {Grid::Kind::points};
    for (std::size_t i = 0; i < azimuths.size(); ++i) {
        for (std::size_t j = 0; j < elevations.size(); ++j) {
            const Vec3 origin = origins[(i + j * azimuths.size()) % origins.size()];
            const double forward = std::cos(azimuths[i]);
            const Vec3 line{std::sin(azimuths[i]), forward * std::sin(elevations[j]),
                            forward * std::cos(elevations[j])};
            for (const double depth : axes.axes[2])
                grid.points.push_back(as_point(motion.applied_to(origin + depth * line)));
        }
    }
    if (origins.size() == 1 || elevations.size() > 1) study.layout = without_single_plane(std::move(axes));
}

std::vector<Vec3> read_line_origins(const UffReader& file, const std::string& group, std::size_t lines) {
    const std::string name = group + (file.has(group + "/origin") ? "/origin" : "/apex");  // the older name
    std::vector<Vec3> origins;
    for (const std::string& point : file.items_of(name)) origins.push_back(as_vector(file.position_of(point)));
    if (origins.size() > 1 && origins.size() != lines)
        file.place().fail(fmt::format("{} has {} points, and the scan {} lines", name, origins.size(), lines));
    return origins.empty() ? std::vector<Vec3>(1) : origins;
}

/// Whether the pixels that a scan stores are those of `grid`. Writers differ in their order, so only their number and
/// their mean are compared.
bool stores_pixels_of(const UffReader& file, const std::string& group, const Grid& grid) {
    const std::vector<Point> stored = file.pixels_of(group);
    if (stored.size() != grid.size()) return false;
    Vec3 difference;
    double lengths = 0;
    for (std::size_t k = 0; k < stored.size(); ++k) {
        difference += as_vector(stored[k]) - as_vector(grid.point(k));
        lengths += norm(as_vector(stored[k]));
    }
    return norm(difference) <= 10 * UffReader::round_off * lengths;
}

}  // namespace

void read_uff_scan(const UffReader& file, const std::string& group, Study& study) {
    if (file.items_of(group) != std::vector{group}) file.place().refuse(group + ", a list of scans,");
    const std::string kind = file.class_of(group);
    const bool is_sector = is_one_of(kind, "uff.sector_scan uff.sector_scan_3D");
    Grid axes;
    if (is_sector) axes = read_axes(file, group, Grid::Kind::sector, "azimuth elevation depth");
    if (is_one_of(kind, "uff.linear_scan uff.linear_scan_3D"))
        axes = read_axes(file, group, Grid::Kind::cartesian, "x y z");

    // A scan of these classes may also have been given its pixels directly, and then its axes are still 0.
    if (std::ranges::all_of(axes.axes, [](const Grid::Axis& axis) { return axis == Grid::Axis{0}; })) {
        study.scan.grid = {.kind = Grid::Kind::points, .points = file.pixels_of(group)};
        return;
    }
    const RigidMotion motion = read_transforms(file, group + "/transform");
    if (is_sector) {
        const std::vector<Vec3> origins = read_line_origins(file, group, axes.axes[0].size() * axes.axes[1].size());
        adopt_sector_scan(std::move(axes), origins, motion, study);
    } else {
        adopt_linear_scan(std::move(axes), motion, study);
    }
    if (file.has(group + "/x") && !stores_pixels_of(file, group, study.scan.grid))
        file.note(group + " stores other x, y and z than its axes give; the axes are used");
}

}  // namespace quadrel::ultrasound
