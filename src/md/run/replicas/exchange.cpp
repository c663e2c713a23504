#include "md/run/replicas/exchange.hpp"

#include <cmath>
#include <limits>
#include <optional>

#include "comm/exchange.hpp"
#include "md/input/builders/term_imaging.hpp"
#include "md/physics/integrate/barostat.hpp"
#include "md/physics/integrate/ramp.hpp"
#include "md/run/replicas/set_checks.hpp"

namespace quadrel::md {
namespace {

/// What a state tells all others before a round.
struct Standing {
    double kt;
    double energy;
    Mat3 box;
    double gain;  ///< what the energy would gain in the partner's state, if the states are those of a free energy
};

/// The value that a ramp has reached, in the stage that has led to the present step.
double value_now(const Stepper& stepper, Ramp ramp) {
    const Dynamics& dynamics = stepper.schedule().stage_after(stepper.step() - 1).stage.dynamics;
    return kernels::value_at(on_clock(ramp, dynamics, std::identity{}), stepper.step());
}

const Stage& last_stage(const Stepper& stepper) {
    return stepper.schedule().stage_after(stepper.step() - 1).stage;
}

/// U + P V - gamma A, under this stepper's barostat.
double enthalpy_in(const Stepper& stepper, double energy, const Mat3& box) {
    const std::optional<Barostat>& barostat = last_stage(stepper).barostat;
    if (!barostat) return energy;
    const double work = value_now(stepper, barostat->pressure) * Box{box, stepper.box().periodic}.volume() -
                        value_now(stepper, barostat->surface_tension) * kernels::area_in_plane(box[0], box[1]);
    return energy + work / stepper.system().units.pressure;
}

/// One round. It has a step of its own for each thing that the replicas do side by side.
class Round {
public:
    Round(ReplicaSet& set, const RoundAccess& access)
        : set_(set),
          access_(access),
          count_(set.plan().count),
          step_(access.stepper(0).step()),
          own_(set.size()),
          theirs_(set.size()) {}

    void play(ExchangeRecord& record) {
        standings_ = from_all_replicas<Standing>(set_, [&](std::size_t index) {
            Stepper& stepper = access_.stepper(index);
            return Standing{
                stepper.system().units.boltzmann * value_now(stepper, held_temperature(last_stage(stepper))),
                stepper.energy().total, stepper.box().vectors, gain_in_partner(index)};
        });

        // Where the potentials differ in any other way than a free energy's states do, each state must have its
        // partner's configuration to know its energy.
        const bool tries_first = !share_a_potential(set_.plan()) && !set_.plan().are_states;
        std::vector<bool> is_paired(count_);
        for (std::size_t state = 0; state < count_; ++state) is_paired[state] = partner_of(state).has_value();
        if (tries_first) swap_states(is_paired);
        const std::vector<double> changes =
            from_all_replicas<double>(set_, [&](std::size_t index) { return change_of(index, tries_first); });

        std::vector<bool> is_accepted(count_);
        for (std::size_t lower = 0; lower + 1 < count_; ++lower) {
            if (partner_of(lower) != lower + 1) continue;
            is_accepted[lower] = is_accepted[lower + 1] = draw(lower) < std::exp(-changes[lower] - changes[lower + 1]);
            record.count(lower, is_accepted[lower]);
        }
        if (!tries_first) return swap_states(is_accepted);
        set_.for_each([&](std::size_t index) {
            const std::size_t state = set_.number_of(index);
            if (is_paired[state] && !is_accepted[state]) load(index, std::move(own_[index]), standings_[state].box);
        });
    }

private:
    [[nodiscard]] std::optional<std::size_t> partner_of(std::size_t state) const {
        return neighbour_in_round(step_ / set_.plan().exchange_every, state, count_);
    }

    /// A window that is still being eased to its centre takes no part, as if the gain had no bound.
    [[nodiscard]] double gain_in_partner(std::size_t index) const {
        const std::size_t state = set_.number_of(index);
        if (!set_.plan().are_states) return 0;
        Stepper& stepper = access_.stepper(index);
        return stepper.state_energies()
            .gain_in(partner_of(state).value_or(state), state, stepper.engine())
            .value_or(std::numeric_limits<double>::infinity());
    }

    [[nodiscard]] double draw(std::size_t lower) const {
        const kernels::uint4 counter{static_cast<std::uint32_t>(lower), static_cast<std::uint32_t>(step_),
                                     static_cast<std::uint32_t>(step_ >> 32), kernels::NOISE_FOR_EXCHANGE};
        return kernels::uniform(kernels::philox(counter, set_.seed()).x);
    }

    /// By how much a state's u would grow with its partner's configuration.
    double change_of(std::size_t index, bool has_it) {
        const std::optional<std::size_t> partner = partner_of(set_.number_of(index));
        if (!partner) return 0;
        Stepper& stepper = access_.stepper(index);
        const Standing& own = standings_[set_.number_of(index)];
        const Standing& other = standings_[*partner];
        return (enthalpy_in(stepper, has_it ? stepper.energy().total : other.energy + other.gain, other.box) -
                enthalpy_in(stepper, own.energy, own.box)) /
               own.kt;
    }

    void swap_states(const std::vector<bool>& is_chosen) {
        set_.for_each([&](std::size_t index) {
            if (is_chosen[set_.number_of(index)]) own_[index] = access_.stepper(index).engine().state();
        });
        trade_states(is_chosen);
        set_.for_each([&](std::size_t index) {
            const std::size_t state = set_.number_of(index);
            if (!is_chosen[state]) return;
            const Standing& other = standings_[*partner_of(state)];
            for (Vec3& velocity : theirs_[index].velocities)
                velocity = std::sqrt(standings_[state].kt / other.kt) * velocity;
            load(index, std::move(theirs_[index]), other.box);
        });
    }

    /// Fills `theirs_`. Ranks have neighbouring states, so two ranks trade at most one.
    void trade_states(const std::vector<bool>& is_chosen) {
        comm::Communicator& ranks = set_.ranks();
        std::vector<comm::Message> sends;
        std::vector<comm::Message> receives;
        for (std::size_t index = 0; index < set_.size(); ++index) {
            if (!is_chosen[set_.number_of(index)]) continue;
            const std::size_t partner = *partner_of(set_.number_of(index));
            const int holder = ranks.holder_of(partner, count_);
            theirs_[index] = own_[holder == ranks.rank() ? partner - set_.number_of(0) : index];
            if (holder == ranks.rank()) continue;
            for (const auto vectors : {&State::positions, &State::velocities}) {
                const std::size_t bytes = std::span(own_[index].*vectors).size_bytes();
                sends.push_back({holder, (own_[index].*vectors).data(), bytes});
                receives.push_back({holder, (theirs_[index].*vectors).data(), bytes});
            }
        }
        ranks.start(sends, receives);
        ranks.wait();
    }

    void load(std::size_t index, State state, const Mat3& vectors) const {
        const System& system = access_.stepper(index).system();
        const Box box{vectors, system.box.periodic};
        if (!share_a_potential(set_.plan())) fit_to_laps(system.topology, box, state.positions);
        access_.intervene(index, [state = std::move(state), box](Stepper& stepper) {
            if (box.vectors != stepper.box().vectors) stepper.scale_box(scaling_between(stepper.box(), box));
            stepper.engine().set_state(state);
        });
    }

    ReplicaSet& set_;
    const RoundAccess& access_;
    std::size_t count_;
    std::int64_t step_;
    std::vector<Standing> standings_;  ///< by state, from before the round
    std::vector<State> own_;           ///< by index, for those that swap
    std::vector<State> theirs_;
};

}  // namespace

Vec3 scaling_between(const Box& from, const Box& to) {
    Vec3 factors;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const auto size_along = [&](const Box& box) {
            return std::abs(box.vectors[0][axis]) + std::abs(box.vectors[1][axis]) + std::abs(box.vectors[2][axis]);
        };
        factors[axis] = size_along(to) / size_along(from);
    }
    return factors;
}

void exchange_replicas(ReplicaSet& set, const RoundAccess& access, ExchangeRecord& record) {
    Round(set, access).play(record);
}

}  // namespace quadrel::md
