#include "md/plugins/container/force.hpp"

#include <algorithm>

#include "md/plugins/readers.hpp"

namespace quadrel::md::container {

const std::string_view keys = "centre radius stiffness";

std::shared_ptr<const PluginForce> read(const Setting& table, const System& system, std::span<const Vec3> positions) {
    if (system.box.any_periodic()) table.fail("needs a system with no periodic axis; see `periodic` in [system]");
    kernels::Container params{{}, table.at("radius").positive(), table.at("stiffness").positive()};
    for (std::size_t axis = 0; const Setting& item : table.at("centre").items(system.dimensions))
        params.centre[axis++] = item.real();
    const auto is_inside = [&](Vec3 position) { return norm(position - params.centre) <= params.radius; };
    if (std::ranges::none_of(positions, is_inside))
        table.fail("holds no atom; check `centre`, `radius` and their unit");
    return std::make_shared<Force>(params);
}

double Force::evaluate(const System& system, const std::vector<Vec3>& positions, std::vector<Vec3>& forces,
                       Mat3& /*virial*/) const {
    double energy = 0;
    for (std::size_t id = 0; id < system.size(); ++id) {
        if (system.masses[id] == 0) continue;
        const kernels::ContainerResult result = kernels::container_force(params, positions[id]);
        forces[id] += result.force;
        energy += result.energy;
    }
    return energy;
}

}  // namespace quadrel::md::container
