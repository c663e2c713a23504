// The kernels that take MOLECULE_PARAMETERS, for a GPU.
#include "md/engine/bonded/terms.h"
#include "md/engine/integrate/cluster_step.h"
#include "md/engine/integrate/sites.h"
#include "md/engine/molecules/split_molecules.h"
