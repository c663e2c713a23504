// The GPU program of a molecular system: the kernels for bonded terms, virtual sites, constraints and the step, which
// all take MOLECULE_PARAMETERS. `molecule_source` in core/indexed_atoms.cpp names this file.
#include "md/engine/constraints/virtual_sites.kernel.h"
#include "md/engine/forces/bonded/split_terms.kernel.h"
#include "md/engine/forces/bonded/terms_in_windows.gpu.h"
#include "md/engine/integrate/split_molecules.kernel.h"
#include "md/engine/integrate/step_by_members.gpu.h"
#include "md/engine/integrate/update_group_sums.kernel.h"
