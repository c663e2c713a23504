// Coordinate (.gro) and index (.ndx) files.
#include <fmt/core.h>

#include "base/text_file.hpp"
#include "md/io/common/fault_list.hpp"
#include "md/io/gromacs/reader.hpp"

namespace quadrel::md {

namespace {

/// A residue's number and name and an atom's name and number take five columns each.
constexpr std::size_t label_columns = 20;

/// The numbers after them may run together. Each is as wide as the way from one decimal point to the next.
std::size_t width_of_numbers(std::string_view line) {
    const std::size_t first = line.find('.', label_columns);
    const std::size_t second = first == std::string_view::npos ? first : line.find('.', first + 1);
    if (second == std::string_view::npos)
        throw LineFault("an atom needs three numbers with decimal points, from column 21 on");
    return second - first;
}

Vec3 vector_in(std::string_view columns, std::size_t width, std::string_view meaning) {
    if (columns.size() < 3 * width) throw LineFault("this line ends within {}; a .gro file has fixed columns", meaning);
    Vec3 vector;
    for (std::size_t axis = 0; axis < 3; ++axis)
        vector[axis] = real_from(trimmed(columns.substr(axis * width, width)), meaning);
    return vector;
}

void read_gro_atom(std::string_view line, std::size_t width, Structure& frame) {
    const std::string_view numbers = line.substr(std::min(label_columns, line.size()));
    frame.positions.push_back(vector_in(numbers, width, "a coordinate"));
    if (numbers.size() > 3 * width) {  // GROMACS's tools add atoms without velocities to those that have them
        frame.velocities.resize(frame.positions.size());
        frame.velocities.back() = vector_in(numbers.substr(3 * width), width, "a velocity");
    }
    Residue residue{std::string(trimmed(line.substr(5, 5))), parse_integer(trimmed(line.substr(0, 5))).value_or(0), {}};
    std::vector<Residue>& residues = frame.labels.residues;
    if (residues.empty() || residues.back().number != residue.number || residues.back().name != residue.name)
        residues.push_back(std::move(residue));
    frame.labels.atoms.push_back(
        {std::string(trimmed(line.substr(10, 5))), static_cast<std::uint32_t>(residues.size() - 1)});
}

/// The diagonal, and then perhaps ay, az, bx, bz, cx and cy. All zeros mean no box.
Box read_gro_box(const Words& words) {
    if (words.size() != 3 && words.size() != 9)
        throw LineFault("the box after the atoms needs 3 or 9 numbers; is the number of atoms in line 2 right?");
    std::array<double, 9> n{};
    for (std::size_t k = 0; k < words.size(); ++k) n.at(k) = real_from(words[k], "a number of the box");
    const Mat3 vectors{Vec3{n[0], n[3], n[4]}, Vec3{n[5], n[1], n[6]}, Vec3{n[7], n[8], n[2]}};
    if (vectors == Mat3{}) return {};
    if (!spans_volume(vectors)) throw LineFault("this box has no volume");
    return {vectors, {true, true, true}};
}

}  // namespace

Structure read_gro(const std::filesystem::path& path) {
    TextFile file(path);
    try {
        if (!file.next_line() || !file.next_line())
            throw LineFault("a .gro file needs a title, and then the number of atoms");
        const std::int64_t count = integer_from(trimmed(file.line()), "the number of atoms");
        if (count < 1) throw LineFault("there must be at least one atom");
        Structure frame;
        std::size_t width = 0;
        for (std::int64_t atom = 0; atom < count; ++atom) {
            if (!file.next_line()) throw LineFault("the file ends after {} of its {} atoms", atom, count);
            if (atom == 0) width = width_of_numbers(file.line());
            read_gro_atom(trimmed_right(file.line()), width, frame);
        }
        if (!frame.velocities.empty()) frame.velocities.resize(frame.positions.size());
        if (!file.next_words()) throw LineFault("the file ends without its box");
        frame.box = read_gro_box(file.words());
        if (file.next_words())
            frame.notes.push_back(file.place().say("only the first frame is used; more follows here"));
        return frame;
    } catch (const LineFault& fault) {
        file.place().fail(fault.what());
    }
}

std::vector<IndexGroup> read_index_groups(const std::filesystem::path& path, std::size_t atoms) {
    TextFile file(path);
    std::vector<IndexGroup> groups;
    while (file.next_line()) {
        const std::string_view line = trimmed(file.line().substr(0, file.line().find(';')));
        if (line.starts_with('[') && line.ends_with(']')) {
            groups.push_back({std::string(trimmed(line.substr(1, line.size() - 2))), {}});
            continue;
        }
        for (const std::string_view word : split_words(line)) {
            if (groups.empty())
                file.place().fail("an index file must start with the name of a group, as in [ Protein ]");
            const std::int64_t number = parse_integer(word).value_or(0);
            if (number < 1 || static_cast<std::size_t>(number) > atoms)
                file.place().fail(fmt::format("{} is not the number of an atom, from 1 to {}", quote(word), atoms));
            groups.back().ids.push_back(static_cast<std::uint32_t>(number - 1));
        }
    }
    if (groups.empty()) Place{path.string()}.fail("this index file has no groups");
    return groups;
}

}  // namespace quadrel::md
