// The kernels of neighbour/cells.cpp, for a GPU.
#include "md/engine/neighbour/scan.gpu.h"
#include "md/engine/neighbour/sort.kernel.h"
