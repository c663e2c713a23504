#include "md/plugins/local_density/params.kernel.h"

#define QUADREL_EVALUATOR_FILE "md/plugins/local_density/density.kernel.h"
#define QUADREL_EVALUATOR local_density_evaluator
#include "md/engine/forces/pair/compile_evaluator.hpp"
