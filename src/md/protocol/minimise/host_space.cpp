#include "md/protocol/minimise/host_space.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "md/physics/constraints/constraint_groups.hpp"

namespace quadrel::md {
namespace {

System with_unit_masses(System system) {
    for (double& mass : system.masses) mass = mass > 0 ? 1 : 0;
    return system;
}

class HostSpace final : public MinimizerSpace {
public:
    HostSpace(Engine& engine, const System& system) : engine_(engine), system_(with_unit_masses(system)) {}

    AtomVectors upload(std::vector<Vec3> vectors) override {
        return {std::make_shared<std::vector<Vec3>>(std::move(vectors))};
    }

    std::vector<Vec3> download(const AtomVectors& vectors) override { return values_of(vectors); }

    AtomVectors combine(double a_factor, const AtomVectors& a, double b_factor, const AtomVectors& b) override {
        std::vector<Vec3> sum(system_.size());
        std::ranges::transform(values_of(a), values_of(b), sum.begin(),
                               [&](Vec3 of_a, Vec3 of_b) { return a_factor * of_a + b_factor * of_b; });
        return upload(std::move(sum));
    }

    double dot(const AtomVectors& a, const AtomVectors& b) override {
        double sum = 0;
        for (std::size_t id = 0; id < system_.size(); ++id) sum += quadrel::dot(values_of(a)[id], values_of(b)[id]);
        return sum;
    }

    double longest(const AtomVectors& vectors) override {
        double square = 0;
        for (const Vec3& vector : values_of(vectors)) square = std::max(square, quadrel::dot(vector, vector));
        return std::sqrt(square);
    }

    AtomVectors allowed_part(const AtomVectors& positions, const AtomVectors& vectors) override {
        std::vector<Vec3> allowed = values_of(vectors);
        for (std::size_t id = 0; id < allowed.size(); ++id) {
            if (system_.masses[id] == 0) allowed[id] = {};
            if (system_.dimensions == 2) allowed[id].z = 0;
        }
        constraint_solver_.project(engine_.box(), values_of(positions), allowed);
        return upload(std::move(allowed));
    }

    std::optional<AtomVectors> moved(const AtomVectors& from, const AtomVectors& move) override {
        std::vector<Vec3> positions = values_of(combine(1, from, 1, move));
        if (!constraint_solver_.constrain(engine_.box(), values_of(from), positions).empty()) return {};
        return upload(std::move(positions));
    }

    AtomVectors forces_at(const AtomVectors& positions, Measurement& sums) override {
        engine_.set_state({values_of(positions), std::vector<Vec3>(system_.size()), engine_.step()});
        sums = engine_.measure();
        return upload(engine_.forces());
    }

private:
    static const std::vector<Vec3>& values_of(const AtomVectors& vectors) {
        return *static_cast<const std::vector<Vec3>*>(vectors.storage.get());
    }

    Engine& engine_;
    System system_;  ///< with all masses 1 or 0
    ConstraintSolver constraint_solver_{system_};
};

}  // namespace

std::unique_ptr<MinimizerSpace> make_host_space(Engine& engine, const System& system) {
    return std::make_unique<HostSpace>(engine, system);
}

}  // namespace quadrel::md
