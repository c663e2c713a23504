// Per-atom fields on one rank. tests/cli/test_ranks.py has them migrate, with collisions and a local density.

#include <gmock/gmock.h>

#include "md/engine/driver/layout.hpp"
#include "md/engine/engine_fixture.hpp"

namespace quadrel::md::testing {
namespace {

/// A liquid whose atoms each carry a vector, in a field that is sorted and saved.
class CarriedField : public EngineTest {
protected:
    CarriedField() {
        for (std::size_t id = 0; id < sample.system.size(); ++id) vectors.push_back(dice.point(-1, 1));
        fields.write(field, vectors);
    }

    /// Loads the atoms at each other's places, makes a plan, and sorts them.
    void shuffle_and_sort() {
        std::vector<Vec3>& positions = sample.state.positions;
        std::rotate(positions.begin(), positions.begin() + 77, positions.end());
        parts.start_clock(0, 0);
        layout.plan_afresh(sample.state);
        parts.write_control();
        parts.device.run(layout.rebuild());
    }

    void expect_vectors_with_their_atoms() const {
        const std::vector<std::uint32_t> ids = parts.atoms.ids();
        ASSERT_FALSE(std::ranges::is_sorted(ids));
        for (std::size_t atom = 0; const Vec3& vector : field.records<Vec3>().read())
            ASSERT_EQ(vector, vectors[ids[atom++]]);
    }

    Dice dice{1};
    Sample sample = crystal(5, 0.8, 2.5);
    std::vector<Vec3> vectors;
    EngineParts parts{*device::testing::shared_device(std::get<0>(GetParam())), comm::Communicator::alone(),
                      EngineSystem(sample.system), sample.state, std::get<1>(GetParam())};
    AtomFields& fields = parts.atoms.fields();
    const AtomField& field = fields.add<Vec3>({"spin", FieldSpec::Index::local, true, FieldSpec::Saved::with_state});
    Layout layout{parts, sample.system, {}, 1e9};
};
ON_EVERY_ENGINE(CarriedField);

TEST_P(CarriedField, StaysWithItsAtomsThroughSortsAndNewPlans) {
    for (int round = 0; round < 2; ++round) {
        shuffle_and_sort();
        expect_vectors_with_their_atoms();
    }
}

TEST_P(CarriedField, IsSavedInInputOrderAndRestoredInAnyOrder) {
    shuffle_and_sort();
    Snapshot snapshot;
    snapshot.exact_restart.emplace();
    fields.save(snapshot);
    EXPECT_EQ(records_of<Vec3>(snapshot.fields, "spin"), vectors);

    shuffle_and_sort();
    fields.restore({}, false);
    EXPECT_THAT(fields.read<Vec3>(field), ::testing::Each(Vec3{}));
    fields.restore(snapshot, false);
    expect_vectors_with_their_atoms();
}

}  // namespace
}  // namespace quadrel::md::testing
