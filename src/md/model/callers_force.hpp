#pragma once

#include <optional>

#include "md/model/plugin_force.hpp"
#include "quadrel/input.hpp"

namespace quadrel::md {

/// The public CustomForce, as one of a system's plugin forces.
class CallersForce final : public PluginForce {
public:
    explicit CallersForce(CustomForce given) : given_(std::move(given)) {}

    [[nodiscard]] std::string_view name() const override { return "custom"; }
    [[nodiscard]] bool conserves_momentum() const override { return given_.conserves_momentum; }
    [[nodiscard]] bool suits_barostat() const override { return given_.has_virial; }
    [[nodiscard]] double pair_range() const override { return 0; }
    double evaluate(const System& system, const std::vector<Vec3>& positions, std::vector<Vec3>& forces,
                    Mat3& virial) const override;

    /// The caller's arrays for a device. The virial of its results is symmetric, and zero unless the force has one.
    /// Throws InputError if the caller's binding is not complete, or is on a device that has no addresses.
    [[nodiscard]] CustomForce::Binding bind(const std::string& device, std::size_t atoms) const;

private:
    CustomForce given_;
    mutable std::optional<CustomForce::Binding> on_host_;  ///< for `evaluate`, once that is called
};

}  // namespace quadrel::md
