// Terms that do not take the nearest image in the system's box, on every device.

#include "md/engine/engine_fixture.hpp"
#include "support/molecules.hpp"

namespace quadrel::md::testing {
namespace {

const Box tilted_box{{Vec3{2.2, 0, 0}, Vec3{0.5, 2.1, 0}, Vec3{-0.4, 0.3, 2.3}}, {true, true, true}};

/// Moves each atom but the virtual sites by whole vectors of `box`, and returns by how many of each.
std::vector<Vec3> scatter_over_images(Sample& sample, const Box& box) {
    const std::vector<bool> is_site = sample.system.topology.site_flags(sample.system.size());
    std::vector<Vec3> laps(sample.system.size());
    for (std::size_t id = 0; id < laps.size(); ++id) {
        const auto lap = [&](std::size_t period) { return static_cast<double>(id % period) - 1; };
        if (!is_site[id]) laps[id] = {lap(2), lap(3), lap(5)};
    }
    for (const VirtualSite& site : sample.system.topology.sites) laps[site.atoms[0]] = laps[site.atoms[1]];
    for (std::size_t id = 0; id < laps.size(); ++id) sample.state.positions[id] += combine(box.vectors, laps[id]);
    return laps;
}

class LongTerms : public EngineTest {};
ON_EVERY_ENGINE(LongTerms);

TEST_P(LongTerms, NonPeriodicTermsOfWholeMoleculesAreThoseOfNearestImages) {
    const Sample plain = mixed_molecules(tilted_box, {.coulomb = CoulombMethod::pme, .restraints = true});
    Sample split = plain;
    Topology& topology = split.system.topology;
    topology.laps = scatter_over_images(split, tilted_box);
    Topology::for_each_imaged_term(topology, [](auto& term) { term.imaging = Imaging::none; });
    topology.non_periodic_exclusions = topology.exclusions;
    expect_reference_forces(split);

    std::vector<double> energies;
    for (const Sample& sample : {plain, split}) {
        const auto engine = engine_for(sample);
        engine->set_dynamics(verlet(0.001));
        engine->advance(20);
        engine->scale_box({1.01, 1.01, 0.99});
        engine->advance(20);
        energies.push_back(engine->measure().bonded.total());
    }
    EXPECT_NEAR(energies[1], energies[0], (is_mixed() ? 1e-4 : 1e-8) * std::abs(energies[0]));
}

TEST_P(LongTerms, TermsBeyondHalfTheBoxMatchTheReferenceAsTheyMove) {
    Sample sample = waters(tilted_box, {.coulomb = CoulombMethod::pme});
    Topology& topology = sample.system.topology;
    const auto last = static_cast<std::uint32_t>(sample.system.size() - 3);
    for (std::uint32_t id = last; id < last + 3; ++id) sample.state.positions[id] += 2 * tilted_box.vectors[0];
    topology.bonds.push_back({{0, last}, 20, 3, Imaging::none});
    topology.angles.push_back({{30, 0, last}, 50, 1, Imaging::none});
    topology.torsions.push_back({{60, 30, 0, last}, 5, 2, 0.3, Imaging::none});
    topology.restraints.push_back({{last}, 3, {0.1, 0.2, 0.3}, Imaging::none});
    topology.non_periodic_exclusions = {{1, last + 1}};
    topology.exclusions.push_back({1, last + 1});
    sort_and_drop_repeats(topology.exclusions);

    const auto engine = engine_for(sample);
    const auto reference = make_reference_engine(sample.system, sample.state);
    const double length = norm(sample.state.positions[last] - sample.state.positions[0]);
    ASSERT_GT(length, 3);
    EXPECT_NEAR(engine->measure().bonded.bond, 10 * (length - 3) * (length - 3), 1e-9);
    for (Engine* each : {engine.get(), reference.get()}) {
        each->set_dynamics(verlet(0.001));
        each->advance(10);
    }
    EXPECT_LT(largest_difference(engine->state().positions, reference->state().positions), 1e-4);
    expect_reference_forces(*engine, sample.system);
}

TEST_P(LongTerms, TermsMayHaveABoxOfTheirOwnInOpenSpace) {
    Sample sample = mixed_molecules({}, {.coulomb = CoulombMethod::plain, .cutoff = no_cutoff});
    const double bond_energy = engine_for(sample)->measure().bonded.bond;
    Topology& topology = sample.system.topology;
    const auto last = static_cast<std::uint32_t>(sample.system.size() - 1);
    const Vec3 way = sample.state.positions[last] - sample.state.positions[0];
    topology.own_box = Box::orthorhombic(0.4 * norm(way) * Vec3{1, 1, 1});
    topology.bonds.push_back({{0, last}, 100, 0, Imaging::own_box});

    const Vec3 nearest = Images(topology.own_box).nearest(way);
    EXPECT_NEAR(engine_for(sample)->measure().bonded.bond, bond_energy + 50 * dot(nearest, nearest), 1e-9);
    expect_reference_forces(sample);
}

}  // namespace
}  // namespace quadrel::md::testing
