#include "md/model/engine.hpp"

#include <cmath>
#include <string_view>
#include <utility>

namespace quadrel::md {

double& Measurement::energy_named(const std::string& name) {
    const std::pair<std::string_view, double*> members[] = {{"lj", &lennard_jones},
                                                            {"coulomb", &coulomb},
                                                            {"bond", &bonded.bond},
                                                            {"angle", &bonded.angle},
                                                            {"torsion", &bonded.torsion},
                                                            {"improper", &bonded.improper},
                                                            {"cmap", &bonded.cmap},
                                                            {"lj14", &bonded.lj14},
                                                            {"coulomb14", &bonded.coulomb14},
                                                            {"restraint", &bonded.restraint},
                                                            {"wall", &walls},
                                                            {"field", &fields},
                                                            {"rotational", &rotational}};
    for (const auto& [known, member] : members) {
        if (known == name) return *member;
    }
    return other_energies[name];
}

double Measurement::potential() const {
    double sum = lennard_jones + coulomb + bonded.total() + walls + fields;
    for (const auto& [name, energy] : other_energies) sum += energy;
    return sum;
}

double Measurement::potential_size() const {
    double size = 0;
    for (const double energy : {lennard_jones, coulomb, bonded.total(), walls, fields}) size += std::abs(energy);
    for (const auto& [name, energy] : other_energies) size += std::abs(energy);
    return size;
}

std::shared_ptr<const HeldState> hold_on_host(State state) {
    class StateOnHost final : public HeldState {
    public:
        explicit StateOnHost(State state) : state_(std::move(state)) {}
        [[nodiscard]] State read() const override { return state_; }

    private:
        State state_;
    };
    return std::make_shared<StateOnHost>(std::move(state));
}

void Engine::take_state(const HeldState& held, Vec3 box_factors, double velocity_factor) {
    State state = held.read();
    for (Vec3& velocity : state.velocities) velocity = velocity_factor * velocity;
    if (box_factors != Vec3{1, 1, 1}) scale_box(box_factors);
    set_state(state);
}

HeldPositions Engine::hold_positions() {
    return {[all = capture_positions().share()](IdRange ids) { return piece_of(all.get(), ids); }};
}

void Engine::advance_and_sample(std::int64_t steps, const Sampling& sampling) {
    const std::int64_t target = step() + steps;
    for (std::int64_t ahead = sampling.every - step() % sampling.every; ahead < target - step();
         ahead = sampling.every) {
        advance(ahead);
        sampling.take({step(), box(), measure()});
    }
    advance(target - step());
}

}  // namespace quadrel::md
