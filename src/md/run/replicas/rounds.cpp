#include "md/run/replicas/rounds.hpp"

namespace quadrel::md {

void share_hills(ReplicaSet& set, const RoundAccess& access) {
    const std::vector<HillPlace> places = from_all_replicas<HillPlace>(set, [&](std::size_t index) {
        Stepper& stepper = access.stepper(index);
        return stepper.hills().place_in(stepper.engine());
    });
    set.for_each([&](std::size_t index) {
        access.intervene(index, [places](Stepper& stepper) { stepper.hills().add(places, stepper.engine()); });
    });
}

}  // namespace quadrel::md
