#include "md/api/given_state.hpp"

#include "md/input/builders/given_atoms.hpp"
#include "md/input/builders/term_imaging.hpp"
#include "md/input/builders/whole_groups.hpp"
#include "md/input/checks/start_check.hpp"
#include "md/input/keys/dimensions.hpp"

namespace quadrel::md {
namespace {

constexpr const char* new_state = "the new state";

}  // namespace

std::vector<double> as_numbers(const std::vector<Vec3>& vectors) {
    std::vector<double> flat;
    flat.reserve(3 * vectors.size());
    for (const Vec3& vector : vectors) flat.insert(flat.end(), {vector.x, vector.y, vector.z});
    return flat;
}

State given_state(Stepper& stepper, std::span<const double> positions, std::span<const double> velocities) {
    const std::size_t atoms = stepper.system().size();
    State state = positions.empty() || velocities.empty() ? stepper.state() : State{{}, {}, stepper.step()};
    if (!positions.empty()) state.positions = given_vectors(positions, atoms, "position", Place{new_state});
    if (!velocities.empty()) state.velocities = given_vectors(velocities, atoms, "velocity", Place{new_state});
    return state;
}

void check_given_state(const Stepper& stepper, bool has_new_positions, State& state) {
    const System& system = stepper.system();
    const Place place{new_state};
    if (has_new_positions) {
        put_groups_together(system, stepper.box(), state.positions);
        fit_to_laps(system.topology, stepper.box(), state.positions);
    }
    if (system.dimensions == 2) {
        require_flat(state.positions, "position", place);
        require_flat(state.velocities, "velocity", place);
    }
    check_cores(system, state.positions, place);
    for (const Wall& wall : system.external_forces.walls) check_clear_of(wall, system, state.positions, place);
}

}  // namespace quadrel::md
