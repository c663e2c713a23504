#include "md/io/pdb/cell.hpp"

#include "md/io/common/cell.hpp"
#include "md/io/pdb/columns.hpp"

namespace quadrel::md {
namespace {

constexpr std::array<PdbField, 3> cell_lengths{{{7, 15}, {16, 24}, {25, 33}}};
constexpr std::array<PdbField, 3> cell_angles{{{34, 40}, {41, 47}, {48, 54}}};
constexpr PdbField space_group_field{56, 66};

// Of SCALEn and MTRIXn.
constexpr std::array<PdbField, 3> matrix_row{{{11, 20}, {21, 30}, {31, 40}}};
constexpr PdbField translation_field{46, 55};
constexpr PdbField copy_is_given{60, 60};

/// SCALE has six decimals, which leaves a cell of 1,000 Å uncertain by a part in 2,000.
constexpr double scale_round_off = 2e-3;

/// Whether this Hermann-Mauguin symbol has more symmetry than the lattice's own. Programs that simulate write "P 1".
bool has_symmetry(std::string_view symbol) {
    std::string letters = lower_case(symbol);
    std::erase_if(letters, is_blank);
    const bool is_symbol = letters.size() > 1 && std::string_view("pabcfihr").find(letters[0]) != std::string::npos;
    return is_symbol && (letters[0] != 'p' || letters.find_first_not_of('1', 1) != std::string::npos);
}

}  // namespace

void PdbCell::read(std::string_view record, std::string_view line, const Place& place) {
    if (record == "cryst1") {
        const Vec3 lengths = read_pdb_vector(line, cell_lengths, "a length of the cell", place);
        if (lengths == Vec3{1, 1, 1}) return;  // the format's way to say that there is none
        box_ = box_of_cell(unit_ * lengths, read_pdb_vector(line, cell_angles, "an angle of the cell", place), place);
        space_group_.reset();
        if (box_.has_cell() && has_symmetry(space_group_field.in(line))) {
            space_group_ = {std::string(space_group_field.in(line)), place};
        }
        return;
    }
    if (record.size() != 6 || record[5] < '1' || record[5] > '3') return;
    const auto axis = static_cast<std::size_t>(record[5] - '1');
    const double shift = parse_real(translation_field.in(line)).value_or(0);
    if (record.starts_with("scale")) {
        scale_[axis] = read_pdb_vector(line, matrix_row, "a number of the matrix", place);
        shift_[axis] = shift;
    } else if (record.starts_with("mtrix") && copy_is_given.in(line).empty() && !missing_copy_) {
        Vec3 change = read_pdb_vector(line, matrix_row, "a number of the matrix", place);
        change[axis] -= 1;
        if (change != Vec3{} || shift != 0) missing_copy_ = place;
    }
}

void PdbCell::require_whole_cell() const {
    if (space_group_) {
        space_group_->place.refuse(
            fmt::format("crystal symmetry (the space group {})", quote(space_group_->value)),
            "write all atoms of the cell, with P 1 here; or delete this record to simulate these atoms with no box");
    }
    if (missing_copy_) {
        missing_copy_->refuse("making atoms from an MTRIX record",
                              "write all copies out, or delete these records to simulate the atoms that are listed");
    }
}

void PdbCell::apply(Structure& frame) const {
    if (space_group_) {
        frame.notes.push_back(space_group_->place.say(
            fmt::format("the cell is not used: it is that of a crystal in {}, of which the file holds only a part",
                        quote(space_group_->value))));
        return;
    }
    frame.box = box_;
    if (box_.has_cell() && spans_volume(scale_)) turn_as_scaled(frame);
}

/// CRYST1 has only lengths and angles, and SCALE says how the cell lies: nearly always with a along x and b in the xy
/// plane. One that describes another cell has been left behind by a program that changed the box, and is not used.
void PdbCell::turn_as_scaled(Structure& frame) const {
    const Mat3 scaled = reciprocal(scale_);
    const Vec3 x = scaled[0] / norm(scaled[0]);
    const Vec3 z = cross(scaled[0], scaled[1]) / norm(cross(scaled[0], scaled[1]));
    const Mat3 axes{x, cross(z, x), z};

    Mat3 turned;
    bool is_turned = false;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const Vec3 usual = box_.vectors[axis];
        turned[axis] = combine(axes, usual);
        if (norm(turned[axis] - unit_ * scaled[axis]) > scale_round_off * norm(usual)) return;
        is_turned = is_turned || norm(turned[axis] - usual) > scale_round_off * norm(usual);
    }
    if (is_turned) frame.box.vectors = turned;
    frame.corner = Vec3{} - combine(frame.box.vectors, shift_);
}

}  // namespace quadrel::md
