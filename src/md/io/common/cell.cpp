#include "md/io/common/cell.hpp"

#include <fmt/core.h>

#include <numbers>

#include "md/io/common/structure.hpp"

namespace quadrel::md {

Box box_of_cell(Vec3 lengths, Vec3 degrees, const Place& place) {
    if (lengths == Vec3{}) return {};

    Vec3 cosines;
    bool in_range = true;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        cosines[axis] = std::sin((90 - degrees[axis]) * std::numbers::pi / 180);  // exactly zero for a right angle
        in_range = in_range && lengths[axis] > 0 && degrees[axis] > 0 && degrees[axis] < 180;
    }
    const Vec3 b{cosines.z, std::sqrt(1 - cosines.z * cosines.z), 0};
    Vec3 c{cosines.y, (cosines.x - cosines.y * cosines.z) / b.y, 0};
    c.z = std::sqrt(1 - dot(c, c));

    const Box box{{Vec3{lengths.x, 0, 0}, lengths.y * b, lengths.z * c}, {true, true, true}};
    if (!in_range || !spans_volume(box.vectors)) {
        place.fail(
            fmt::format("the box has no volume: its lengths must be positive, and its angles of {}, {} and {} "
                        "degrees must make a cell",
                        degrees.x, degrees.y, degrees.z));
    }
    return box;
}

Box box_of_numbers(std::span<const double> numbers, const Place& place) {
    if (numbers.size() != 3 && numbers.size() != 6)
        place.fail("a box must be three lengths, or those and the angles alpha, beta and gamma in degrees");
    std::array<Vec3, 2> cell{Vec3{}, Vec3{90, 90, 90}};
    for (std::size_t k = 0; k < numbers.size(); ++k) cell.at(k / 3)[k % 3] = numbers[k];
    return box_of_cell(cell[0], cell[1], place);
}

}  // namespace quadrel::md
