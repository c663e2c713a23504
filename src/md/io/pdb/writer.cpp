#include "md/io/pdb/writer.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <numbers>
#include <string>
#include <utility>

#include "md/io/common/atom_lines.hpp"
#include "md/io/common/elements.hpp"
#include "md/io/trajectory/viewer_frame.hpp"
#include "md/io/trajectory/viewer_names.hpp"

namespace quadrel::md {

namespace {

/// Three numbers of `width` characters each, with three decimals if they fit.
std::string lengths_in_columns(Vec3 lengths, std::size_t width) {
    std::string text;
    for (const double length : {lengths.x, lengths.y, lengths.z}) {
        const std::string fixed = fmt::format("{:{}.3f}", length, width);
        text += fixed.find('.') < width ? fixed.substr(0, width) : fmt::format("{:{}.1e}", length, width);
    }
    return text;
}

std::string cell_record(const ViewerFrame& frame) {
    const auto degrees = [](double cosine) { return std::acos(cosine) * 180 / std::numbers::pi; };
    return fmt::format("CRYST1{}{:7.2f}{:7.2f}{:7.2f} P 1           1\n", lengths_in_columns(frame.lengths, 9),
                       degrees(frame.cosines.x), degrees(frame.cosines.y), degrees(frame.cosines.z));
}

std::string element_of(const Labels& labels, std::size_t id) {
    std::string symbol(labels.atoms.empty() ? "" : element_symbol(labels.atoms[id].atomic_number));
    std::ranges::transform(symbol, symbol.begin(), [](unsigned char c) { return std::toupper(c); });
    return symbol;
}

}  // namespace

void write_pdb(const std::filesystem::path& path, const System& system, const Box& box, std::vector<Vec3> positions) {
    const Wrapping wrapping(system);
    const ViewerNames names(system, wrapping);
    const ViewerFrame frame(wrapping, box, std::move(positions), system.units.angstrom);
    replace_file(path, [&](OutputFile& file) {
        file.append("REMARK   1 Written by Quadrel\n");
        if (frame.has_cell) file.append(cell_record(frame));
        write_atom_lines(file, system.size(), [&](fmt::memory_buffer& text, std::size_t id) {
            const auto [residue, number, chain] = names.residue(id);
            const std::string element = element_of(system.labels, id);
            std::string name = names.atom(id);
            if (name.size() < 4 && element.size() < 2) name.insert(0, 1, ' ');  // " CA" is carbon, and "CA" calcium
            fmt::format_to(fmt::appender(text), "ATOM  {:5} {:4.4} {:4.4}{:1.1}{:4}    {}  1.00  0.00          {:>2}\n",
                           (id + 1) % 100'000, name, fmt::format("{:>3}", residue), chain,
                           number % (number < 0 ? 1000 : 10'000), lengths_in_columns(frame.positions[id], 8), element);
            if (names.ends_chain(id)) text.append(std::string_view("TER\n"));
        });
        file.append("END\n");
    });
}

}  // namespace quadrel::md
