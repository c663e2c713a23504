#pragma once

#include "md/free_energy/findings.hpp"

namespace quadrel::md {

/// The free energy along the states of [alchemy], by MBAR, and by thermodynamic integration as a check.
Findings analyse_alchemy(const SampleSource& source);

/// What it takes to put a decoupled solute from the standard state, one molecule in a free volume of 1 L/mol, into the
/// restraint of the last state. None unless that state has a restraint and no other force on the solute. In reduced
/// units the standard volume is 1.
std::optional<double> standard_state_correction(const System& system, double kt);

/// Writes a replica's alchemy.csv again as dhdl.xvg, in the form that GROMACS has, which alchemlyb reads.
void write_derivatives(const RunSpec& spec, const std::filesystem::path& folder);

}  // namespace quadrel::md
