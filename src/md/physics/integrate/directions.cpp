#include "md/physics/integrate/directions.hpp"

namespace quadrel::md {

Directions Directions::across(const std::vector<Vec3>& vectors) {
    Directions directions;
    for (const Vec3& vector : vectors) {  // Gram-Schmidt
        const Vec3 rest = directions.part_of(vector);
        if (norm(rest) > 1e-6 * norm(vector)) directions.left_out_.push_back(rest / norm(rest));
    }
    return directions;
}

Vec3 Directions::part_of(Vec3 vector) const {
    if (empty()) return {};
    for (const Vec3& unit : left_out_) vector -= dot(vector, unit) * unit;
    return vector;
}

}  // namespace quadrel::md
