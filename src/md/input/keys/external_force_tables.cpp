#include "md/input/keys/external_force_tables.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/words.hpp"

namespace quadrel::md {
namespace {

/// The sine of the greatest angle between a wall and a periodic vector that is put down to rounded digits.
constexpr double parallel_within = 1e-6;

constexpr double default_cutoff_in_sigmas = 2.5;

double restitution_in(const Setting& table, double fallback) {
    const Setting* setting = table.find("restitution");
    if (setting == nullptr) return fallback;
    const double value = setting->real();
    if (value < 0 || value > 1) setting->fail(fmt::format("must be from 0 to 1, not {}", value));
    return value;
}

Vec3 read_vector(const Setting& setting, int dimensions) {
    const std::span<const Setting> items = setting.items(dimensions);
    Vec3 vector;
    for (std::size_t axis = 0; axis < items.size(); ++axis) vector[axis] = items[axis].real();
    return vector;
}

void place_at_face(const Setting& face, const Structure& structure, Wall& wall) {
    const std::string name = face.choice(structure.dimensions() == 2 ? "x- x+ y- y+" : "x- x+ y- y+ z- z+");
    const auto axis = static_cast<std::size_t>(name[0] - 'x');
    const Box& box = structure.box;
    if (!box.has_cell()) face.fail("needs a box, and the system has none; give `normal` and `point` instead");
    if (box.periodic[axis]) {
        face.fail(fmt::format("{} is on a periodic axis; open it with `periodic` in [system]", quote(name)));
    }
    const bool is_upper = name[1] == '+';
    const Vec3 across = reciprocal(box.vectors)[axis];
    wall.normal = (is_upper ? -1 : 1) * across / norm(across);
    wall.offset = dot(wall.normal, structure.corner + (is_upper ? box.vectors[axis] : Vec3{}));
}

/// Of unit length, and at right angles to every periodic vector to the last digit: else an atom's height would jump
/// when it is wrapped.
Vec3 read_normal(const Setting& setting, const Structure& structure) {
    const Box& box = structure.box;
    Vec3 normal = read_vector(setting, structure.dimensions());
    if (!std::isnormal(norm(normal))) setting.fail("must have a length that is neither zero nor out of range");
    normal = normal / norm(normal);

    std::vector<Vec3> orthonormal;  // spans the periodic vectors
    for (std::size_t axis = 0; axis < 3; ++axis) {
        if (!box.periodic[axis]) continue;
        Vec3 along = box.vectors[axis];
        if (std::abs(dot(normal, along)) > parallel_within * norm(along)) {
            setting.fail(fmt::format(
                "must be at right angles to box vector {}, which is periodic; or open that axis with `periodic` in "
                "[system]",
                axis + 1));
        }
        for (const Vec3 earlier : orthonormal) along -= dot(along, earlier) * earlier;
        orthonormal.push_back(along / norm(along));
    }
    for (const Vec3 along : orthonormal) normal -= dot(normal, along) * along;
    return normal / norm(normal);
}

void place_wall(const Setting& table, const Structure& structure, Wall& wall) {
    const Setting* face = table.find("face");
    const bool has_plane = table.find("normal") != nullptr || table.find("point") != nullptr;
    if ((face != nullptr) == has_plane) table.fail(R"(needs either "face", or "normal" and "point")");
    if (face != nullptr) return place_at_face(*face, structure, wall);
    wall.normal = read_normal(table.at("normal"), structure);
    wall.offset = dot(wall.normal, read_vector(table.at("point"), structure.dimensions()));
}

Wall read_wall(const Setting& table, const Structure& structure, double restitution) {
    const bool is_hard = table.at("kind").choice("hard lennard-jones") == "hard";
    for (const std::string_view key : split_words(is_hard ? "epsilon sigma cutoff" : "restitution")) {
        if (const Setting* stray = table.find(key)) {
            stray->fail(fmt::format("applies only to kind = {}", quote(is_hard ? "lennard-jones" : "hard")));
        }
    }
    Wall wall;
    place_wall(table, structure, wall);
    if (is_hard) {
        wall.restitution = restitution_in(table, restitution);
    } else {
        wall.epsilon = table.at("epsilon").positive();
        wall.sigma = table.at("sigma").positive();
        const Setting* cutoff = table.find("cutoff");
        wall.cutoff = cutoff != nullptr ? cutoff->positive() : default_cutoff_in_sigmas * wall.sigma;
    }
    return wall;
}

}  // namespace

double read_restitution(const Setting& run_file) {
    const Setting* table = run_file.find("collisions");
    return table != nullptr ? restitution_in(*table, 1) : 1;
}

std::vector<Wall> read_walls(const Setting& run_file, const Structure& structure) {
    std::vector<Wall> walls;
    for (const Setting& table : run_file.tables("wall")) {
        if (walls.size() == max_walls) table.fail(fmt::format("is given more often than the limit of {}", max_walls));
        walls.push_back(read_wall(table, structure, read_restitution(run_file)));
    }
    return walls;
}

ExternalForces read_external_forces(const Setting& run_file, Structure& structure) {
    ExternalForces external_forces;
    external_forces.walls = read_walls(run_file, structure);
    const Setting* field = run_file.find("field");
    if (field == nullptr) return external_forces;

    if (const Setting* gravity = field->find("gravity")) {
        external_forces.gravity = read_vector(*gravity, structure.dimensions());
    }
    if (const Setting* electric = field->find("electric")) {
        external_forces.electric_field = read_vector(*electric, structure.dimensions());
        if (std::ranges::all_of(structure.charges, [](double charge) { return charge == 0; })) {
            structure.notes.push_back(electric->place().say("this field has no effect, since no atom has a charge"));
            external_forces.electric_field = {};
        }
    }
    return external_forces;
}

double resting_height(const Wall& wall, double radius) {
    if (wall.is_hard()) return radius;
    const double minimum = std::pow(0.4, 1.0 / 6) * wall.sigma;  // of the 9-3 potential
    return std::max(radius, std::min(minimum, wall.cutoff));
}

}  // namespace quadrel::md
