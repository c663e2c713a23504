#include "md/io/amber/restart_writer.hpp"

#include <utility>

#include "md/io/amber/restart.hpp"
#include "md/io/common/atom_lines.hpp"

namespace quadrel::md {
namespace {

/// Two vectors in a line, in Fortran's 6F12.7.
void write_vectors(OutputFile& file, const std::vector<Vec3>& vectors, double unit) {
    write_atom_lines(file, vectors.size(), [&](fmt::memory_buffer& text, std::size_t k) {
        const bool ends_line = k % 2 == 1 || k + 1 == vectors.size();
        fmt::format_to(fmt::appender(text), "{}{}", in_columns(vectors[k] / unit, 12, 7), ends_line ? "\n" : "");
    });
}

}  // namespace

void write_rst7(const std::filesystem::path& path, Frame frame) {
    frame = in_standard_orientation(std::move(frame));
    const double angstrom = md_units.angstrom;
    replace_file(path, [&](OutputFile& file) {
        file.append(fmt::format("Written by Quadrel\n{:5}{:15.7E}\n", frame.positions.size(), frame.time));
        write_vectors(file, frame.positions, angstrom);
        write_vectors(file, frame.velocities, angstrom * amber_times_per_picosecond);
        if (frame.box.any_periodic()) write_vectors(file, {frame.box.lengths() / angstrom, cell_degrees(frame.box)}, 1);
    });
}

}  // namespace quadrel::md
