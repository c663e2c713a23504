// The kernels of pair/tiled_pairs.cpp, for a GPU.
#include "md/engine/forces/pair/atom_list_forces.gpu.h"
#include "md/engine/neighbour/atom_list/search.gpu.h"
