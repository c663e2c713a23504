// CHARMM's coordinate card file: lines of title that start with a star, the number of atoms, and a line of fixed
// columns for each atom.
#include "base/text_file.hpp"
#include "md/io/charmm/parameters.hpp"
#include "md/io/charmm/reader.hpp"

namespace quadrel::md {

namespace {

/// The widths of the atom's and the residue's number, of their two names with the blanks before them, and of a
/// coordinate.
struct CardColumns {
    std::size_t number, name, coordinate;
};

constexpr CardColumns standard_card{5, 5, 10};
constexpr CardColumns extended_card{10, 10, 20};

/// CHARMM writes this for an atom that has not been placed.
constexpr double unplaced = 9999;

void read_card(std::string_view line, const CardColumns& columns, std::string& last_residue, Structure& frame) {
    const std::size_t names = 2 * columns.number;
    const std::size_t numbers = names + 2 * columns.name;
    if (line.size() < numbers + 3 * columns.coordinate)
        throw LineFault("this line ends before its third coordinate; a .crd file has fixed columns");
    Vec3 position;
    for (std::size_t axis = 0; axis < 3; ++axis)
        position[axis] =
            real_from(trimmed(line.substr(numbers + axis * columns.coordinate, columns.coordinate)), "a coordinate");
    if (position.x == unplaced) throw LineFault("this atom has no position, which CHARMM writes as 9999");
    frame.positions.push_back(charmm::angstrom * position);

    Labels& labels = frame.labels;
    const std::string_view residue = line.substr(columns.number, columns.number + columns.name);
    if (std::exchange(last_residue, residue) != residue)
        labels.residues.push_back(
            {std::string(trimmed(residue.substr(columns.number))), std::ssize(labels.residues) + 1, {}});
    labels.atoms.push_back({std::string(trimmed(line.substr(names + columns.name, columns.name))),
                            static_cast<std::uint32_t>(labels.residues.size() - 1)});
}

}  // namespace

Structure read_charmm_coordinates(const std::filesystem::path& path) {
    TextFile file(path);
    try {
        do {
            if (!file.next_words()) throw LineFault("the file ends before the number of atoms");
        } while (file.words()[0].starts_with('*'));
        const std::int64_t count = integer_from(file.words()[0], "the number of atoms");
        const bool is_extended = count > 99'999 || (file.words().size() > 1 && lower_case(file.words()[1]) == "ext");

        // As in CHARMM, a count of zero stands for all that follow.
        Structure frame;
        std::string last_residue;
        while (file.next_words())
            read_card(file.line(), is_extended ? extended_card : standard_card, last_residue, frame);
        if (frame.positions.empty() || (count != 0 && count != std::ssize(frame.positions)))
            throw LineFault("the file has {} atoms, and its count says {}", frame.positions.size(), count);
        return frame;
    } catch (const LineFault& fault) {
        file.place().fail(fault.what());
    }
}

}  // namespace quadrel::md
