#include "md/input/builders/term_imaging.hpp"

#include <gtest/gtest.h>

#include "md/model/term_geometry.hpp"

namespace quadrel::md {
namespace {

/// Two stiff dimers in a box of 3 nm, the first split across a face. A soft bond of 2 nm joins them.
Structure tethered_dimers() {
    Structure structure;
    structure.box = Box::orthorhombic({3, 3, 3});
    structure.positions = {{2.95, 1, 1}, {0.1, 1, 1}, {0.1, 3, 1}, {0.25, 3, 1}};
    structure.types.resize(4);
    structure.topology.bonds = {
        {{0, 1}, 2e5, 0.15, Imaging::none}, {{2, 3}, 2e5, 0.15, Imaging::none}, {{1, 2}, 100, 2, Imaging::none}};
    structure.topology.angles = {{{0, 1, 2}, 50, 1, Imaging::none}};
    choose_imaging(structure, {});
    return structure;
}

void expect_whole(const Structure& structure) {
    const TermGeometry geometry(structure.topology, structure.box, structure.positions);
    EXPECT_LT(norm(geometry.between(0, 1, Imaging::none) - Vec3{0.15, 0, 0}), 1e-12);
    EXPECT_LT(norm(geometry.between(1, 2, Imaging::none) - Vec3{0, 2, 0}), 1e-12);
}

TEST(TermImaging, OnlyTermsThatMayBeLongStayNonPeriodic) {
    const Structure structure = tethered_dimers();
    EXPECT_EQ(structure.topology.bonds[0].imaging, Imaging::nearest);
    EXPECT_EQ(structure.topology.bonds[2].imaging, Imaging::none);
    EXPECT_EQ(structure.topology.angles[0].imaging, Imaging::none);
    expect_whole(structure);
}

TEST(TermImaging, NewPositionsMayBeSplitOtherwise) {
    Structure structure = tethered_dimers();
    structure.positions = {{-0.05, 1, 1}, {0.1, 1, 1}, {0.1, 3, 1}, {0.25, 0, 1}};
    fit_to_laps(structure.topology, structure.box, structure.positions);
    expect_whole(structure);
}

TEST(TermImaging, MakingMoleculesWholeKeepsALongBondLong) {
    Structure structure = tethered_dimers();
    make_molecules_whole(structure);
    EXPECT_TRUE(structure.topology.laps.empty());
    expect_whole(structure);
}

}  // namespace
}  // namespace quadrel::md
