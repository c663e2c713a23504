#include "md/model/wrapping.hpp"

#include "bead_chains.hpp"
#include "support/input_matchers.hpp"

namespace quadrel::md {
namespace {

using quadrel::testing::BeadChains;
using quadrel::testing::IsAt;

std::vector<Vec3> wrapped(const BeadChains& chains, Vec3 shift = {}) {
    std::vector<Vec3> positions = chains.positions;
    for (Vec3& position : positions) position += shift;
    Wrapping(chains.system).apply(chains.system.box, positions);
    return positions;
}

TEST(Wrapping, AComplexCrossesAFaceAsOneWithItsIon) {
    BeadChains chains;
    chains.add({0, 5, 5}, 6);
    const std::size_t partner = chains.add({22, 5, 5}, 4);
    const std::size_t ion = chains.add({-21, 5, 5}, 1);
    for (int step = -50; step < 50; ++step) {
        const std::vector<Vec3> positions = wrapped(chains, {0.5 * step, 0, 0});
        EXPECT_THAT(positions[partner] - positions[0], IsAt(2, 0, 0));
        EXPECT_THAT(positions[ion] - positions[0], IsAt(-1, 0, 0));
        EXPECT_NEAR(positions[0].x + 7.0 / 11, 10, 10);  // the mean of all
    }
}

TEST(Wrapping, PiecesCutNoMoleculeAndAComplexMaySpanThem) {
    BeadChains chains;
    chains.add({0, 5, 5}, 6);
    for (double x = 0; chains.positions.size() < 2 * atoms_in_piece + 100; x += 0.37) chains.add({x, -x, 5}, 3);
    const std::size_t partner = chains.add({22, 5, 5}, 4);
    const Wrapping wrapping(chains.system);
    const PositionSource source =
        wrapping.wrapped(chains.system.box, [&](IdRange ids) { return piece_of(chains.positions, ids); });
    std::vector<Vec3> joined;
    for (const IdRange ids : wrapping.pieces()) {
        EXPECT_EQ(ids.first % 3, 0);
        EXPECT_LT(ids.size(), atoms_in_piece + 3);
        std::ranges::copy(source(ids), std::back_inserter(joined));
    }
    ASSERT_TRUE(joined == wrapped(chains));
    EXPECT_THAT(joined[partner] - joined[0], IsAt(2, 0, 0));
}

TEST(Wrapping, SolventFreeIonsAndDistantSolutesGoByThemselves) {
    BeadChains chains;
    chains.add({0.5, 5, 5}, 6);
    const std::size_t distant = chains.add({-3, 5, 5}, 6);
    const std::size_t ions = chains.add({-0.5, 15, 15}, 1);
    chains.add({0.5, 15, 15}, 1);
    const std::size_t solvent = chains.add({-0.5, 5, 5}, 3);
    chains.add_layer(10, 3);
    const std::vector<Vec3> positions = wrapped(chains);
    EXPECT_THAT(positions[0], IsAt(0.5, 5, 5));
    EXPECT_THAT(positions[distant], IsAt(17, 5, 5));
    EXPECT_THAT(positions[ions], IsAt(19.5, 15, 15));
    EXPECT_THAT(positions[ions + 1], IsAt(0.5, 15, 15));
    EXPECT_THAT(positions[solvent], IsAt(19.5, 5, 5));
}

TEST(Wrapping, AMembraneKeepsItsLeafletsAndTheDimerInIt) {
    BeadChains chains;
    chains.system.box = Box::orthorhombic({20, 20, 200});
    chains.add({-1, 5, -10}, 30);
    const std::size_t partner = chains.add({20.5, 5, -10}, 30);
    const std::size_t lipids = chains.system.size();
    chains.add_layer(1, 25);
    chains.add_layer(176, 25);
    const std::vector<Vec3> positions = wrapped(chains, {0, 7, 0});
    EXPECT_THAT(positions[0], IsAt(19, 12, -10));
    EXPECT_THAT(positions[partner], IsAt(20.5, 12, -10));
    for (std::size_t id = lipids; id < positions.size(); ++id) {
        ASSERT_NEAR(positions[id].x, 10, 10);
        ASSERT_NEAR(positions[id].y, 10, 10);
        ASSERT_NEAR(positions[id].z, 0.5, 25);
    }
}

TEST(Wrapping, TheChainsOfAMeltAreItsSolvent) {
    BeadChains chains;
    chains.system.box = Box::orthorhombic({20, 20, 30});
    chains.add({1, 1, 0}, 5);
    chains.add_layer(-20, 25);
    const Wrapping wrapping(chains.system);
    EXPECT_FALSE(wrapping.is_solvent(0));
    EXPECT_TRUE(wrapping.is_solvent(1));
    EXPECT_THAT(wrapped(chains)[5], IsAt(0.5, 0.5, 10));
}

TEST(Wrapping, AComplexInATightBoxKeepsItsCloseContacts) {
    BeadChains chains;
    chains.add({5, 5, -10}, 9);
    const std::size_t partner = chains.add({5, 5, -1}, 10);  // its end is 2 from the next image
    const std::vector<Vec3> positions = wrapped(chains);
    EXPECT_THAT(positions[partner] - positions[0], IsAt(0, 0, 9));
}

}  // namespace
}  // namespace quadrel::md
