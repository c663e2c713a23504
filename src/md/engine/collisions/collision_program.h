// The kernels of collisions/collisions.cpp.
#pragma once

#include "md/engine/collisions/contacts.h"
#include "md/engine/collisions/first_bounces.h"
#include "md/engine/collisions/ghosts.h"
#include "md/engine/collisions/repayment.h"
#include "md/engine/collisions/sweeps.h"
#include "md/engine/collisions/windows.h"
