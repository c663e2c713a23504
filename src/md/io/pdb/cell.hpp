#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "md/io/common/structure.hpp"

namespace quadrel::md {

/// The crystallographic records of a PDB file: CRYST1, SCALEn and MTRIXn.
class PdbCell {
public:
    /// `unit` is an angstrom in the run's units.
    explicit PdbCell(double unit) : unit_(unit) {}

    /// Passes over a line that is no such record. `record` is its name, in lower case.
    void read(std::string_view record, std::string_view line, const Place& place);

    /// Throws InputError if the atoms are only a part of the cell, from which symmetry makes the rest.
    void require_whole_cell() const;

    /// Sets the box and its corner. The cell of a crystal with symmetry is no box to simulate in, and gives a note.
    void apply(Structure& frame) const;

private:
    void turn_as_scaled(Structure& frame) const;

    double unit_;
    Box box_;
    std::optional<Stated<std::string>> space_group_;  ///< unless it is P 1
    std::optional<Place> missing_copy_;               ///< an MTRIX record whose atoms the file leaves out
    Mat3 scale_{};                                    ///< fractional coordinates are scale r + shift, with r in Å
    Vec3 shift_;
};

}  // namespace quadrel::md
