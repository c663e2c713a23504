#include "md/plugins/eam/params.kernel.h"

#define QUADREL_EVALUATOR_FILE "md/plugins/eam/force.kernel.h"
#define QUADREL_EVALUATOR eam_force_evaluator
#include "md/engine/forces/pair/compile_evaluator.hpp"
