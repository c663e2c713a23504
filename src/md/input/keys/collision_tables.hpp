// The keys for hard cores: [collisions], the `wells` of a [[pair]], and a stage's `compress`.
#pragma once

#include "base/setting.hpp"
#include "md/input/run_spec.hpp"
#include "md/io/common/structure.hpp"

namespace quadrel::md {

/// How a hard surface turns back what hits it.
struct Bounce {
    double restitution = 1;
    Roughness roughness{};
};

/// From [collisions] or a hard [[wall]]. Keys that are left out keep their `usual` values.
Bounce read_bounce(const Setting& table, Bounce usual);

/// That of the run file's [collisions] table, if it has one.
Bounce read_usual_bounce(const Setting& run_file);

std::vector<WellStep> read_wells(const Setting& wells);

Compression read_compression(const Setting& table, std::int64_t steps);

/// Gives a system that has its cores and its walls the structure's wells and spins, and tells the stages that their
/// barostats are those of hard cores.
void settle_cores(const Setting& run_file, Structure& structure, RunSpec& spec);

}  // namespace quadrel::md
