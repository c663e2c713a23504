#pragma once

#include <string_view>

namespace quadrel::testing {

/// Has gapped and unsorted ids, image flags, a tilt and an origin that is not zero.
inline constexpr std::string_view lammps_data = R"(three ions

3 atoms
2 atom types

-5 5 xlo xhi
0 20 ylo yhi
1 31 zlo zhi
1 2 3 xy xz yz

Masses

1 23 # sodium
2 35.5

Atoms # charge

30 1 1.0 1 2 3 0 0 0
7 2 -2.0 -4 5 6 1 0 -1
12 1 1.0 0 9 9 0 0 0

Velocities

12 0 2 0
30 0 0 3
7 1 0 0
)";

}  // namespace quadrel::testing
