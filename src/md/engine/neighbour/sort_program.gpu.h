// The GPU program of the spatial sort: all the kernels that neighbour/cells.cpp launches.
#include "md/engine/neighbour/scan.gpu.h"
#include "md/engine/neighbour/sort.kernel.h"
