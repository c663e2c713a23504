// OpenMM's and Amber's terms are non-periodic unless they say otherwise: they measure between unwrapped positions, and
// may be longer than half the box. But files often have molecules that are split across the faces of the box, which
// are meant to be whole. These functions tell the two apart.
#pragma once

#include <vector>

#include "md/io/common/structure.hpp"

namespace quadrel::md {

/// For a structure that has just got its positions. Sets `Topology::laps`, which make its split molecules whole.
/// Non-periodic terms that stiff bonds keep far under half the box become `Imaging::nearest`, which gives them the same
/// value at less cost: in a protein, that is all of them. Notes and refusals are said at `source`.
void choose_imaging(Structure& structure, const Place& source);

/// Once the box is final. If no axis is periodic, non-periodic terms are the same as `Imaging::nearest`.
void drop_imaging_in_open_space(Structure& structure);

/// Moves atoms by whole box vectors so that no bond crosses a face, but for non-periodic ones, which keep their
/// lengths.
void make_molecules_whole(Structure& structure);

/// For positions that replace those of a running system, and may be split otherwise than the input's were. Moves atoms
/// by whole box vectors so that `topology.laps` make their molecules whole. With no non-periodic terms, none moves.
void fit_to_laps(const Topology& topology, const Box& box, std::vector<Vec3>& positions);

}  // namespace quadrel::md
