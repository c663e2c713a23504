// The items of a table that this rank works on, such as the bonded terms whose first atoms it owns. On one rank those
// are all. Selection, in decomposition/selection.hpp, makes the arrays on several.
#pragma once

#include "md/engine/core/atoms.kernel.h"

BEGIN_KERNELS

// `selected` has the indices of the selected items in rising order. `selected_before` has, for each item and for the
// table's end, how many of them come before it.
#define SELECTION_PARAMETERS GLOBAL const uint *selected, GLOBAL const uint *selected_before

#define SELECTED_BEFORE(item) (system_params->is_split ? selected_before[item] : (item))
#define SELECTED_ITEM(k) (system_params->is_split ? selected[k] : (k))

END_KERNELS
