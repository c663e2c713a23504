// Two kinds of value that several tables take.
#pragma once

#include "base/setting.hpp"
#include "md/model/dynamics.hpp"

namespace quadrel::md {

/// From letters such as "xy", in any order and letter case.
Axes read_axes(const Setting& letters);

/// Whether this is a table with the keys `from` and `to`, and no other.
bool is_ramp(const Setting& value);

/// A number, or { from = A, to = B }. `number` reads each, and so says what range it must lie in.
Ramp read_ramp(const Setting& value, double (Setting::*number)() const);

}  // namespace quadrel::md
