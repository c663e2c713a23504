#include "md/io/gromacs/gro_writer.hpp"

#include <utility>

#include "md/io/common/atom_lines.hpp"
#include "md/io/trajectory/viewer_names.hpp"

namespace quadrel::md {
namespace {

/// The three diagonal elements, and the six others if any is not zero.
std::string box_line(const Box& box) {
    const auto& [a, b, c] = box.any_periodic() ? box.vectors : Mat3{};
    std::vector<double> numbers{a.x, b.y, c.z};
    if (b.x != 0 || c.x != 0 || c.y != 0) numbers.insert(numbers.end(), {a.y, a.z, b.x, b.z, c.x, c.y});
    return fmt::format(" {:9.5f}\n", fmt::join(numbers, " "));
}

}  // namespace

void write_gro(const std::filesystem::path& path, const System& system, Frame frame) {
    const Wrapping wrapping(system);
    const ViewerNames names(system, wrapping);
    frame = in_standard_orientation(std::move(frame));
    replace_file(path, [&](OutputFile& file) {
        file.append(
            fmt::format("Written by Quadrel t= {:.5f} step= {}\n{:5}\n", frame.time, frame.step, system.size()));
        write_atom_lines(file, system.size(), [&](fmt::memory_buffer& text, std::size_t id) {
            const Residue residue = names.residue(id);
            fmt::format_to(fmt::appender(text), "{:5}{:<5.5}{:>5.5}{:5}{}{}\n",
                           residue.number % (residue.number < 0 ? 10'000 : 100'000), residue.name, names.atom(id),
                           (id + 1) % 100'000, in_columns(frame.positions[id], 8, 3),
                           in_columns(frame.velocities[id], 8, 4));
        });
        file.append(box_line(frame.box));
    });
}

}  // namespace quadrel::md
