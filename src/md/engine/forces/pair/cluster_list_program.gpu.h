// The GPU program that tiled_pairs.cpp compiles for cluster lists, which serve dense molecular systems: the pair forces
// and the neighbour search.
#include "md/engine/forces/pair/cluster_list_forces.gpu.h"
#include "md/engine/neighbour/cluster_list/search.gpu.h"
