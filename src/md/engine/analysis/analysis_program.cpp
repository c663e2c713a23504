#include "md/engine/analysis/analysis_program.hpp"

#include "md/engine/core/device_atoms.hpp"

namespace quadrel::md {

device::Source analysis_source(const std::string& file) {
    return engine_source("md/engine/analysis/" + file, {{"DOUBLE_PRECISION", 1}});
}

}  // namespace quadrel::md
