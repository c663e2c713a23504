#include "md/model/complexes.hpp"

#include <numeric>
#include <random>

#include "bead_chains.hpp"
#include "support/input_matchers.hpp"

namespace quadrel::md {
namespace {

using quadrel::testing::BeadChains;
using quadrel::testing::IsAt;
using ::testing::ElementsAre;

std::vector<Complex> gather_all(BeadChains& chains, double contact_distance = 1.5) {
    const Molecules molecules(chains.system.topology, chains.system.size());
    std::vector<std::uint32_t> all(molecules.size());
    std::iota(all.begin(), all.end(), 0);
    molecules.make_whole(chains.system.box, chains.positions);
    return gather_complexes(molecules, all, chains.system.box, contact_distance, chains.positions);
}

TEST(Complexes, JoinMoleculesThroughFacesAndLeaveTheFirstInPlace) {
    BeadChains chains;
    chains.add({19.5, 5, 5}, 3);
    const std::size_t far = chains.add({10, 5, 5}, 3);
    const std::size_t second = chains.add({0.5, 45, -15}, 3);
    const std::size_t third = chains.add({-38.5, 5, 5}, 3);
    const std::vector<Complex> complexes = gather_all(chains);
    ASSERT_EQ(complexes.size(), 2);
    EXPECT_THAT(complexes[0].molecules, ElementsAre(0, 2, 3));
    EXPECT_TRUE(complexes[0].is_finite());
    EXPECT_THAT(chains.positions[0], IsAt(19.5, 5, 5));
    EXPECT_THAT(chains.positions[second], IsAt(20.5, 5, 5));
    EXPECT_THAT(chains.positions[third], IsAt(21.5, 5, 5));
    EXPECT_THAT(chains.positions[far], IsAt(10, 5, 5));
}

TEST(Complexes, KnowAlongWhichVectorsTheyReachTheirOwnImage) {
    BeadChains fibre;
    fibre.add({1, 1, 0}, 20);
    EXPECT_THAT(gather_all(fibre).at(0).percolates, ElementsAre(false, false, true));

    BeadChains rod;  // longer than half the box, which nearest images alone would take for a fibre
    rod.add({1, 1, 0}, 9);
    rod.add({1, 1, 9}, 9);
    EXPECT_TRUE(gather_all(rod).at(0).is_finite());

    BeadChains membrane;
    membrane.add_layer(3, 4);
    EXPECT_THAT(gather_all(membrane).at(0).percolates, ElementsAre(true, true, false));
    membrane.system.box.periodic[0] = false;
    EXPECT_THAT(gather_all(membrane).at(0).percolates, ElementsAre(false, true, false));
}

TEST(Complexes, HoldEveryContactThatAllPairsShowInASkewedBox) {
    BeadChains chains;
    chains.system.box.vectors = {Vec3{20, 0, 0}, Vec3{9, 18, 0}, Vec3{-8, 7, 17}};
    std::mt19937 dice(1);
    std::uniform_real_distribution<double> anywhere(-60, 60);
    for (int chain = 0; chain < 200; ++chain) chains.add({anywhere(dice), anywhere(dice), anywhere(dice)}, 2);
    const std::vector<Complex> complexes = gather_all(chains);

    std::vector<std::size_t> label(200);  // becomes the lowest molecule that contacts lead to
    std::iota(label.begin(), label.end(), 0);
    const Images images(chains.system.box);
    for (int pass = 0; pass < 20; ++pass) {
        for (std::size_t i = 0; i < 400; ++i) {
            for (std::size_t j = 0; j < i; ++j) {
                const Vec3 separation = chains.positions[i] - chains.positions[j];
                if (norm(images.nearest(separation)) >= 1.5) continue;
                ASSERT_LT(norm(separation), 1.5);
                label[i / 2] = label[j / 2] = std::min(label[i / 2], label[j / 2]);
            }
        }
    }
    EXPECT_LT(complexes.size(), 150);
    for (const Complex& complex : complexes) {
        for (const std::uint32_t molecule : complex.molecules) EXPECT_EQ(label[molecule], complex.molecules[0]);
    }
}

}  // namespace
}  // namespace quadrel::md
