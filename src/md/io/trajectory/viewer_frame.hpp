#pragma once

#include <vector>

#include "md/model/wrapping.hpp"

namespace quadrel::md {

/// A configuration as DCD and PDB files hold it, in angstroms.
///
/// These formats keep only a cell's lengths and angles, and readers take a along x and b in the xy plane. So the
/// atoms are wrapped into the cell and turned into that frame. A left-handed cell has one vector reversed: it spans
/// the same lattice, and nothing is mirrored. A box with no periodic axis has no cell, and is not turned.
struct ViewerFrame {
    ViewerFrame(const Wrapping& wrapping, Box box, std::vector<Vec3> unwrapped, double angstrom);

    std::vector<Vec3> positions;
    bool has_cell;
    Vec3 lengths;  ///< of a, b and c
    Vec3 cosines;  ///< of alpha, beta and gamma
};

}  // namespace quadrel::md
