// The free energy along one or two collective variables, F = -kT ln p, where p is the chance of a bin with the windows
// or the hills taken away. Each of these writes free-energy.csv.
#pragma once

#include "md/free_energy/findings.hpp"

namespace quadrel::md {

/// By MBAR.
Findings analyse_windows(const SampleSource& source);

/// By the weight that each sample was written with.
Findings analyse_metadynamics(const SampleSource& source);

}  // namespace quadrel::md
