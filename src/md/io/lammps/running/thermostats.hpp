#pragma once

#include <map>
#include <vector>

#include "md/io/lammps/building/groups.hpp"
#include "md/io/lammps/protocol.hpp"
#include "md/io/lammps/running/fixes.hpp"

namespace quadrel::md {

/// Makes the one thermostat of a stage from the fixes that hold a temperature in a run.
class LammpsThermostats {
public:
    using Members = LammpsGroups::Members;

    /// A fix with a thermostat, and its atoms.
    struct Acting {
        const LammpsFix& fix;
        Members members;
    };

    /// How the atoms stand in a run.
    struct Atoms {
        Members free;  ///< that a fix integrates, and forces move
        Members held;  ///< by `setforce` or `freeze`
        std::vector<std::uint8_t> coasting_axes;
    };

    LammpsThermostats(const LammpsScript& script, const LammpsGroups& groups, const LammpsComputes& computes)
        : script_(script), groups_(groups), computes_(computes) {}

    /// For a run that starts now, and will be the stage with this index. Thermostats at one temperature become one, on
    /// all their atoms. At two they drive a flow of heat, which is refused.
    void choose(const std::vector<Acting>& fixes, const Atoms& atoms, std::size_t index, LammpsStage& stage);

    /// At the end of the input, once the structure has its frozen atoms and its groups.
    void settle_groups(const Structure& structure, std::vector<LammpsStage>& stages) const;

private:
    [[nodiscard]] LammpsThermostat thermostat_of(const Acting& acting, const Atoms& atoms) const;

    const LammpsScript& script_;
    const LammpsGroups& groups_;
    const LammpsComputes& computes_;
    std::map<std::size_t, Stated<Members>> reached_;  ///< by the index of the stage
};

}  // namespace quadrel::md
