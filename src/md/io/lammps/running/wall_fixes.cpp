#include "md/io/lammps/running/wall_fixes.hpp"

#include <algorithm>

#include "md/io/lammps/pairs/styles.hpp"

namespace quadrel::md {
namespace {

/// The wall at this coordinate, in LAMMPS's units, that keeps the atoms above it or below it.
Wall plane_at(std::size_t axis, bool is_upper, double coordinate, LammpsSystem& system, const Place& place) {
    const Box& box = system.structure.box;
    for (std::size_t other = 0; other < 3; ++other) {
        if (box.periodic[other] && box.vectors[other][axis] != 0)
            place.refuse("a wall across a periodic axis", "make that boundary f");
    }
    Wall wall;
    wall.normal[axis] = is_upper ? -1 : 1;
    wall.offset = wall.normal[axis] * system.units().length * coordinate;
    return wall;
}

WallShape shape_of_wall(std::string_view style) {
    return style == "wall/lj93"     ? WallShape::nine_three
           : style == "wall/lj126"  ? WallShape::twelve_six
           : style == "wall/lj1043" ? WallShape::steele
                                    : WallShape::harmonic;
}

}  // namespace

bool is_wall_fix(std::string_view style) {
    return is_one_of(style, "wall/lj93 wall/lj126 wall/lj1043 wall/harmonic wall/reflect wall/gran");
}

/// For each face, its name, its coordinate or EDGE, and for a soft wall `epsilon sigma cutoff`.
std::vector<Wall> read_wall_fix(std::string_view style, CommandWords& words, LammpsSystem& system) {
    const LammpsUnits& units = system.units();
    const std::span<const std::string_view> rest = words.rest();
    const auto unit_word = std::ranges::find(rest, "units");
    const bool is_in_cells = rest.end() - unit_word < 2 || unit_word[1] != "box";

    std::vector<Wall> walls;
    while (!words.empty()) {
        const std::string_view face = words.choice("a face or a keyword", "xlo xhi ylo yhi zlo zhi units fld");
        if (is_one_of(face, "units fld")) {  // the latter only says when in the step LAMMPS adds the force
            words.choice("a value", face == "units" ? "lattice box" : "yes no");
            continue;
        }
        const auto axis = static_cast<std::size_t>(face[0] - 'x');
        const bool is_upper = face.ends_with("hi");
        const double coordinate = words.take("EDGE") ? (is_upper ? system.box().upper : system.box().lower)[axis]
                                                     : words.number("a coordinate") *
                                                           (is_in_cells ? system.regions.lattice().spacing()[axis] : 1);
        Wall& wall = walls.emplace_back(plane_at(axis, is_upper, coordinate, system, words.place()));
        if (style == "wall/reflect") continue;
        wall.shape = shape_of_wall(style);
        const bool is_harmonic = wall.shape == WallShape::harmonic;
        wall.epsilon = units.energy / (is_harmonic ? units.length * units.length : 1) * words.positive("epsilon");
        wall.sigma = units.length * (is_harmonic ? words.number("sigma") : words.positive("sigma"));
        wall.cutoff = units.length * words.positive("the cutoff");
    }
    if (walls.empty()) words.place().fail("a wall needs a face, such as zlo");
    return walls;
}

/// `model Kn Kt gamma_n gamma_t xmu dampflag [limit_damping] xplane lo hi [shear axis velocity]`
std::vector<GranularWall> read_granular_walls(CommandWords& words, LammpsSystem& system) {
    const std::string_view model = words.choice("its model", "hooke hooke/history hertz/history");
    Words numbers;
    while (numbers.size() < 6) numbers.push_back(words.word("the numbers of its contacts"));
    if (words.take("limit_damping")) numbers.emplace_back("limit_damping");
    const ContactLaw law = parse_contact_law(model, numbers, system.units(), system.run_units, words.place());

    const auto axis = static_cast<std::size_t>(words.choice("its shape", "xplane yplane zplane")[0] - 'x');
    std::vector<GranularWall> walls;
    for (const bool is_upper : {false, true}) {
        if (words.take("NULL")) continue;
        const Wall plane = plane_at(axis, is_upper, words.number("a coordinate"), system, words.place());
        walls.push_back({plane.normal, plane.offset, law});
    }
    while (!words.empty()) {
        if (words.choice("a keyword", "shear contacts") == "contacts") continue;  // which is for output
        const std::size_t along = words.axis("the axis of the shear");
        const double speed = system.units().velocity * words.number("the velocity");
        if (along == axis) words.place().fail("a wall can shear only along itself");
        for (GranularWall& wall : walls) wall.velocity[along] = speed;
    }
    return walls;
}

}  // namespace quadrel::md
