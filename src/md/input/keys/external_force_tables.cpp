#include "md/input/keys/external_force_tables.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/words.hpp"
#include "md/input/keys/collision_tables.hpp"
#include "md/input/keys/known_keys.hpp"

namespace quadrel::md {
namespace {

/// The sine of the greatest angle between a wall and a periodic vector that is put down to rounded digits.
constexpr double parallel_within = 1e-6;

constexpr double default_cutoff_in_sigmas = 2.5;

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

Wall place_wall(const Setting& table, const Structure& structure) {
    const Setting* face = table.find("face");
    const bool has_plane = table.find("normal") != nullptr || table.find("point") != nullptr;
    if ((face != nullptr) == has_plane) table.fail(R"(needs either "face", or "normal" and "point")");
    Wall wall;
    if (face != nullptr) {
        place_at_face(*face, structure, wall);
    } else {
        wall.normal = read_normal(table.at("normal"), structure);
        wall.offset = dot(wall.normal, read_vector(table.at("point"), structure.dimensions()));
    }
    return wall;
}

/// Also refuses the keys that the kind does not take.
std::string read_wall_kind(const Setting& table) {
    std::string kind = table.at("kind").choice("hard lennard-jones 12-6 10-4-3 harmonic granular");
    const char* own_keys = kind == "hard"       ? "restitution friction tangential_restitution shake temperature"
                           : kind == "granular" ? "friction velocity"
                           : kind == "harmonic" ? "epsilon cutoff"
                                                : "epsilon sigma cutoff";
    for (const Setting& entry : table.entries()) {
        if (!is_one_of(entry.key(), "kind face normal point") && !is_one_of(entry.key(), own_keys))
            entry.fail(fmt::format("is not for kind = {}, which takes {}", quote(kind),
                                   quote_list(split_words(own_keys), "and")));
    }
    return kind;
}

void read_hard_surface(const Setting& table, const Setting& run_file, Wall& wall) {
    if (const Setting* shake = table.find("shake")) {
        wall.amplitude = shake->at("amplitude").real();
        wall.frequency = shake->at("frequency").positive();
    }
    const Setting* temperature = table.find("temperature");
    if (temperature == nullptr) {
        const Bounce bounce = read_bounce(table, read_usual_bounce(run_file));
        wall.restitution = bounce.restitution;
        wall.roughness = bounce.roughness;
        return;
    }
    wall.kt = units_of(run_file).boltzmann * temperature->positive();
    for (const char* key : {"restitution", "friction", "tangential_restitution"}) {
        if (const Setting* stray = table.find(key))
            stray->fail("does not go with `temperature`: a thermal wall draws each velocity anew");
    }
}

Wall read_wall(const Setting& table, const Structure& structure, const Setting& run_file) {
    const std::string kind = read_wall_kind(table);
    Wall wall = place_wall(table, structure);
    if (kind == "hard") read_hard_surface(table, run_file, wall);
    if (is_one_of(kind, "hard granular")) return wall;
    wall.shape = static_cast<WallShape>(std::ranges::find(wall_shape_names, kind) - wall_shape_names.begin());
    wall.epsilon = table.at("epsilon").positive();
    if (wall.shape != WallShape::harmonic) wall.sigma = table.at("sigma").positive();
    const bool has_cutoff = wall.shape == WallShape::harmonic || table.find("cutoff") != nullptr;
    wall.cutoff = has_cutoff ? table.at("cutoff").positive() : default_cutoff_in_sigmas * wall.sigma;
    return wall;
}

GranularWall read_granular_wall(const Setting& table, const Wall& plane, const ContactLaw& law, int dimensions) {
    GranularWall wall{plane.normal, plane.offset, law};
    if (const Setting* friction = table.find("friction")) wall.law.friction = friction->non_negative();
    if (const Setting* velocity = table.find("velocity")) {
        wall.velocity = read_vector(*velocity, dimensions);
        if (std::abs(dot(wall.velocity, wall.normal)) > parallel_within * norm(wall.velocity))
            velocity->place().refuse("a wall that moves out of its plane",
                                     "`velocity` is that of its surface, as of a belt");
    }
    return wall;
}

}  // namespace

std::vector<Wall> read_walls(const Setting& run_file, const Structure& structure) {
    std::vector<Wall> walls;
    for (const Setting& table : run_file.tables("wall")) {
        if (structure.walls.size() + walls.size() >= max_walls)
            table.fail(fmt::format("is given more often than the limit of {}", max_walls));
        walls.push_back(read_wall(table, structure, run_file));
    }
    return walls;
}

ExternalForces read_external_forces(const Setting& run_file, Structure& structure) {
    const std::span<const Setting> tables = run_file.tables("wall");
    for (std::size_t index = 0; const Wall& wall : read_walls(run_file, structure)) {
        const Setting& table = tables[index++];
        if (read_wall_kind(table) != "granular") {
            structure.walls.push_back({wall, table.place()});
        } else if (structure.grains) {
            Grains& grains = structure.grains->value;
            grains.walls.push_back(read_granular_wall(table, wall, grains.law, structure.dimensions()));
        } else {
            table.at("kind").fail(R"(= "granular" needs [grains], whose contacts it shares)");
        }
    }
    ExternalForces external_forces{{}, structure.gravity, {}};
    for (const Stated<Wall>& wall : structure.walls) external_forces.walls.push_back(wall.value);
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
    if (wall.shape == WallShape::harmonic) return std::max(radius, wall.cutoff);
    const double sixth_power = wall.shape == WallShape::nine_three ? 0.4 : wall.shape == WallShape::twelve_six ? 2 : 1;
    const double minimum = std::pow(sixth_power, 1.0 / 6) * wall.sigma;
    return std::max(radius, std::min(minimum, wall.cutoff));
}

}  // namespace quadrel::md
