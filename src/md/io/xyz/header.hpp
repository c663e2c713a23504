#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/place.hpp"
#include "md/model/box.hpp"

namespace quadrel::md {

/// A name of `Properties`, in lower case, and the words that it takes of an atom's line.
struct XyzProperty {
    std::string name;
    std::size_t first_word;
    std::size_t width;
};

/// The word of an atom's line at which each property starts.
struct XyzColumns {
    std::optional<std::size_t> species;   ///< always there
    std::optional<std::size_t> position;  ///< always there
    std::optional<std::size_t> velocity;
    std::optional<std::size_t> momentum;
    std::optional<std::size_t> spin;
    std::optional<std::size_t> mass;
    std::optional<std::size_t> charge;
    std::optional<std::size_t> diameter;
    std::optional<std::size_t> radius;
    std::optional<std::size_t> id;
    std::string velocity_name;
    std::vector<XyzProperty> masks;        ///< flags that tell which atoms move
    std::vector<XyzProperty> unsupported;  ///< those that change the forces, unless they are all zero
    std::size_t count = 0;
    bool declared = false;  ///< by `Properties`; a plain file may have more columns than `count`
    std::vector<std::string> unused;
};

/// What the second line of a frame says, in the file's own units.
struct XyzHeader {
    Box box;      ///< a row may be zero along an axis that is not periodic
    Vec3 origin;  ///< the corner at which the box's vectors start
    XyzColumns columns;

    // What tells the units.
    std::string units;       ///< the value of such a key, in lower case
    double temperature = 0;  ///< zero if none is stated
    bool is_from_lammps = false;
};

/// T or F, in any of the format's spellings.
std::optional<bool> parse_xyz_flag(std::string_view word);

/// Any line with no `Lattice`, `pbc` or `Properties` is the title of a plain XYZ file. Throws InputError if it gives
/// a box in the way of some other program.
XyzHeader parse_xyz_header(std::string_view line, const Place& place);

}  // namespace quadrel::md
