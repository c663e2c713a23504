// The kernels of pair/tiled_pairs.cpp, for dense molecules on a GPU.
#include "md/engine/forces/pair/cluster_list_forces.gpu.h"
#include "md/engine/neighbour/cluster_list/search.gpu.h"
