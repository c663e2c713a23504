#include "md/input/builders/given_atoms.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "base/words.hpp"
#include "md/io/coordinates.hpp"

namespace quadrel::md {
namespace {

const Place& place_of_atoms() {
    static const Place place{"atoms"};
    return place;
}

template <typename Predicate>
std::vector<double> given_column(const std::vector<double>& values, std::size_t count, std::string_view what,
                                 std::string_view demand, Predicate is_allowed) {
    if (!values.empty() && values.size() != count) {
        place_of_atoms().fail(fmt::format("{} of {} atoms have a {}", values.size(), count, what));
    }
    for (std::size_t id = 0; id < values.size(); ++id) {
        if (std::isfinite(values[id]) && is_allowed(values[id])) continue;
        place_of_atoms().fail(
            fmt::format("the {} of atom {}, counting from 1, must be {}, not {}", what, id + 1, demand, values[id]));
    }
    return values;
}

Box given_box(const Atoms& atoms) {
    Box box;
    for (std::size_t row = 0; row < 3; ++row)
        box.vectors[row] = {atoms.box[row][0], atoms.box[row][1], atoms.box[row][2]};
    if (!box.has_cell()) return box;
    if (!spans_volume(box.vectors))
        place_of_atoms().fail("the box has no volume: its three vectors must be finite and independent");
    box.periodic = atoms.periodic;
    return box;
}

Structure given_frame(const Atoms& atoms) {
    const Place& place = place_of_atoms();
    const std::size_t count = atoms.positions.size() / 3;
    if (count == 0) place.fail("there must be at least 1 atom");
    require_room_for(static_cast<double>(count), place);
    Structure frame;
    frame.box = given_box(atoms);
    frame.positions = given_vectors(atoms.positions, count, "position", place);
    if (!atoms.velocities.empty()) frame.velocities = given_vectors(atoms.velocities, count, "velocity", place);
    return frame;
}

void take_given_types(Structure& structure, const Atoms& atoms) {
    const Place& place = place_of_atoms();
    if (atoms.species.size() > max_types)
        place.fail(fmt::format("there are more species than the limit of {}", max_types));
    std::set<std::string> names;
    for (const std::string& name : atoms.species.empty() ? std::vector<std::string>{"A"} : atoms.species) {
        if (name.empty()) place.fail("a species has no name");
        if (!names.insert(name).second) place.fail(fmt::format("the species {} is given twice", quote(name)));
        structure.species.push_back({name, place, std::nullopt});
    }

    const std::size_t count = structure.positions.size();
    structure.types = atoms.types;
    if (atoms.types.empty() && names.size() == 1) structure.types.resize(count);
    if (structure.size() != count) place.fail(fmt::format("{} of {} atoms have a species", structure.size(), count));
    if (const std::uint32_t last = std::ranges::max(structure.types); last >= names.size())
        place.fail(fmt::format("the type {} is no index into the {} species", last, names.size()));
}

}  // namespace

std::vector<Vec3> given_vectors(std::span<const double> numbers, std::size_t count, std::string_view what,
                                const Place& place) {
    if (numbers.size() != 3 * count) {
        place.fail(fmt::format("a {} for each of {} atoms takes {} numbers, and there are {}", what, count, 3 * count,
                               numbers.size()));
    }
    std::vector<Vec3> vectors(count);
    for (std::size_t id = 0; id < count; ++id) {
        vectors[id] = {numbers[3 * id], numbers[3 * id + 1], numbers[3 * id + 2]};
        if (!is_finite(vectors[id]))
            place.fail(fmt::format("the {} of atom {}, counting from 1, is not finite", what, id + 1));
    }
    return vectors;
}

Structure structure_of(const Atoms& atoms) {
    Structure structure = given_frame(atoms);
    take_given_types(structure, atoms);
    const std::size_t count = structure.size();
    structure.masses = given_column(atoms.masses, count, "mass", "positive", [](double mass) { return mass > 0; });
    structure.charges = given_column(atoms.charges, count, "charge", "finite", [](double) { return true; });
    structure.diameters =
        given_column(atoms.diameters, count, "diameter", "zero or positive", [](double size) { return size >= 0; });
    return structure;
}

void take_given_coordinates(Structure& structure, const Atoms& atoms, const Units& units) {
    if (!atoms.species.empty() || !atoms.types.empty() || !atoms.masses.empty() || !atoms.charges.empty() ||
        !atoms.diameters.empty()) {
        place_of_atoms().fail("[system] says what the atoms are, so give only positions, velocities and a box");
    }
    Structure frame = given_frame(atoms);
    if (const std::size_t count = frame.positions.size(); count != structure.size())
        place_of_atoms().fail(
            fmt::format("there are {} positions, but the system has {} atoms", count, structure.size()));
    take_frame(structure, std::move(frame), FileFormat::xyz, units, place_of_atoms());
}

}  // namespace quadrel::md
