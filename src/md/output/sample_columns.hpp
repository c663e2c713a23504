// The names of those columns of variables.csv and alchemy.csv that the analysis of a free energy reads back.
#pragma once

#include <array>
#include <span>
#include <string>

#include "md/model/system.hpp"
#include "quadrel/simulation.hpp"

namespace quadrel::md {

inline constexpr const char* log_weight_column = "log_weight";

inline std::string centre_column(const CollectiveVariable& variable) {
    return variable.name + "_centre";
}

inline std::string energy_column(std::size_t state) {
    return "delta_u_" + std::to_string(state);
}

/// One of the couplings of alchemy, and the column of the energy's derivative by it.
struct CouplingColumn {
    const char* name;
    double Couplings::*value;
    double AlchemicalState::*derivative;

    [[nodiscard]] std::string column() const { return std::string("du_d") + name; }
};

inline std::span<const CouplingColumn> couplings_of(const System& system) {
    static constexpr std::array all{
        CouplingColumn{"coulomb", &Couplings::coulomb, &AlchemicalState::du_dcoulomb},
        CouplingColumn{"vdw", &Couplings::vdw, &AlchemicalState::du_dvdw},
        CouplingColumn{"restraint", &Couplings::restraint, &AlchemicalState::du_drestraint}};
    return std::span(all).first(system.variables.have(HarmonicBias::Purpose::restraint) ? 3 : 2);
}

}  // namespace quadrel::md
