#include "md/plugins/local_density/params.kernel.h"

#define QUADREL_EVALUATOR_FILE "md/plugins/local_density/force.kernel.h"
#define QUADREL_EVALUATOR local_density_force_evaluator
#include "md/engine/forces/pair/compile_evaluator.hpp"
