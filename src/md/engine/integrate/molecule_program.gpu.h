// The kernels that take MOLECULE_PARAMETERS, for a GPU.
#include "md/engine/constraints/virtual_sites.kernel.h"
#include "md/engine/forces/bonded/terms.kernel.h"
#include "md/engine/integrate/split_molecules.kernel.h"
#include "md/engine/integrate/update_group_step.kernel.h"
