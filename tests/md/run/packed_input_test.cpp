#include "md/run/packed_input.hpp"

#include <gtest/gtest.h>

namespace quadrel::md {
namespace {

TEST(PackedInput, EmptiesTheListsAndPutsEverythingBack) {
    System system;
    for (std::uint32_t id = 0; id < 1000; ++id) {
        system.topology.angles.push_back({{id, id + 300, id + 2}, 0.1 * id, 2, Imaging::none});
        system.topology.exclusions.push_back({id, 70'000 - id});
        system.labels.atoms.push_back({std::string(id % 40, 'C'), id / 3, 6});
    }
    system.topology.laps = {{0, -1, 2}};
    system.topology.sites = {VirtualSite::on_triangle({3, 0, 1, 2}, 0.1, 0.1)};
    system.labels.residues = {{"ALA", -5, "", "PROA"}, {"HOH", 1LL << 40, "B"}};
    const System before = system;

    PackedInput packed(system);
    EXPECT_EQ(system.topology.angles.capacity() + system.topology.exclusions.capacity(), 0);
    EXPECT_EQ(system.labels.atoms.capacity(), 0);
    EXPECT_EQ(system.topology.sites.size(), 1);
    packed.unpack();
    packed.unpack();

    const auto angle = [](const HarmonicAngle& a) { return std::tie(a.atoms, a.stiffness, a.angle, a.imaging); };
    const auto atom = [](const AtomLabel& a) { return std::tie(a.name, a.residue, a.atomic_number); };
    const auto residue = [](const Residue& r) { return std::tie(r.name, r.number, r.chain, r.segment); };
    EXPECT_TRUE(std::ranges::equal(system.topology.angles, before.topology.angles, {}, angle, angle));
    EXPECT_TRUE(std::ranges::equal(system.labels.atoms, before.labels.atoms, {}, atom, atom));
    EXPECT_TRUE(std::ranges::equal(system.labels.residues, before.labels.residues, {}, residue, residue));
    EXPECT_EQ(system.topology.exclusions, before.topology.exclusions);
    EXPECT_TRUE(system.topology.laps == before.topology.laps);
}

}  // namespace
}  // namespace quadrel::md
