#pragma once

#include <vector>

#include "engine/totals.hpp"

namespace cudalab {

// What a launch asked of the hardware, for each of the program's lines.
std::vector<LineDemand> demandsOf(const Plan& plan, const Totals& totals, const Occupancy& occupancy);

Skew skewOf(const Plan& plan, const Totals& totals);

}  // namespace cudalab
