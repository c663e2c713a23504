#include "md/io/pdb/writer.hpp"

#include <algorithm>
#include <cctype>
#include <string>

#include "md/io/common/atom_lines.hpp"
#include "md/io/common/elements.hpp"
#include "md/io/trajectory/viewer_names.hpp"

namespace quadrel::md {

namespace {

std::string cell_record(const Box& box, double angstrom) {
    const Vec3 angles = cell_degrees(box);
    return fmt::format("CRYST1{}{:7.2f}{:7.2f}{:7.2f} P 1           1\n", in_columns(box.lengths() / angstrom, 9, 3),
                       angles.x, angles.y, angles.z);
}

std::string element_of(const Labels& labels, std::size_t id) {
    std::string symbol(labels.atoms.empty() ? "" : element_symbol(labels.atoms[id].atomic_number));
    std::ranges::transform(symbol, symbol.begin(), [](unsigned char c) { return std::toupper(c); });
    return symbol;
}

}  // namespace

void write_pdb(const std::filesystem::path& path, const System& system, const PiecewiseFrame& frame) {
    const Wrapping wrapping(system);
    const ViewerNames names(system, wrapping);
    const double angstrom = system.units.angstrom;
    const PiecewiseFrame turned = in_standard_orientation(frame);
    replace_file(path, [&](OutputFile& file) {
        file.append("REMARK   1 Written by Quadrel\n");
        if (turned.box.any_periodic()) file.append(cell_record(turned.box, angstrom));
        turned.for_each_piece([&](std::size_t first, const std::vector<Vec3>& positions) {
            write_atom_lines(file, positions.size(), [&](fmt::memory_buffer& text, std::size_t k) {
                const std::size_t id = first + k;
                const auto [residue, number, chain, segment] = names.residue(id);
                const std::string element = element_of(system.labels, id);
                std::string name = names.atom(id);
                if (name.size() < 4 && element.size() < 2) name.insert(0, 1, ' ');  // " CA" is carbon, and "CA" calcium
                fmt::format_to(
                    fmt::appender(text), "ATOM  {:5} {:4.4} {:4.4}{:1.1}{:4}    {}  1.00  0.00      {:4.4}{:>2}\n",
                    (id + 1) % 100'000, name, fmt::format("{:>3}", residue), chain,
                    number % (number < 0 ? 1000 : 10'000), in_columns(positions[k] / angstrom, 8, 3), segment, element);
                if (names.ends_chain(id)) text.append(std::string_view("TER\n"));
            });
        });
        file.append("END\n");
    });
}

}  // namespace quadrel::md
