#include "md/model/callers_force.hpp"

#include "md/model/system.hpp"
#include "quadrel/error.hpp"

namespace quadrel::md {

CustomForce::Binding CallersForce::bind(const std::string& device, std::size_t atoms) const {
    CustomForce::Binding binding = given_.bind ? given_.bind(device, atoms) : CustomForce::Binding{};
    if (binding.positions == nullptr || binding.forces == nullptr || !binding.compute)
        throw InputError("a custom force must bind an array of positions, one of forces, and a function");
    if (binding.is_on_device && !device.starts_with("cuda"))
        throw InputError("the arrays of a custom force must be in host memory for the device " + device);

    binding.compute = [compute = std::move(binding.compute), share = given_.has_virial ? 0.5 : 0](const Tensor& box) {
        const CustomForce::Result given = compute(box);
        CustomForce::Result result{given.energy};
        for (std::size_t row = 0; row < 3; ++row) {
            for (std::size_t column = 0; column < 3; ++column)
                result.virial[row][column] = share * (given.virial[row][column] + given.virial[column][row]);
        }
        return result;
    };
    return binding;
}

double CallersForce::evaluate(const System& system, const std::vector<Vec3>& positions, std::vector<Vec3>& forces,
                              Mat3& virial) const {
    if (!on_host_) on_host_ = bind("cpu", positions.size());
    for (std::size_t k = 0; k < 3 * positions.size(); ++k) on_host_->positions[k] = positions[k / 3][k % 3];
    const CustomForce::Result result = on_host_->compute(as_tensor(system.box.vectors));
    for (std::size_t id = 0; id < forces.size(); ++id) {
        for (int axis = 0; axis < system.dimensions; ++axis) forces[id][axis] += on_host_->forces[3 * id + axis];
    }
    for (std::size_t k = 0; k < 9; ++k) virial[k / 3][k % 3] += result.virial[k / 3][k % 3];
    return result.energy;
}

}  // namespace quadrel::md
