// A solute that is being decoupled. tests/cli/test_alchemy.py has its energies against OpenMM's.
#include "md/engine/engine_fixture.hpp"
#include "md/model/molecules.hpp"
#include "support/molecules.hpp"

namespace quadrel::md::testing {
namespace {

const std::vector<Couplings> path{{1, 1}, {0.4, 1}, {0, 0.7}, {0, 0}};

/// The solute is the two largest molecules, which have pairs within and between them.
Sample with_solute(Sample sample, std::size_t state) {
    const md::Molecules molecules(sample.system.topology, sample.system.size());
    molecules.make_whole(sample.system.box, sample.state.positions);
    std::vector<std::span<const std::uint32_t>> all;
    for (std::size_t molecule = 0; molecule < molecules.size(); ++molecule) all.push_back(molecules.atoms_of(molecule));
    std::ranges::stable_sort(all, std::greater{}, [](const auto& atoms) { return atoms.size(); });
    std::vector<std::uint32_t> solute(all[0].begin(), all[0].end());
    solute.insert(solute.end(), all[1].begin(), all[1].end());
    std::ranges::sort(solute);
    sample.system.alchemy = {solute, path, state};
    return sample;
}

std::vector<Sample> solvents() {
    const Box slanted{{{{2.4, 0, 0}, {0.5, 2.4, 0}, {-0.4, 0.6, 3.2}}}, {true, true, true}};
    std::vector samples{mixed_molecules(slanted, {.coulomb = CoulombMethod::pme}), mixed_molecules(slanted),
                        mixed_molecules({}, {.coulomb = CoulombMethod::plain, .cutoff = no_cutoff})};
    samples[0].system.force_field.coulomb.tolerance = 1e-6;
    samples[1].system.force_field.coulomb.reacts_to_all = true;
    samples[1].system.force_field.shift = false;
    samples[1].system.force_field.switch_distance = 0.7;
    samples[1].system.force_field.switch_shape = SwitchShape::charmm_force;
    return samples;
}

class Solutes : public EngineTest {};
ON_EVERY_ENGINE(Solutes);

TEST_P(Solutes, HaveTheReferencesForcesAndObservationsInEveryState) {
    for (const Sample& solvent : solvents()) {
        const Sample coupled = with_solute(solvent, 0);
        const std::vector<double> expected =
            make_reference_engine(coupled.system, coupled.state)->observe(alchemy_observer, 0).back().values;
        for (std::size_t state = 1; state < path.size(); ++state) {
            const Sample sample = with_solute(solvent, state);
            const auto engine = engine_for(sample);
            const std::vector<double> found = engine->observe(alchemy_observer, 0).back().values;
            for (std::size_t k = 0; k < expected.size(); ++k)
                EXPECT_NEAR(found.at(k), expected[k], k < 2 && has_mesh(sample.system) ? 5e-3 : 1e-8) << k;
            expect_reference_forces(*engine, sample.system);
        }
    }
}

TEST_P(Solutes, SamplesOnTheWayHaveTheBitsOfObservationsAtAStop) {
    for (const Sample& solvent : solvents()) {
        Sample sample = with_solute(solvent, 2);
        sample.system.alchemy->sample_every = 3;
        const auto stopping = engine_for(sample);
        const auto going = engine_for(sample);
        stopping->set_dynamics(verlet(0.0005));
        going->set_dynamics(verlet(0.0005));
        going->advance(13);

        const std::vector<Observation> found = going->observe(alchemy_observer, 3);
        ASSERT_EQ(found.size(), 4);
        for (std::size_t k = 0; const std::int64_t step : {6, 9, 12, 13}) {
            stopping->advance(step - stopping->step());
            EXPECT_EQ(found[k].step, step);
            EXPECT_EQ(found[k++].values, stopping->observe(alchemy_observer, step).back().values) << step;
        }
    }
}

TEST_P(Solutes, AtFullCouplingAreThePlainSystem) {
    const Sample sample = with_solute(solvents().front(), 0);
    System plain = sample.system;
    plain.alchemy.reset();
    const auto engine = engine_for(sample);
    engine->set_dynamics(verlet(0.0005));
    engine->advance(20);
    expect_reference_forces(*engine, plain);
}

TEST_P(Solutes, ConserveEnergyWithASoftCoreThatHoldsAnotherAtom) {
    Sample sample = waters(Box::orthorhombic({1.9, 1.9, 1.9}), {.cutoff = 0.8});
    sample.system.force_field.shift = false;
    sample.system.force_field.switch_distance = 0.7;
    const Vec3 way = sample.state.positions[3] - sample.state.positions[0] + Vec3{0.002, 0, 0};
    for (const std::size_t id : {0, 1, 2}) sample.state.positions[id] += way;
    sample.system.alchemy = {{0, 1, 2}, {{0, 0.6}}};
    const auto engine = engine_for(sample);
    expect_reference_forces(*engine, sample.system);
    engine->set_dynamics(verlet(0.0002));
    const double start = total_energy(*engine);
    engine->advance(200);
    EXPECT_NEAR(total_energy(*engine), start, 1e-3 * engine->measure().kinetic);
}

}  // namespace
}  // namespace quadrel::md::testing
