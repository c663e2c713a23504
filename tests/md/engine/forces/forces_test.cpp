// Forces, energies and the virial against the reference.

#include "md/engine/engine_fixture.hpp"

namespace quadrel::md::testing {
namespace {

class Forces : public EngineTest {};
ON_EVERY_ENGINE(Forces);

/// Tilted, turned and mirrored at random, with some axes open.
Box random_box(Dice& dice) {
    const Vec3 lengths = dice.point(5, 16);
    Box box = Box::orthorhombic(lengths);
    if (dice.chance(0.6)) {
        box.vectors[1].x = dice.between(-0.6, 0.6) * lengths.x;
        box.vectors[2].x = dice.between(-0.6, 0.6) * lengths.x;
        box.vectors[2].y = dice.between(-0.6, 0.6) * lengths.y;
    }
    for (std::uint32_t mirrors = dice.below(3); mirrors > 0; --mirrors) {
        const Vec3 normal = dice.point(-1, 1);
        for (Vec3& vector : box.vectors) vector -= 2 * dot(vector, normal) / dot(normal, normal) * normal;
    }
    for (bool& periodic : box.periodic) periodic = dice.chance(0.85);
    return box;
}

/// Random points no closer than 0.85, some of them several boxes away.
Sample random_fluid(Dice& dice) {
    const Box box = random_box(dice);
    Sample sample = empty_sample(box, std::min(dice.between(1.1, 4.5), box.narrowest_period() / 2));
    const Images images(box);
    const auto tries = static_cast<int>(box.volume() * std::pow(10, dice.between(-2, 0.3))) + 2;
    for (int attempt = 0; attempt < tries; ++attempt) {
        const Vec3 place = combine(box.vectors, dice.chance(0.1) ? dice.point(-2, 3) : dice.point(0, 1));
        const auto clashes = [&](Vec3 other) { return norm(images.nearest(place - other)) < 0.85; };
        if (std::ranges::none_of(sample.state.positions, clashes)) sample.add(place);
    }
    return sample;
}

/// Each pair of types gets its own parameters and cutoff, and each atom its own mass.
void diversify(Sample& sample, std::size_t types, Dice& dice) {
    ForceField& force_field = sample.system.force_field;
    const double cutoff = force_field.range();
    force_field.type_names.resize(types);
    force_field.pairs.resize(types * types);
    for (std::size_t a = 0; a < types; ++a) {
        for (std::size_t b = 0; b <= a; ++b) {
            const double epsilon = a > 0 && dice.chance(0.2) ? 0 : dice.between(0.5, 1.5);
            force_field.set_pair(a, b, {dice.between(0.8, 1.0), epsilon, dice.between(0.85, 1) * cutoff});
        }
    }
    for (std::uint32_t& type : sample.system.types) type = dice.below(types);
    for (double& mass : sample.system.masses) mass = dice.between(1, 3);
}

void charge(Sample& sample, CoulombMethod method, double cutoff, Dice& dice) {
    sample.system.force_field.coulomb = {method, cutoff, 20, 3.5};
    for (double& value : sample.system.charges) value = dice.between(-1, 1);
}

TEST_P(Forces, RandomBoxesDensitiesAndCutoffs) {
    for (std::uint64_t seed = 0; seed < 30; ++seed) {
        SCOPED_TRACE(seed);
        Dice dice(seed);
        Sample sample = random_fluid(dice);
        sample.system.force_field.shift = dice.chance(0.5);
        sample.heat(1);
        expect_reference_forces(sample);
    }
}

TEST_P(Forces, AnyNumberOfTypes) {
    for (const std::size_t types : {2, 3, 8, 9, 16, 17, 60}) {
        SCOPED_TRACE(types);
        Dice dice(types);
        Sample sample = crystal(6, 0.7, 2.5);
        jiggle(sample, 0.15);
        diversify(sample, types, dice);
        sample.system.force_field.shift = true;
        expect_reference_forces(sample);
    }
}

TEST_P(Forces, ChargesTypesAndASwitch) {
    for (std::uint64_t seed = 0; seed < 8; ++seed) {
        SCOPED_TRACE(seed);
        Dice dice(seed);
        Sample sample = random_fluid(dice);
        const double cutoff = sample.system.force_field.range();
        diversify(sample, 3, dice);
        sample.system.force_field.switch_distance = 0.7 * cutoff;
        charge(sample, seed % 2 == 0 ? CoulombMethod::plain : CoulombMethod::reaction_field, 0.95 * cutoff, dice);
        expect_reference_forces(sample);
    }
}

TEST_P(Forces, ChargesAlone) {
    Dice dice(1);
    Sample sample = crystal(6, 0.7, 2.5);
    jiggle(sample, 0.15);
    sample.system.force_field.pairs[0].epsilon = 0;
    charge(sample, CoulombMethod::reaction_field, 3.1, dice);
    expect_reference_forces(sample);
}

TEST_P(Forces, EveryPairCountsWithNoCutoff) {
    Dice dice(1);
    Sample sample = droplet(4, no_cutoff);
    diversify(sample, 3, dice);
    sample.system.force_field.shift = true;
    charge(sample, CoulombMethod::plain, no_cutoff, dice);
    expect_reference_forces(sample);
}

TEST_P(Forces, ACutoffFarBeyondTheSystem) {
    expect_reference_forces(droplet(3, 1e7));
}

TEST_P(Forces, TwoAtomsAcrossAFace) {
    Sample sample = empty_sample(Box::orthorhombic({6.2, 6.2, 6.2}), 3.1);
    sample.add({-8.2, 0, 6.2});
    sample.add({4.2, 5.2, 0});
    const auto engine = engine_for(sample);
    EXPECT_NEAR(engine->forces()[0].y, 24, 24 * tolerance());  // at r = sigma, f = 24 epsilon / sigma
    EXPECT_NEAR(engine->measure().lennard_jones, 0, tolerance());
}

TEST_P(Forces, OneAtomFeelsNothing) {
    Sample sample = empty_sample(Box::orthorhombic({5, 5, 5}), 2.5);
    sample.add({1, 2, 3});
    EXPECT_EQ(engine_for(sample)->forces(), std::vector<Vec3>(1));
}

// Atoms lie on the faces of the box and of its cells. Each pair must count once.
TEST_P(Forces, APerfectLatticeInATiltedBox) {
    const Sample upright = crystal(6, 1, 2.5);
    Sample tilted = upright;
    tilted.system.box.vectors[1].x = upright.system.box.vectors[0].x / 2;
    tilted.system.box.vectors[2].y = -upright.system.box.vectors[1].y / 3;
    const double wanted = make_reference_engine(upright.system, upright.state)->measure().lennard_jones;
    EXPECT_NEAR(engine_for(tilted)->measure().lennard_jones, wanted, -wanted * tolerance() / 10);
}

TEST_P(Forces, TenThousandBoxesFromTheOrigin) {
    Sample near = crystal(5, 0.8442, 2.5);
    jiggle(near, 0.1);
    Sample far = near;
    for (Vec3& position : far.state.positions) position += combine(far.system.box.vectors, {1e4, -1e4, 1e4});
    const std::vector<Vec3> wanted = engine_for(near)->forces();
    // The input itself has lost five digits.
    EXPECT_LT(largest_difference(engine_for(far)->forces(), wanted), std::max(tolerance(), 1e-8) * rms(wanted));
}

TEST_P(Forces, AShortRepulsiveCutoff) {
    Sample sample = crystal(10, 0.9, std::pow(2, 1.0 / 6));
    jiggle(sample, 0.1);
    expect_reference_forces(sample);
}

TEST_P(Forces, ADropletWithOverAThousandNeighbours) {
    expect_reference_forces(droplet(10, 7));
}

TEST_P(Forces, DropletsAndStrayAtomsInAVastBox) {
    Sample sample = droplet(6, 2.5);
    for (std::size_t id = 0, count = sample.system.size(); id < count; ++id) {
        sample.add(sample.state.positions[id] + Vec3{300, -40, 111});
    }
    Dice dice(1);
    for (int stray = 0; stray < 200; ++stray) sample.add(dice.point(-500, 500));
    for (const Box& box : {Box{}, Box::orthorhombic({1000, 1000, 1000}), Box::orthorhombic({1e15, 1e15, 1e15})}) {
        sample.system.box = box;
        expect_reference_forces(sample);
    }
}

TEST_P(Forces, AThinGasOfPairs) {
    Sample sample = empty_sample(Box::orthorhombic({900, 1100, 1300}), 2.5);
    Dice dice(1);
    for (int pair = 0; pair < 1500; ++pair) {
        const Vec3 place = dice.point(0, 1300);
        sample.add(place);
        sample.add(place + dice.point(0.55, 0.7));
    }
    expect_reference_forces(sample);
}

TEST_P(Forces, HalosTooLargeForLocalMemory) {
    Sample sample = crystal(8, 0.8442, 4);
    jiggle(sample, 0.1);
    Tuning tuning;
    tuning.local_bytes = 8192;
    expect_reference_forces(sample, tuning);
}

TEST_P(Forces, LengthsThatFp32CannotHold) {
    constexpr double sigma = 3.4e-10;
    Sample sample = crystal(5, 0.8442 / std::pow(sigma, 3), 2.5 * sigma);
    sample.system.force_field.pairs[0] = {sigma, 1.65e-21, 2.5 * sigma};
    jiggle(sample, 0.1 * sigma);
    const std::vector<Vec3> wanted = make_reference_engine(sample.system, sample.state)->forces();
    EXPECT_LT(largest_difference(engine_for(sample)->forces(), wanted), 1e-10 * rms(wanted));
}

TEST_P(Forces, ChargesThatFp32CannotHold) {
    for (const double size : {1e-24, 1e20}) {
        Dice dice(1);
        Sample sample = crystal(5, 0.7, 2.5);
        sample.system.force_field.pairs[0].epsilon = 0;
        charge(sample, CoulombMethod::plain, 2.5, dice);
        for (double& value : sample.system.charges) value *= size;
        const std::vector<Vec3> wanted = make_reference_engine(sample.system, sample.state)->forces();
        EXPECT_LT(largest_difference(engine_for(sample)->forces(), wanted), 1e-10 * rms(wanted)) << size;
    }
}

TEST_P(Forces, ANearOverlapGivesTheTrueForce) {
    Sample sample = empty_sample(Box::orthorhombic({5, 5, 5}), 2.5);
    sample.add({2.5, 2.5, 2.5});
    sample.add({2.5, 2.5, 2.51});
    EXPECT_NEAR(engine_for(sample)->forces()[1].z / 48e26, 1, is_mixed() ? 1e-3 : 1e-11);
}

}  // namespace
}  // namespace quadrel::md::testing
