#include "md/io/amber/restart.hpp"

#include <fmt/core.h>

#include <span>

#include "base/text_file.hpp"
#include "md/io/amber/fortran_columns.hpp"
#include "md/io/amber/sections.hpp"
#include "md/io/common/cell.hpp"

namespace quadrel::md {
namespace {

constexpr std::size_t field_width = 12;
constexpr std::size_t box_numbers = 6;

constexpr double velocity_unit = amber_times_per_picosecond * amber_units::length;

/// In degrees. The cells in use have no angle this sharp, and no atom is this fast in Amber's unit.
constexpr double sharpest_angle = 20;

/// It follows the title, which may be blank.
std::size_t read_count(TextFile& file) {
    if (!file.next_line() || !file.next_words()) file.place().fail("the file ends before its count of atoms");
    const std::int64_t count = file.integer(0, "the count of atoms, on the line after the title,");
    if (count < 1) file.place().fail(fmt::format("there must be at least 1 atom, not {}", count));
    require_room_for(static_cast<double>(count), file.place());
    return static_cast<std::size_t>(count);
}

std::vector<Vec3> take_vectors(std::span<const double>& numbers, std::size_t count, double unit) {
    std::vector<Vec3> vectors(count);
    for (Vec3& vector : vectors) {
        vector = unit * Vec3{numbers[0], numbers[1], numbers[2]};
        numbers = numbers.subspan(3);
    }
    return vectors;
}

/// Six numbers after the positions are a box, or the velocities of two atoms, or those of a file that was cut.
bool is_box(std::span<const double> numbers) {
    return numbers.size() == box_numbers && numbers.back() > sharpest_angle;
}

}  // namespace

Structure read_amber_restart(const std::filesystem::path& path) {
    TextFile file(path);
    const std::size_t count = read_count(file);
    const std::size_t per_list = 3 * count;

    std::vector<double> numbers;
    FortranColumns columns(field_width);
    Place last_line = file.place();
    const auto part = [&] { return numbers.size() < per_list ? "the positions" : "the velocities or the box"; };
    while (file.next_line()) {
        if (trimmed(file.line()).empty()) continue;
        columns.read_line(file, part(), numbers);
        last_line.line = file.place().line;
        if (numbers.size() > 2 * per_list + box_numbers) {
            last_line.fail(
                fmt::format("there are more numbers than {} atoms and a box take; a trajectory cannot be read", count));
        }
    }
    if (numbers.size() < per_list) {
        last_line.fail(
            fmt::format("the positions end after {} of {} atoms; the file is cut short", numbers.size() / 3, count));
    }

    Structure frame;
    std::span<const double> rest = numbers;
    frame.positions = take_vectors(rest, count, amber_units::length);
    if (rest.size() >= per_list && !is_box(rest)) frame.velocities = take_vectors(rest, count, velocity_unit);
    if (rest.size() == box_numbers && (is_box(rest) || rest.back() == 0)) {
        frame.box =
            box_of_cell(amber_units::length * Vec3{rest[0], rest[1], rest[2]}, {rest[3], rest[4], rest[5]}, last_line);
    } else if (!rest.empty()) {
        last_line.fail(fmt::format(
            "the last {} numbers are neither the velocities of {} atoms nor a box of three lengths and three "
            "angles; the file is cut short or damaged",
            rest.size(), count));
    }
    return frame;
}

}  // namespace quadrel::md
