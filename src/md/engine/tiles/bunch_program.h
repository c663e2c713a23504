// The kernels of tiles/tiled_pairs.cpp, for dense molecules on a GPU.
#include "md/engine/pairs/bunch_forces.h"
#include "md/engine/tiles/bunch_search.h"
