#include "md/plugins/eam/params.kernel.h"

#define QUADREL_EVALUATOR_FILE "md/plugins/eam/density.kernel.h"
#define QUADREL_EVALUATOR eam_density_evaluator
#include "md/engine/forces/pair/compile_evaluator.hpp"
