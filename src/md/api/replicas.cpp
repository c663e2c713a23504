// The public class `Replicas` and the function `evaluate`: thin layers over `md::SetStepper`.
#include "quadrel/replicas.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "md/api/given_state.hpp"
#include "md/physics/integrate/integrator.hpp"
#include "md/protocol/pacer.hpp"
#include "md/run/replicas/set_stepper.hpp"

namespace quadrel {
namespace {

md::SetStepper make_set(const Input& input, const Options& options) {
    const md::RunSpec first = md::read_input(input, {.assignments = options.assignments});
    if (!first.replicas) throw InputError(fmt::format("{}: there is no [replicas] table", input.run_file.string()));
    return {first,
            [&](std::size_t number) {
                return md::read_input(input, {first.seed, options.assignments, number});
            },
            options};
}

/// Of equal shares, or empty if `all` is.
std::span<const double> share_of(std::span<const double> all, std::size_t shares, std::size_t index) {
    return all.subspan(all.size() / shares * index, all.size() / shares);
}

}  // namespace

struct Replicas::Parts {
    Parts(const Input& input, const Options& options) : set(make_set(input, options)) {}

    std::vector<double> joined(const std::function<std::vector<Vec3>(md::Engine&)>& vectors_of) {
        const std::size_t each = 3 * set[0].system().size();
        std::vector<double> all(each * set.set().size());
        set.for_each([&](std::size_t index, md::Stepper& stepper) {
            std::ranges::copy(md::as_numbers(vectors_of(stepper.engine())), &all[each * index]);
        });
        return all;
    }

    md::SetStepper set;
    md::Pacer pacer{set.set().size()};
};

Replicas::Replicas(const Input& input, const Options& options) : parts_(std::make_unique<Parts>(input, options)) {}
Replicas::Replicas(Replicas&&) noexcept = default;
Replicas& Replicas::operator=(Replicas&&) noexcept = default;
Replicas::~Replicas() = default;

std::size_t Replicas::size() const {
    return parts_->set.set().size();
}

std::size_t Replicas::atoms() const {
    return parts_->set[0].system().size();
}

std::int64_t Replicas::step() const {
    return parts_->set.step();
}

void Replicas::advance(std::int64_t steps, const std::function<void()>& watch) {
    const std::int64_t target = parts_->set[0].step_after(steps);
    do {
        parts_->pacer.take_chunk(target - step(), [&](std::int64_t chunk) { parts_->set.advance(chunk); });
        if (watch) watch();
    } while (step() < target);
}

void Replicas::set_state(std::span<const double> positions, std::span<const double> velocities) {
    for (const std::span<const double> given : {positions, velocities}) {
        if (!given.empty() && given.size() != 3 * atoms() * size())
            throw InputError(fmt::format("the new state must have {} replicas of {} atoms", size(), atoms()));
    }
    std::vector<md::State> states(size());
    parts_->set.for_each([&](std::size_t index, md::Stepper& stepper) {
        states[index] =
            md::given_state(stepper, share_of(positions, size(), index), share_of(velocities, size(), index));
        md::check_given_state(stepper, !positions.empty(), states[index]);
    });
    parts_->set.for_each([&](std::size_t index, md::Stepper& stepper) { stepper.set_state(std::move(states[index])); });
}

std::vector<Thermo> Replicas::thermo() {
    std::vector<Thermo> rows(size());
    parts_->set.for_each([&](std::size_t index, md::Stepper& stepper) { rows[index] = stepper.thermo(); });
    return rows;
}

std::vector<double> Replicas::positions() {
    return parts_->joined([](md::Engine& engine) { return engine.capture_positions().get(); });
}

std::vector<double> Replicas::velocities() {
    return parts_->joined([](md::Engine& engine) { return engine.state().velocities; });
}

std::vector<double> Replicas::forces() {
    return parts_->joined(&md::Engine::forces);
}

std::vector<Tensor> Replicas::boxes() const {
    std::vector<Tensor> all(size());
    for (std::size_t index = 0; index < size(); ++index) all[index] = as_tensor(parts_->set[index].box().vectors);
    return all;
}

std::vector<std::size_t> Replicas::walkers() const {
    return parts_->set.record().walkers;
}

std::vector<double> Replicas::acceptance() const {
    return parts_->set.record().acceptance();
}

Conformations evaluate(const Input& input, std::span<const double> positions, bool with_forces, const Options& options,
                       const std::function<void()>& watch) {
    const md::RunSpec spec = md::read_input(input, {0, options.assignments});
    if (spec.replicas && spec.replicas->are_states)
        spec.replicas->place.refuse("evaluating conformations under several states",
                                    "give one `centre`, or one pair of couplings");
    const std::size_t atoms = spec.system.size();
    const std::size_t count = positions.size() / (3 * atoms);
    if (count * 3 * atoms != positions.size())
        throw InputError(fmt::format("each conformation must have the system's {} atoms", atoms));

    // A replica takes longer to set up than to evaluate, so each gets several conformations.
    constexpr std::size_t atoms_that_fill_a_device = 200'000;
    const std::size_t replicas = std::clamp<std::size_t>(std::min(count / 8, atoms_that_fill_a_device / atoms), 1, 64);
    Options alike = options;
    alike.assignments.push_back(fmt::format("replicas={{ count = {} }}", replicas));
    md::SetStepper set = make_set(input, alike);

    Conformations found{
        std::vector<double>(count, std::numeric_limits<double>::infinity()),
        std::vector<double>(with_forces ? positions.size() : 0, std::numeric_limits<double>::quiet_NaN())};
    const std::vector<double> at_rest(3 * atoms);
    for (std::size_t first = 0; first < count; first += replicas) {
        set.for_each([&](std::size_t index, md::Stepper& stepper) {
            const std::size_t own = first + index;
            if (own >= count) return;
            try {
                md::State state = md::given_state(stepper, share_of(positions, count, own), at_rest);
                md::check_given_state(stepper, true, state);
                stepper.engine().set_state(state);
                found.energies[own] = stepper.energy().total;
                if (with_forces)
                    std::ranges::copy(md::as_numbers(stepper.engine().forces()), &found.forces[3 * atoms * own]);
            } catch (const md::BlowUp&) {  // which leaves the energy infinite
            } catch (const InputError& error) {
                throw InputError(fmt::format("conformation {}: {}", own, error.what()));
            }
        });
        if (watch) watch();
    }
    return found;
}

}  // namespace quadrel
