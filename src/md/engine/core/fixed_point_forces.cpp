#include "md/engine/core/fixed_point_forces.hpp"

#include <cmath>
#include <limits>

namespace quadrel::md {

FixedPointForceBuffer::FixedPointForceBuffer(device::Device& device, std::size_t atoms, double unit_of_force)
    : sums(device.upload(std::vector<std::int64_t>(3 * atoms))), unit(atoms > 0 ? unit_of_force : 0) {}

double fixed_point_unit_for(const System& system) {
    const ForceField& force_field = system.force_field;
    const Coulomb& coulomb = force_field.coulomb;
    if (coulomb.method == CoulombMethod::none || !force_field.splines.empty()) return 0;

    // The typical force in contact is a mean over the atoms, each with its like. Charges meet at about a fifth of their
    // cutoff, and the Lennard-Jones force at r = sigma is 24 epsilon / sigma.
    const double contact = coulomb.cutoff / 5;
    double sum = 0;
    for (std::size_t id = 0; id < system.size(); ++id) {
        const LennardJones& like = force_field.pair(system.types[id], system.types[id]);
        sum += coulomb.constant * std::pow(system.charges[id] / contact, 2);
        if (like.acts()) sum += 24 * std::abs(like.epsilon) / like.sigma;
    }
    const double force = sum / static_cast<double>(system.size());

    // Where the pair force is under 1, the unit would be so fine that a stiff bond might not fit a fixed-point sum.
    return force >= 1 && force < 1e15 ? std::ldexp(std::numeric_limits<float>::epsilon(), std::ilogb(force)) : 0;
}

}  // namespace quadrel::md
