#include "md/io/trajectory/viewer_frame.hpp"

#include <utility>

namespace quadrel::md {

namespace {

void make_right_handed(Box& box) {
    if (determinant(box.vectors) > 0) return;
    const std::size_t axis = box.periodic[2] ? 2 : box.periodic[1] ? 1 : 0;
    box.vectors[axis] = -1 * box.vectors[axis];
}

Vec3 unit(Vec3 v) {
    return v / norm(v);
}

}  // namespace

ViewerFrame::ViewerFrame(const Wrapping& wrapping, Box box, std::vector<Vec3> unwrapped, double angstrom)
    : positions(std::move(unwrapped)), has_cell(box.any_periodic()) {
    Mat3 axes{Vec3{1, 0, 0}, Vec3{0, 1, 0}, Vec3{0, 0, 1}};
    if (has_cell) {
        make_right_handed(box);
        wrapping.apply(box, positions);
        const auto& [a, b, c] = box.vectors;
        lengths = Vec3{norm(a), norm(b), norm(c)} / angstrom;
        cosines = {dot(unit(b), unit(c)), dot(unit(a), unit(c)), dot(unit(a), unit(b))};
        const Vec3 z = unit(cross(a, b));
        axes = {unit(a), cross(z, unit(a)), z};
    }
    for (Vec3& position : positions) position = project(axes, position) / angstrom;
}

}  // namespace quadrel::md
