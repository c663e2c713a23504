#include "md/run/replicas/exchange.hpp"

#include <cmath>
#include <limits>
#include <map>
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

/// One round. It has a step of its own for each thing that the replicas do side by side. The host sees their energies,
/// and the configurations stay on the device, but for those that go to another rank.
class Round {
public:
    Round(ReplicaSet& set, const RoundAccess& access)
        : set_(set), access_(access), count_(set.plan().count), step_(access.stepper(0).step()), own_(set.size()) {}

    void play(ExchangeRecord& record) {
        standings_ = from_all_replicas<Standing>(set_, [&](std::size_t index) {
            Stepper& stepper = access_.stepper(index);
            own_[index] = stepper.engine().hold_state();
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
        const std::vector<double> changes = changes_of_all(tries_first);

        std::vector<bool> is_accepted(count_);
        for (std::size_t lower = 0; lower + 1 < count_; ++lower) {
            if (partner_of(lower) != lower + 1) continue;
            is_accepted[lower] = is_accepted[lower + 1] = draw(lower) < std::exp(-changes[lower] - changes[lower + 1]);
            record.count(lower, is_accepted[lower]);
        }
        if (!tries_first) return swap_states(is_accepted);
        set_.for_each([&](std::size_t index) {
            const std::size_t state = set_.number_of(index);
            if (is_paired[state] && !is_accepted[state]) load(index, own_[index], standings_[state]);
        });
    }

private:
    using Held = std::shared_ptr<const HeldState>;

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

    /// By state: by how much its u would grow with its partner's configuration, which it `has_it` or knows the energy
    /// of.
    std::vector<double> changes_of_all(bool has_it) {
        if (has_it) set_.for_each([&](std::size_t index) { access_.stepper(index).energy(); });  // side by side
        std::vector<double> changes(count_);
        for (std::size_t index = 0; index < set_.size(); ++index) {
            const std::size_t state = set_.number_of(index);
            if (!partner_of(state)) continue;
            Stepper& stepper = access_.stepper(index);
            const Standing& own = standings_[state];
            const Standing& other = standings_[*partner_of(state)];
            changes[state] =
                (enthalpy_in(stepper, has_it ? stepper.energy().total : other.energy + other.gain, other.box) -
                 enthalpy_in(stepper, own.energy, own.box)) /
                own.kt;
        }
        set_.ranks().allreduce_sum(changes);
        return changes;
    }

    void swap_states(const std::vector<bool>& is_chosen) {
        const std::map<std::size_t, State> from_other_ranks = trade_with_other_ranks(is_chosen);
        set_.for_each([&](std::size_t index) {
            const std::size_t state = set_.number_of(index);
            if (!is_chosen[state]) return;
            const std::size_t partner = *partner_of(state);
            const Standing& other = standings_[partner];
            if (from_other_ranks.contains(partner))
                return load(index, fitted(index, from_other_ranks.at(partner), other), other);
            const std::size_t neighbour = partner - set_.number_of(0);
            const bool is_split_alike = topology_of(index).laps == topology_of(neighbour).laps;
            load(index, is_split_alike ? own_[neighbour] : fitted(index, own_[neighbour]->read(), other), other);
        });
    }

    /// Returns the configurations of the partners on other ranks, by state. Ranks have neighbouring states, so two
    /// ranks trade at most one.
    std::map<std::size_t, State> trade_with_other_ranks(const std::vector<bool>& is_chosen) {
        comm::Communicator& ranks = set_.ranks();
        std::map<std::size_t, State> sent;
        std::map<std::size_t, State> received;
        std::vector<comm::Message> sends;
        std::vector<comm::Message> receives;
        for (std::size_t index = 0; index < set_.size(); ++index) {
            if (!is_chosen[set_.number_of(index)]) continue;
            const std::size_t partner = *partner_of(set_.number_of(index));
            const int holder = ranks.holder_of(partner, count_);
            if (holder == ranks.rank()) continue;
            received[partner] = sent[partner] = own_[index]->read();
            for (const auto vectors : {&State::positions, &State::velocities}) {
                const std::size_t bytes = std::span(sent[partner].*vectors).size_bytes();
                sends.push_back({holder, (sent[partner].*vectors).data(), bytes});
                receives.push_back({holder, (received[partner].*vectors).data(), bytes});
            }
        }
        ranks.wait(ranks.start(sends, receives));
        return received;
    }

    [[nodiscard]] const Topology& topology_of(std::size_t index) const {
        return access_.stepper(index).system().topology;
    }

    [[nodiscard]] Box box_of(const Standing& standing) const {
        return {standing.box, access_.stepper(0).box().periodic};
    }

    /// For replicas with other starting coordinates, whose molecules may be split otherwise over the faces of the box.
    [[nodiscard]] Held fitted(std::size_t index, State state, const Standing& from) const {
        if (!share_a_potential(set_.plan())) fit_to_laps(topology_of(index), box_of(from), state.positions);
        return hold_on_host(std::move(state));
    }

    /// Gives a replica a configuration that was in the state `from`.
    void load(std::size_t index, Held held, const Standing& from) const {
        const double velocity_factor = std::sqrt(standings_[set_.number_of(index)].kt / from.kt);
        access_.intervene(index, [held = std::move(held), box = box_of(from), velocity_factor](Stepper& stepper) {
            stepper.engine().take_state(*held, scaling_between(stepper.box(), box), velocity_factor);
        });
    }

    ReplicaSet& set_;
    const RoundAccess& access_;
    std::size_t count_;
    std::int64_t step_;
    std::vector<Standing> standings_;  ///< by state, from before the round
    std::vector<Held> own_;            ///< by index, likewise
};

}  // namespace

Vec3 scaling_between(const Box& from, const Box& to) {
    Vec3 factors;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const auto size_along = [&](const Box& box) {
            return std::abs(box.vectors[0][axis]) + std::abs(box.vectors[1][axis]) + std::abs(box.vectors[2][axis]);
        };
        factors[axis] = size_along(from) > 0 ? size_along(to) / size_along(from) : 1;  // a vacuum has no box
    }
    return factors;
}

void exchange_replicas(ReplicaSet& set, const RoundAccess& access, ExchangeRecord& record) {
    Round(set, access).play(record);
}

}  // namespace quadrel::md
