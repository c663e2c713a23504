// Restraints under a change of the box.
#include "md/physics/bonded/restraints.hpp"

#include <gtest/gtest.h>

#include "md/model/bead_chains.hpp"

namespace quadrel::md {
namespace {

using quadrel::testing::BeadChains;

constexpr Vec3 factors{0.9, 0.8, 0.7};

/// Restrains every bead where a file that wraps atoms has it, and shrinks the box.
class Shrunk {
public:
    explicit Shrunk(const BeadChains& chains) : box_(Box::orthorhombic(20 * factors)) {
        std::vector<Vec3> wrapped;
        for (const Vec3& position : chains.positions) {
            wrapped.push_back(Images(chains.system.box).wrap(position));
            restraints_.push_back({{static_cast<std::uint32_t>(restraints_.size())}, 1, wrapped.back()});
        }
        find_rigid_bodies(chains.system, chains.system.box, wrapped, restraints_);
        follow_box(chains.system.box, box_, restraints_);
    }

    void expect_way(std::size_t from, std::size_t to, Vec3 way) const {
        EXPECT_LT(norm(Images(box_).nearest(restraints_[to].position - restraints_[from].position - way)), 1e-12)
            << "from " << from << " to " << to;
    }

    void expect_at(std::size_t id, Vec3 place) const {
        EXPECT_LT(norm(Images(box_).nearest(restraints_[id].position - place)), 1e-12) << id;
    }

private:
    Box box_;
    std::vector<Restraint> restraints_;
};

TEST(Restraints, AMoleculeKeepsItsShapeAndItsCentreFollowsTheBox) {
    BeadChains chains;
    const std::size_t inside = chains.add({5, 5, 5}, 5);
    const std::size_t split = chains.add({10, 10, 17}, 5);
    const std::size_t alone = chains.add({15, 5, 10}, 1);
    const Shrunk shrunk(chains);
    shrunk.expect_way(inside, inside + 4, {0, 0, 4});
    shrunk.expect_way(split, split + 4, {0, 0, 4});
    shrunk.expect_at(inside + 2, {4.5, 4, 4.9});
    shrunk.expect_at(split + 2, {9, 8, 13.3});
    shrunk.expect_at(alone, {13.5, 4, 7});
}

TEST(Restraints, MoleculesInContactAreOneBodyAcrossAFaceToo) {
    BeadChains chains;
    const std::size_t first = chains.add({19.5, 5, 5}, 5);
    const std::size_t second = chains.add({0.7, 5, 7}, 5);
    Shrunk(chains).expect_way(first, second, {1.2, 0, 2});
}

TEST(Restraints, AMembraneFollowsTheBoxInItsPlaneAndKeepsItsThickness) {
    BeadChains chains;
    chains.add_layer(17, 3);
    chains.add_layer(0, 3);
    const Shrunk shrunk(chains);
    for (std::size_t chain = 1; chain < 20; ++chain) shrunk.expect_way(3 * (chain - 1), 3 * chain, {0, 0.8, 0});
    shrunk.expect_way(0, 60, {0.9, 0, 0});
    shrunk.expect_way(0, 1202, {0, 0, 5});
}

TEST(Restraints, AChainThatIsBondedRoundTheBoxFollowsItAlongItsLength) {
    BeadChains chains;
    chains.add({5, 5, 0.5}, 20);
    chains.system.topology.bonds.push_back({{19, 0}, 1, 1});
    const std::size_t ligand = chains.add({6, 5, 3.5}, 1);
    const Shrunk shrunk(chains);
    for (std::size_t bead = 0; bead < 20; ++bead) shrunk.expect_way(bead, (bead + 1) % 20, {0, 0, 0.7});
    shrunk.expect_way(3, ligand, {1, 0, 0});
}

TEST(Restraints, MacromoleculesInARestrainedMembraneStayOneRigidComplex) {
    BeadChains chains;
    chains.add_layer(5, 2);
    std::vector<std::size_t> firsts;
    for (const double x : {5.0, 11.0}) {  // two blocks of 6 x 6 x 9 beads that touch, each bonded into one molecule
        firsts.push_back(chains.system.size());
        for (int row = 0; row < 6; ++row) {
            for (int column = 0; column < 6; ++column) {
                const auto id = static_cast<std::uint32_t>(chains.add({x + row, 5.0 + column, 7}, 9));
                if (id > firsts.back()) chains.system.topology.bonds.push_back({{id - 9, id}, 1, 1});
            }
        }
    }
    const Shrunk shrunk(chains);
    shrunk.expect_way(firsts[0], firsts[1] + 323, {11, 5, 8});
    shrunk.expect_way(0, 2, {0, 0.8, 0});
}

}  // namespace
}  // namespace quadrel::md
