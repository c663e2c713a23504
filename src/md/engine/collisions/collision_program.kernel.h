// All collision kernels, as the one program that collisions.cpp compiles. paths.kernel.h is the place to start reading.
#pragma once

#include "md/engine/collisions/contacts.kernel.h"
#include "md/engine/collisions/energies.kernel.h"
#include "md/engine/collisions/first_bounces.kernel.h"
#include "md/engine/collisions/ghosts.kernel.h"
#include "md/engine/collisions/moves.kernel.h"
#include "md/engine/collisions/repayment.kernel.h"
#include "md/engine/collisions/sweeps.kernel.h"
#include "md/engine/collisions/windows.kernel.h"
