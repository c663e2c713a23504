// The kernels of collisions/collisions.cpp.
#pragma once

#include "md/engine/collisions/contacts.kernel.h"
#include "md/engine/collisions/first_bounces.kernel.h"
#include "md/engine/collisions/ghosts.kernel.h"
#include "md/engine/collisions/repayment.kernel.h"
#include "md/engine/collisions/sweeps.kernel.h"
#include "md/engine/collisions/windows.kernel.h"
