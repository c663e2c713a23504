// The GPU program that tiled_pairs.cpp compiles for atom lists: the pair forces and the neighbour search.
#include "md/engine/forces/pair/atom_list_forces.gpu.h"
#include "md/engine/neighbour/atom_list/search.gpu.h"
